package dev.mainstay.agent.link;

import dev.mainstay.agent.backup.SourceArchive;
import dev.mainstay.agent.storage.DataVolume;
import dev.mainstay.agent.system.AgentPaths;
import dev.mainstay.agent.system.Log;
import dev.mainstay.agent.system.PostgresBinaries;
import dev.mainstay.election.Side;
import dev.mainstay.wire.link.LinkConfig;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;

/** Makes a replica cluster's first data, from its source's latest backup or from the source itself. */
record ReplicaCopy(DataVolume volume, Supplier<LinkState> states, PartnerCalls calls, SourceArchive archive) {
    private static final long WHILE_WAITING = 200;

    /** It waits for as long as the source cannot be copied. The instance's report says why. */
    void make(PostgresBinaries programs) throws IOException, InterruptedException {
        volume.requireNoData("nothing is copied");
        while (!tryToMake(states.get(), programs)) {
            Thread.sleep(WHILE_WAITING);
        }
        volume.adoptIncoming();
    }

    private boolean tryToMake(LinkState state, PostgresBinaries programs) throws IOException, InterruptedException {
        Optional<String> address = state.sourceAddress();
        if (address.isEmpty()) {
            if (archive.look().listing() == null) {
                return false;
            }
            archive.restore(programs.major());
            return true;
        }
        Side side = state.side().orElseThrow();
        PartnerCalls.Outcome outcome = calls.outcome(address.get());
        PartnerCall.Answer answer = outcome.answer();
        var check = new SourceCheck(side, programs.major(), "", null, false, 0);
        if (check.ofLink(address.get(), outcome).isPresent() || answer == null || answer.keptFrom() == 0) {
            return false;
        }
        // The archive may be of the very history that a Rejoin is to leave.
        if (state.config().archive() == null || state.desired().config().epoch() > 0 || !restored(programs)) {
            copy(programs, address.get(), side);
        }
        return true;
    }

    private boolean restored(PostgresBinaries programs) throws InterruptedException {
        try {
            archive.restore(programs.major());
            return true;
        } catch (IOException e) {
            Log.warn("copying the source, since its archive cannot be restored: " + Log.describe(e));
            return false;
        }
    }

    private void copy(PostgresBinaries programs, String address, Side side) throws IOException, InterruptedException {
        Log.info("copying the cluster at " + address);
        volume.clearIncoming();
        String source = LinkFiles.verified(address, AgentPaths.LINK_KEY, programs.major());
        PostgresBinaries.require(programs.baseBackup(source, volume.foreign(), LinkConfig.slot(side.id())), "");
        volume.receiveForeign();
    }
}
