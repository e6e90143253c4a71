package dev.mainstay.agent.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.mainstay.agent.system.Disk;
import dev.mainstay.agent.system.Log;
import dev.mainstay.election.ElectionRecord;
import dev.mainstay.election.Identity;
import dev.mainstay.election.Local.Leadership;
import dev.mainstay.election.Position;
import dev.mainstay.wire.LeaseRecords;
import dev.mainstay.wire.WireJson;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The instance's volume: its data directory with the mark, and the last record that it has seen. */
public final class DataVolume {
    private static final int FORMAT = 1;
    private static final String MARK_FILE = "mainstay.json";

    /** The mark. A copy or a rewind brings the source's along, which is void here since it names another instance. */
    public record Mark(
            int format,
            Identity identity,
            String system,
            Position origin,
            @Nullable Leadership reign) {}

    private final Path root;
    private final String instance;
    private volatile @Nullable Mark mark;

    public DataVolume(Path root, String instance) throws IOException {
        this.root = root;
        this.instance = instance;
        if (!Files.exists(data()) && readMark(incoming()) != null) {
            Disk.rename(incoming(), data());
        }
        mark = readMark(data());
    }

    public String instance() {
        return instance;
    }

    public Path data() {
        return root.resolve("data");
    }

    /** Where initdb and copies build a data directory, so that a half-made one is never mistaken for data. */
    public Path incoming() {
        return root.resolve("incoming");
    }

    /** Where a copy of another cluster arrives. The mark in that may name an instance of this very name. */
    public Path foreign() {
        return root.resolve("foreign");
    }

    /** Makes that copy the incoming directory. */
    public void receiveForeign() throws IOException {
        Disk.delete(foreign().resolve(MARK_FILE));
        Disk.rename(foreign(), incoming());
    }

    public WalDirectory wal() {
        return new WalDirectory(data().resolve("pg_wal"));
    }

    public ControlFile control() throws IOException {
        return ControlFile.read(data());
    }

    public @Nullable Mark mark() {
        return mark;
    }

    public Optional<String> majorVersion() throws IOException {
        return Disk.read(data().resolve("PG_VERSION")).map(String::strip);
    }

    /** For whatever makes a cluster's first data. A directory without a mark may be somebody's only copy. */
    public void requireNoData(String consequence) throws IOException {
        if (majorVersion().isPresent()) {
            throw new IOException("the volume holds a data directory that is not this instance's, so " + consequence);
        }
    }

    public @Nullable ElectionRecord remembered() throws IOException {
        return Disk.read(root.resolve("election.json"))
                .map(LeaseRecords::decode)
                .orElse(null);
    }

    public void remember(ElectionRecord record) throws IOException {
        Disk.store(root.resolve("election.json"), LeaseRecords.encode(record));
    }

    public synchronized void storeLeadership(Leadership reign) throws IOException {
        Mark current = mark;
        if (current == null) {
            throw new IOException("the data directory has lost its mark");
        }
        mark = store(data(), new Mark(FORMAT, current.identity, current.system, current.origin, reign));
    }

    public synchronized void eraseMark() throws IOException {
        mark = null;
        Disk.delete(data().resolve(MARK_FILE));
    }

    public synchronized void markAnew() throws IOException {
        mark = store(data(), freshMark(data()));
    }

    public void eraseData() throws IOException {
        eraseMark();
        Disk.deleteTree(data());
    }

    public void clearIncoming() throws IOException {
        Disk.delete(incoming().resolve(MARK_FILE));
        Disk.deleteTree(incoming());
        Disk.deleteTree(foreign());
        Disk.deleteTree(root.resolve("replaced"));
    }

    /** Puts the incoming directory in the place of the data, under a new identity. */
    public void adoptIncoming() throws IOException {
        synchronized (this) {
            Mark fresh = store(incoming(), freshMark(incoming()));
            mark = null;
            if (Files.exists(data())) {
                Disk.rename(data(), root.resolve("replaced"));
            }
            Disk.rename(incoming(), data());
            mark = fresh;
        }
        clearIncoming();
    }

    /** Notices a volume that was emptied under a running server, which would carry on with files that are gone. */
    public synchronized void checkMark() {
        if (mark != null && Files.notExists(data().resolve(MARK_FILE))) {
            Log.warn("the data directory has vanished");
            mark = null;
        }
    }

    /** Returns once the disk has taken a write. The file keeps its size, so a full disk is no obstacle. */
    public void flush() throws IOException {
        try (var pulse = FileChannel.open(root.resolve("pulse"), CREATE, WRITE)) {
            pulse.write(ByteBuffer.allocate(1), 0);
            pulse.force(false);
        }
    }

    private Mark freshMark(Path directory) throws IOException {
        String letters = new SecureRandom()
                .ints(8, 0, 36)
                .mapToObj(digit -> Integer.toString(digit, 36))
                .collect(Collectors.joining());
        ControlFile control = ControlFile.read(directory);
        return new Mark(FORMAT, new Identity(instance, letters), control.system(), control.consistentAt(), null);
    }

    private static Mark store(Path directory, Mark mark) throws IOException {
        Disk.store(directory.resolve(MARK_FILE), WireJson.write(mark));
        return mark;
    }

    private @Nullable Mark readMark(Path directory) throws IOException {
        Mark found = Disk.read(directory.resolve(MARK_FILE))
                .map(json -> WireJson.read(Mark.class, json))
                .orElse(null);
        if (found != null && found.format != FORMAT) {
            throw new IOException(
                    MARK_FILE + " has format " + found.format + ", and this version reads format " + FORMAT);
        }
        return found != null && found.identity.instance().equals(instance) ? found : null;
    }
}
