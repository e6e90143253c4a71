package dev.mainstay.e2e.peer;

import com.google.errorprone.annotations.FormatMethod;
import dev.mainstay.e2e.Samples;
import java.util.List;
import java.util.Locale;

/** A bar for each median outage, with a whisker out to the worst, as SVG. */
final class OutageChart {
    private static final int LEFT = 150;
    private static final int TOP = 64;
    private static final int LONGEST_BAR = 480;
    private static final int BAR = 20;
    private static final int GROUP = 60;
    private static final String MAINSTAY = "#1f6feb";
    private static final String PATRONI = "#9aa4af";

    private OutageChart() {}

    static String draw(List<Comparison> comparisons) {
        double longest = comparisons.stream()
                .mapToDouble(it -> Math.max(
                        it.mainstay().outageSeconds().max(),
                        it.patroni().outageSeconds().max()))
                .max()
                .orElseThrow();
        double scale = LONGEST_BAR / longest;
        var svg = new StringBuilder(format(
                """
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 %1$d" width="720" height="%1$d" role="img"
                     font-family="sans-serif" font-size="13" fill="#1f2328">
                <title>Write outage of Mainstay and Patroni</title>
                <rect width="720" height="%1$d" fill="#fff"/>
                <text x="16" y="24" font-size="15" font-weight="bold">Seconds without a commit: median of %2$d, and worst</text>
                <rect x="150" y="36" width="12" height="12" fill="%3$s"/><text x="168" y="47">Mainstay</text>
                <rect x="250" y="36" width="12" height="12" fill="%4$s"/><text x="268" y="47">Patroni at its fastest timing</text>
                """,
                TOP + GROUP * comparisons.size(),
                comparisons.getFirst().mainstay().outageSeconds().sorted().size(),
                MAINSTAY,
                PATRONI));
        int y = TOP;
        for (Comparison comparison : comparisons) {
            svg.append(format(
                            "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n",
                            LEFT - 10, y + BAR + 5, comparison.fault().description))
                    .append(bar(y, comparison.mainstay().outageSeconds(), scale, MAINSTAY))
                    .append(bar(y + BAR + 2, comparison.patroni().outageSeconds(), scale, PATRONI));
            y += GROUP;
        }
        return svg.append("</svg>\n").toString();
    }

    private static String bar(int y, Samples seconds, double scale, String colour) {
        double median = seconds.median() * scale;
        double worst = LEFT + seconds.max() * scale;
        return format(
                """
                <rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/>
                <path d="M%.1f %d H%.1f m0 -4 v8" stroke="#1f2328" fill="none"/>
                <text x="%.1f" y="%d">%.1f s</text>
                """,
                LEFT, y, median, BAR, colour, LEFT + median, y + BAR / 2, worst, worst + 6, y + 15, seconds.median());
    }

    @FormatMethod
    private static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }
}
