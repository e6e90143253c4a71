package dev.mainstay.agent.backup;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Puts pgBackRest's errors into one sentence that stays the same while the cause does. */
final class BackrestFailure {
    private static final String VERSIONS_DIFFER =
            "the versions of pgBackRest differ, until the cluster's pending Restart has run";

    private static final Pattern OTHER_CHECKSUM =
            Pattern.compile("WAL file '([0-9A-F]{24})' already exists in .* with a different checksum");

    private static final int LONGEST = 400;

    private record Known(Pattern sign, String meaning) {
        Known(String sign, String meaning) {
            this(Pattern.compile(sign), meaning);
        }
    }

    private static final List<Known> KNOWN = List.of(
            new Known("NoSuchBucket|specified bucket does not exist", "the bucket does not exist"),
            new Known("specified container does not exist", "the container does not exist"),
            new Known(
                    "specified resource does not exist|unable to get address for '[a-z0-9]+[.]blob[.]",
                    "the storage account does not exist"),
            new Known(
                    "InvalidAccessKeyId|SignatureDoesNotMatch|AccessDenied|failed with 40[13]|invalid_grant",
                    "the store refuses the credentials"),
            new Known(
                    "CryptoError.*(cipher|encrypt|flush|process)|FormatError.*key/value|is or was the repo encrypted",
                    "the encryption key is wrong or missing"),
            new Known(
                    "unable to verify certificate|unable to find hostname",
                    "the certificate of the store is not trusted"),
            new Known("to the archive asynchronously after", "the repository does not answer in time"),
            new Known("for greeting key .version.", VERSIONS_DIFFER),
            new Known("No space left", "the repository is full"));

    private BackrestFailure() {}

    static boolean isOfVersions(IOException described) {
        return String.valueOf(described.getMessage()).startsWith(VERSIONS_DIFFER);
    }

    /** The segment that was refused because the repository has another copy of it. */
    static Optional<String> clashingSegment(String failure) {
        return OTHER_CHECKSUM.matcher(failure).results().map(it -> it.group(1)).findFirst();
    }

    static String describe(String printed) {
        List<String> lines = printed.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
        List<String> error =
                lines.stream().dropWhile(line -> !line.contains("ERROR: ")).toList();
        // The rest is hints, and requests with their dates.
        String gist = (error.isEmpty() ? lines : error)
                .stream()
                        .takeWhile(line -> !line.startsWith("***")
                                && !line.startsWith("HINT")
                                && !line.startsWith("[RETRY")
                                && !line.matches(".* on (retry|[0-9]+ retries) .*"))
                        .limit(2)
                        .collect(joining(" "))
                        .replaceFirst(".*?ERROR: \\[\\d+]: ", "");
        String detail = gist.substring(0, Math.min(gist.length(), LONGEST));
        return KNOWN.stream()
                .filter(known -> known.sign().matcher(printed).find())
                .findFirst()
                .map(known -> known.meaning() + " (" + detail + ")")
                .orElse(detail);
    }
}
