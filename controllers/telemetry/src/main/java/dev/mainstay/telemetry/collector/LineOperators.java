package dev.mainstay.telemetry.collector;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.mainstay.api.telemetry.Logs;
import java.util.ArrayList;
import java.util.List;

/** What the file_log receiver does to each line. */
final class LineOperators {
    private static final String REDACTED = "[redacted]";

    private LineOperators() {}

    /** JSON is parsed last, so that no attribute holds what was redacted in the line. */
    static List<JsonNode> forPods(Logs logs) {
        var operators = new ArrayList<JsonNode>();
        operators.add(operator("container"));
        operators.addAll(forFiles(logs));
        ObjectNode database = operator("json_parser")
                .put("if", "resource[\"k8s.container.name\"] == \"postgres\" and body startsWith \"{\"")
                .put("on_error", "send_quiet");
        // Backends filter and alert by a record's severity, and not by an attribute.
        database.putObject("severity").put("parse_from", "attributes.level");
        operators.add(database);
        return operators;
    }

    static List<JsonNode> forFiles(Logs logs) {
        var operators = new ArrayList<JsonNode>();
        for (String regex : logs.drop()) {
            operators.add(operator("filter")
                    .put("id", "drop-" + operators.size())
                    .put("expr", CollectorConfig.literal("body matches " + CollectorConfig.quoted(regex))));
        }
        for (String regex : logs.redact()) {
            operators.add(operator("regex_replace")
                    .put("id", "redact-" + operators.size())
                    .put("field", "body")
                    .put("regex", CollectorConfig.literal(regex))
                    .put("replace_with", REDACTED)
                    .put("on_error", "drop_quiet"));
        }
        return operators;
    }

    private static ObjectNode operator(String type) {
        return JsonNodeFactory.instance.objectNode().put("type", type);
    }
}
