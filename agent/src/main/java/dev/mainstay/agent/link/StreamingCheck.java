package dev.mainstay.agent.link;

/**
 * Whether WAL streams from the source. PostgreSQL says so as soon as a receiver has connected, and so for a moment in each
 * attempt that the source refuses because the WAL is gone.
 */
final class StreamingCheck {
    private long cutOffAt = -1;

    /**
     * A slot that is ahead proves nothing by itself, since the source's answer may be newer than this side's position.
     *
     * @param keptFrom where the source's slot for this side begins
     */
    boolean streams(boolean connected, long received, long keptFrom) {
        if (!connected && keptFrom > received) {
            cutOffAt = received;
        }
        return connected && received != cutOffAt;
    }
}
