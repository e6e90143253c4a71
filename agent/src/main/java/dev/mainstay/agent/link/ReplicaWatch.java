package dev.mainstay.agent.link;

import dev.mainstay.agent.backup.SourceArchive;
import dev.mainstay.agent.link.SourceCheck.Finding;
import dev.mainstay.agent.storage.DataVolume;
import dev.mainstay.agent.system.Threads;
import dev.mainstay.election.Position;
import dev.mainstay.election.Side;
import dev.mainstay.election.Wal;
import dev.mainstay.wire.LinkReport;
import dev.mainstay.wire.LinkReport.Problem;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows how a replica cluster's leader fares with its source. One thread calls it. */
final class ReplicaWatch {
    private static final Duration CONTACT_COUNTS_FOR = Duration.ofSeconds(3);
    /** What a planned promotion may still have to fetch and replay while writes are paused. */
    private static final long CLOSE_ENOUGH = 16 << 20;
    /** Longer than recovery takes to look for the archive's next segment. */
    private static final long ARCHIVE_DRAINED_AFTER = 4_000;

    /** The outcome of a look. */
    record Seen(LinkReport report, boolean caughtUp) {}

    private final DataVolume volume;
    private final LagTracker lag = new LagTracker();
    private final StreamingCheck streaming = new StreamingCheck();
    private List<?> progress = List.of();
    private long progressAt;
    private LinkReport.@Nullable Loss loss;

    ReplicaWatch(DataVolume volume) {
        this.volume = volume;
    }

    Seen look(LinkState state, Side side, PartnerCalls calls, SourceArchive.Look archive, ReplicaData data)
            throws IOException, InterruptedException {
        Instant now = Instant.now();
        Optional<Wal> wal = state.relayed();
        long stuckFor = stuckFor(state);
        String system = state.record() == null ? "" : state.record().system();
        Optional<String> address = state.sourceAddress();
        Optional<PartnerCall.Answer> answer = address.map(
                        it -> calls.outcome(it).answer())
                .filter(it -> it.greeting().status().relatedTo(side, system)
                        && !it.greeting().status().id().equals(side.id()));
        boolean streams = wal.map(it -> streaming.streams(
                        state.streaming(),
                        it.end().lsn(),
                        answer.map(PartnerCall.Answer::keptFrom).orElse(0L)))
                .orElse(state.streaming());
        var check = new SourceCheck(
                side,
                state.programs().major(),
                system,
                wal.map(it -> new Position(it.end().timeline(), state.replayed()))
                        .orElse(null),
                streams,
                // Replay that waits on purpose is not stuck.
                stuckFor - state.config().delayMillis());
        answer.ifPresent(it -> lag.sourceHad(it.lsn(), it.at()));
        Optional<Finding> finding = address.isPresent()
                ? check.ofLink(address.get(), calls.outcome(address.get()))
                : ofArchive(check, archive);
        Optional<LinkReport.Lag> behind = wal.flatMap(it -> lag.lag(it.end().lsn(), state.replayed(), now));
        boolean sourceWritable = answer.filter(it -> it.greeting().status().role() == Side.Role.Primary
                        && it.at().plus(CONTACT_COUNTS_FOR).isAfter(now))
                .isPresent();
        boolean drained = state.config().archive() == null || streams || stuckFor > ARCHIVE_DRAINED_AFTER;
        boolean caughtUp = (streams && sourceWritable)
                ? behind.filter(it -> it.bytes() < CLOSE_ENOUGH).isPresent()
                : drained;
        return new Seen(
                new LinkReport(
                        true,
                        finding.or(data::finding).map(Finding::problem).orElse(null),
                        finding.or(data::finding).map(Finding::message).orElse(""),
                        behind.orElse(null),
                        sourceWritable,
                        loss(state, side, answer),
                        data.subscriptions(),
                        answer.map(it -> it.greeting().passwords()).orElse("")),
                caughtUp);
    }

    /** A promotion ends the delay, and so starts the wait anew. */
    private long stuckFor(LinkState state) {
        List<?> now = List.of(
                state.relayed().map(Wal::end),
                state.replayed(),
                state.promoting() && state.config().delayMillis() > 0);
        if (!now.equals(progress)) {
            progress = now;
            progressAt = Threads.now();
        }
        return Threads.now() - progressAt;
    }

    private Optional<Finding> ofArchive(SourceCheck check, SourceArchive.Look archive) {
        SourceArchive.Listing listing = archive.listing();
        if (listing == null || !archive.failure().isEmpty()) {
            return Optional.of(new Finding(Problem.SourceUnreachable, archive.failure()));
        }
        listing.through().ifPresent(at -> lag.sourceHad(listing.lastSegment().lsn(), at));
        return check.ofArchive(listing);
    }

    private LinkReport.@Nullable Loss loss(LinkState state, Side side, Optional<PartnerCall.Answer> answer)
            throws IOException, InterruptedException {
        Optional<Wal> theirs = answer.filter(it -> it.greeting().timeline() > 0
                        && it.greeting().status().generation().equals(side.generation()))
                // Until it has been promoted, its history does not show where the two part.
                .filter(it -> it.greeting().timeline() >= it.greeting().firstTimeline())
                .map(it -> new Wal(
                        it.greeting().forks(), new Position(it.greeting().timeline(), it.lsn()), 0));
        Optional<Wal> own = state.relayed();
        if (side.role() != Side.Role.Fenced || !state.leads()) {
            loss = null;
        } else if (loss == null && theirs.isPresent() && own.isPresent()) {
            loss = new LostCommits(state.programs(), volume.wal().path()).count(own.get(), theirs.get());
        }
        return loss;
    }
}
