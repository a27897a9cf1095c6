#include "gate/refusal.h"

#include "base/clock.h"
#include "base/emit.h"

bool refusal_of_request(struct arena *arena, enum rule rule, const char *why, struct refusal *out,
                        struct err *err)
{
    *out = (struct refusal){ .verdict = { .refused = RULE_BIT(rule), .eligible_ms = TIME_NEVER },
                             .log_index = -1 };
    return arena_printf(arena, &out->error, err, "Sandgate refused this request (%s): %s.", rule_id(rule),
                        why);
}

void refusal_emit(struct buf *json, const struct refusal *refusal)
{
    const struct verdict *verdict = &refusal->verdict;
    emit_str(json, "error", refusal->error);
    emit_cstr(json, "rule", rule_id(rules_leading(verdict->refused)));
    emit_rules(json, "rules", verdict->refused);
    emit_optional(json, "package", refusal->package);
    emit_optional(json, "file", refusal->file);
    emit_cstr(json, "action", verdict_action(verdict));
    emit_optional(json, "suggestion", refusal->suggestion);
    if (verdict->eligible_ms != TIME_NEVER)
        emit_cstr(json, "eligible_at", time_text_seconds(verdict->eligible_ms).text);
    if (refusal->log_index >= 0)
        emit_int(json, "log_index", refusal->log_index);
}
