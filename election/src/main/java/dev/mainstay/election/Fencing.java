package dev.mainstay.election;

import java.util.Arrays;

/** When a primary must stop. With acks no commit depends on this, since fenced voters acknowledge nothing; reads do. */
final class Fencing {
    /** The least time that the watchdog is told to allow. */
    static final long LEAST_GRACE = 1_000;

    /** What it allows where no successor could be waiting. */
    private static final long AMPLE_GRACE = 30_000;

    /** Longer than a calm primary leaves between questions, and half of the shortest time that it may go without proof. */
    private static final long VOTERS_OVERDUE = 1_500;

    private Fencing() {}

    /** How long the watchdog may wait for the next step. */
    static long grace(View view) {
        ElectionRecord record = view.lease().record();
        if (record == null || view.local().server() != Local.Server.Primary || view.alone()) {
            return AMPLE_GRACE;
        }
        return Math.max(LEAST_GRACE, remaining(view, record));
    }

    static boolean mayServe(View view, ElectionRecord record) {
        return view.leads(record) && remaining(view, record) > 0;
    }

    /** Whether the voters have fallen silent, so that only frequent reads of the Lease keep the primary serving. */
    static boolean restsOnLease(View view, ElectionRecord record) {
        return view.now() - confirmedByVotersAt(view, record.quorum()) > VOTERS_OVERDUE;
    }

    /** How much longer the primary may serve on the proof that it has. */
    private static long remaining(View view, ElectionRecord record) {
        long provenAt = Math.max(view.lease().confirmedAt(), confirmedByVotersAt(view, record.quorum()));
        return provenAt + view.settings().fenceAfter() - view.now();
    }

    /** When enough voters to deny any election its reports were last known to be in no higher term. */
    private static long confirmedByVotersAt(View view, Quorum quorum) {
        int voters = quorum.voters().size();
        int needed = quorum.acks() == 0 ? voters : Math.min(quorum.acks(), voters);
        if (needed == 0) {
            return view.now();
        }
        // An answer from a higher term would have replaced the record, so every answer at hand counts.
        long[] times = new long[voters];
        for (int i = 0; i < voters; i++) {
            Identity voter = quorum.voters().get(i);
            View.Peer peer = view.peers().get(voter.instance());
            times[i] = peer != null && voter.equals(peer.status().identity()) ? peer.askedAt() : View.LONG_AGO;
        }
        Arrays.sort(times);
        return times[voters - needed];
    }
}
