package dev.mainstay.e2e.peer;

import dev.mainstay.e2e.Ledger.Report;
import dev.mainstay.e2e.Samples;
import java.util.List;

/** What the ledgers reported for one fault, over all rounds. */
record Comparison(BenchmarkFault fault, Outcome mainstay, Outcome patroni) {
    record Outcome(Samples outageSeconds, long lost, long acknowledged) {
        static Outcome of(List<Report> reports) {
            return new Outcome(
                    Samples.of(reports.stream()
                            .mapToDouble(report -> report.outage().toMillis() / 1000.0)),
                    reports.stream().mapToLong(Report::lost).sum(),
                    reports.stream().mapToLong(Report::acknowledged).sum());
        }
    }

    double ratio() {
        return mainstay.outageSeconds().median() / patroni.outageSeconds().median();
    }
}
