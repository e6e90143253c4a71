package dev.mainstay.cli.status;

import static dev.mainstay.cli.SampleResources.resource;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.mainstay.api.Names;
import dev.mainstay.api.ObservedStatus;
import dev.mainstay.api.operation.Operation;
import dev.mainstay.api.postgres.PostgresCluster;
import dev.mainstay.api.rollback.RollbackPolicy;
import dev.mainstay.cli.status.Concern.Level;
import dev.mainstay.cli.support.Screen;
import io.fabric8.kubernetes.client.CustomResource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TriageTest {
    private static final Instant NOW = Instant.parse("2027-03-10T12:00:00Z");
    private static final String READY = condition("Ready", "True", "Healthy");
    private static final String BACKS_UP = "backupSchedule: '0 2 * * *'";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Ready=True=Healthy                                                  | 11:00 | READY
            Ready=False=DiskFull Stalled=True=DiskFull                          | 11:59 | STALLED
            Ready=False=Stopped Archiving=False=Behind BackupReady=False=Gone   | 01:00 | STOPPED
            Ready=False=Creating Reconciling=True=Creating BackupReady=False=No | 11:59 | IN_PROGRESS
            Ready=False=Creating Reconciling=True=Creating                      | 11:00 | DEGRADED
            Ready=False=Importing Reconciling=True=Importing                    | 01:00 | IN_PROGRESS
            Ready=False=NoPrimary Reconciling=True=NoPrimary                    | 11:59 | DEGRADED
            Ready=False=EndpointsOutdated Reconciling=True=EndpointsOutdated    | 11:59 | DEGRADED
            Ready=True=Healthy Archiving=False=Behind                           | 11:59 | DEGRADED
            Ready=True=Healthy DrillPassed=False=Failed                         | 11:59 | DEGRADED
            Ready=True=Healthy LowDiskSpace=True=NearlyFull                     | 11:59 | DEGRADED
            Ready=True=Healthy BackupReady=False=NoBackupYet Other=False=Other  | 11:59 | READY
            """)
    void judgesAClusterByItsConditions(String conditions, String since, Level level) {
        String list = Stream.of(conditions.split(" "))
                .map(it -> it.split("="))
                .map(it -> condition(it[0], it[1], it[2]).replace("11:00", since))
                .collect(joining(", "));

        assertThat(rows(List.of(cluster("db", "", "conditions: [" + list + "]")))
                        .getFirst()
                        .level())
                .isEqualTo(level);
    }

    @Test
    void aStatusThatSpeaksOfAnEarlierSpecIsNotReady() {
        PostgresCluster cluster = cluster("db", "", "conditions: [" + READY + "]");
        cluster.getMetadata().setGeneration(2L);

        StatusRow row = rows(List.of(cluster)).getFirst();

        assertThat(row.ready()).isEqualTo("Unknown");
        assertThat(row.concerns().getFirst().next()).containsExactly("doctor");
        cluster.getMetadata().setAnnotations(Map.of(Names.PAUSED, "true"));
        assertThat(rows(List.of(cluster)).getFirst().level()).isEqualTo(Level.PAUSED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            03-10T02 | 03-07T05 |                                        |
            03-09T02 | 03-07T05 |                                        | backup
            03-09T02 | 03-07T05 | , policy: {Backup: Never}              |
            03-09T11 | 03-07T05 | , backup: {timeZone: Pacific/Honolulu} | backup
            03-09T12 | 03-07T05 | , backup: {timeZone: Pacific/Honolulu} |
            03-10T02 | 02-28T05 |                                        | drill
            03-10T02 | 02-28T05 | , policy: {RestoreDrill: Never}        |
            03-10T02 | 03-01T05 | , backup: {drillSchedule: '@monthly'}  |
            03-09T02 | 02-28T05 |                                        | backup drill
            """)
    void aBackupOrDrillIsOverdueByItsOwnSchedule(String backup, String drill, String spec, String overdue) {
        PostgresCluster cluster = backedUp(backup, drill, requireNonNullElse(spec, ""));

        assertThat(rows(List.of(cluster)).getFirst().concerns())
                .filteredOn(it -> it.level() == Level.OVERDUE)
                .map(it -> it.next().getFirst())
                .isEqualTo(overdue == null ? List.of() : List.of(overdue.split(" ")));
    }

    @Test
    void aBackupThatIsRunningIsNotOverdue() {
        assertThat(rows(
                                List.of(backedUp("03-09T02", "03-07T05", "")),
                                operation("b", "PostgresCluster", "db", "Backup", "Running"))
                        .getFirst()
                        .level())
                .isEqualTo(Level.READY);
    }

    @Test
    void fourConcernsAmongAThousandResourcesFitOneScreen() {
        List<CustomResource<?, ? extends ObservedStatus>> resources = new ArrayList<>();
        IntStream.range(0, 1000).forEach(n -> resources.add(cluster("db-" + n, "", "conditions: [" + READY + "]")));
        resources.add(cluster(
                "z",
                "",
                "conditions: ["
                        + condition("Ready", "False", "Full")
                                .replace("message: ", "message: " + "long words ".repeat(40))
                        + ", " + condition("Stalled", "True", "Full") + "]"));
        resources.add(resource(
                RollbackPolicy.class,
                "web",
                "targetRef: {kind: Deployment, name: web}",
                "phase: Degraded, conditions: [" + condition("Ready", "False", "StableReleaseDown") + "]"));
        var overview = new Overview(
                rows(
                        resources,
                        operation("db-7-rebuild", "PostgresCluster", "db-7", "Rebuild", "AwaitingApproval"),
                        operation("gone-prune", "Platform", "gone", "Prune", "AwaitingApproval")),
                true,
                it -> "mainstay " + String.join(" ", it.next()));

        List<String> screen = overview.screen(new Screen(true, 80, 24, false), false);

        assertThat(screen)
                .hasSizeLessThan(24)
                .allMatch(line -> line.length() <= 80)
                .containsSubsequence(
                        "Stalled: postgrescluster/z in shop",
                        "  Next: mainstay status postgrescluster/z",
                        "Degraded: rollbackpolicy/web in shop",
                        "  Next: mainstay status rollbackpolicy/web",
                        "  Next: mainstay approve gone-prune",
                        "Awaiting approval: postgrescluster/db-7 in shop",
                        "  Next: mainstay approve db-7-rebuild",
                        "4 need attention; 999 ready. --all lists them.");
        assertThat(overview.table())
                .hasSize(1004)
                .first()
                .asString()
                .matches("NAMESPACE +NAME +READY +REASON +MESSAGE");
    }

    @Test
    void aRollbackThatAwaitsApprovalIsOneConcern() {
        RollbackPolicy policy = resource(
                RollbackPolicy.class,
                "policy",
                "targetRef: {kind: Deployment, name: web}",
                "phase: Degraded, conditions: ["
                        + condition("Ready", "False", "AwaitingApproval")
                                .replace("message: ", "message: mainstay approve undo ")
                        + "]");

        assertThat(rows(List.of(policy), operation("undo", "Deployment", "web", "Rollback", "AwaitingApproval")))
                .flatMap(StatusRow::concerns)
                .map(Concern::next)
                .containsExactly(List.of("approve", "undo"));
    }

    private static List<StatusRow> rows(
            List<CustomResource<?, ? extends ObservedStatus>> resources, Operation... operations) {
        return Triage.of(new StatusSnapshot(resources, List.of(operations), false, List.of()), NOW);
    }

    private static PostgresCluster backedUp(String backup, String drill, String spec) {
        return cluster(
                "db",
                BACKS_UP + spec,
                "conditions: [%s], backup: {backups: [{startedAt: '2027-%s:00:05Z'}], lastDrill: {time: '2027-%s:00:00Z'}}"
                        .formatted(READY, backup, drill));
    }

    private static String condition(String type, String status, String reason) {
        return "{type: %s, status: '%s', reason: '%s', message: text, lastTransitionTime: '2027-03-10T11:00:00Z'}"
                .formatted(type, status, reason);
    }

    private static PostgresCluster cluster(String name, String spec, String status) {
        return resource(PostgresCluster.class, name, spec, status);
    }

    private static Operation operation(String name, String kind, String target, String type, String phase) {
        return resource(
                Operation.class,
                name,
                "targetRef: {kind: %s, name: %s}, type: %s".formatted(kind, target, type),
                "phase: " + phase);
    }
}
