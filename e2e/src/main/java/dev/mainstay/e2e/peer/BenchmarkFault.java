package dev.mainstay.e2e.peer;

import java.util.Locale;

enum BenchmarkFault {
    POWER_OFF("node powered off"),
    POOLER_LOSS("node powered off, with the operator and the pooler in use"),
    CUT("node cut off"),
    SWITCHOVER("switchover"),
    CRASH("postgres killed");

    final String description;

    BenchmarkFault(String description) {
        this.description = description;
    }

    /** As it is written on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
