package dev.mainstay.election;

import org.jspecify.annotations.Nullable;

/** Merges reads, watch events, hearsay and this agent's own writes into a picture of the Lease that never goes back. */
final class LeaseTracker {
    private static final long PAUSE_AFTER_FAILURE = 200;
    private static final long LOST_AFTER = 10_000;
    private static final long STEADY_AFTER = 8_000;
    private static final long STEADY_GAP = 3_000;

    /**
     * The picture.
     *
     * @param record the newest ever seen, even if the Lease has lost it since
     * @param version what a write would be conditional on
     * @param empty the Lease was last seen without that record
     * @param markCurrent the bootstrap mark was read since the members last changed
     * @param ownWrite the record is the result of this agent's latest write, so no other write of its own can still land
     * @param confirmedAt when a question was put to the API server whose answer was that record
     */
    record State(
            @Nullable ElectionRecord record,
            @Nullable String version,
            boolean empty,
            boolean bootstrap,
            boolean markCurrent,
            boolean ownWrite,
            boolean writable,
            long confirmedAt,
            Status.Api api) {

        /** Whether the API server has shown this agent a record, so that it knows of every term from before it started. */
        boolean everConfirmed() {
            return confirmedAt > View.LONG_AGO;
        }
    }

    private @Nullable ElectionRecord record;
    private @Nullable String version;
    private boolean empty;
    private boolean bootstrap;
    private boolean ownWrite;
    private boolean writing;
    private long changedAt;
    private long failedAt = View.LONG_AGO;
    private long confirmedAt = View.LONG_AGO;
    private long markReadAt = View.LONG_AGO;
    private long membersChangedAt = View.LONG_AGO;
    private long answeredAt;
    private long steadySince;

    LeaseTracker(@Nullable ElectionRecord remembered, long now) {
        record = remembered;
        changedAt = now;
        answeredAt = now;
        steadySince = now;
    }

    /** A consistent read. Only this can show that the Lease has gone back, as after a restore of etcd. */
    void read(LeaseSnapshot snapshot, long askedAt, long now) {
        if (now - answeredAt > STEADY_GAP) {
            steadySince = now;
        }
        answeredAt = now;
        if (isCurrent(snapshot)) {
            adopt(snapshot, now);
            confirmedAt = Math.max(confirmedAt, askedAt);
        } else if (askedAt > changedAt || record == null) {
            lose(snapshot);
            markReadAt = snapshot.bootstrap() ? askedAt : View.LONG_AGO;
        }
    }

    /** A watch event, which may be of any age. */
    void watched(LeaseSnapshot snapshot, long now) {
        if (snapshot.record() == null) {
            lose(snapshot);
        } else if (isCurrent(snapshot)) {
            adopt(snapshot, now);
        }
    }

    /** What a peer knows. It says nothing of whether the Lease still holds that. */
    void heard(LeaseSnapshot snapshot, long now) {
        ElectionRecord theirs = snapshot.record();
        if (theirs != null && theirs.newerThan(record)) {
            adopt(snapshot, now);
        }
    }

    void membersChanged(long now) {
        membersChangedAt = now;
    }

    void beginWrite() {
        writing = true;
        ownWrite = false;
    }

    void written(LeaseSnapshot result, long askedAt, long now) {
        writing = false;
        if (isCurrent(result)) {
            read(result, askedAt, now);
            ownWrite = true;
        }
    }

    void writeFailed(long now) {
        writing = false;
        failedAt = now;
    }

    @Nullable
    ElectionRecord record() {
        return record;
    }

    State state(long now) {
        boolean writable = version != null && !writing && now - failedAt >= PAUSE_AFTER_FAILURE;
        return new State(
                record,
                version,
                empty,
                bootstrap,
                markReadAt > membersChangedAt,
                ownWrite,
                writable,
                confirmedAt,
                api(now));
    }

    /** A write that failed may have met a newer version, which only a read is sure to bring. */
    boolean inDoubt() {
        return failedAt >= answeredAt || version == null;
    }

    private Status.Api api(long now) {
        if (now - answeredAt > LOST_AFTER) {
            return Status.Api.Lost;
        }
        boolean steady = now - answeredAt <= STEADY_GAP && answeredAt - steadySince >= STEADY_AFTER;
        return steady ? Status.Api.Steady : Status.Api.Unremarkable;
    }

    private boolean isCurrent(LeaseSnapshot snapshot) {
        ElectionRecord seen = snapshot.record();
        return seen != null && (record == null || !record.newerThan(seen));
    }

    private void adopt(LeaseSnapshot snapshot, long now) {
        ElectionRecord seen = snapshot.record();
        if (seen != null && seen.newerThan(record)) {
            record = seen;
            ownWrite = false;
            changedAt = now;
        }
        version = snapshot.version();
        empty = false;
        bootstrap = false;
    }

    private void lose(LeaseSnapshot snapshot) {
        version = snapshot.version();
        bootstrap = snapshot.bootstrap();
        empty = true;
        ownWrite = false;
    }
}
