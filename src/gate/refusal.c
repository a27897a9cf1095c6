#include "gate/refusal.h"

#include "base/clock.h"
#include "base/emit.h"
#include "base/text.h"
#include "policy/explain.h"

#define SHORT_SENTENCE_MAX 800

bool refusal_of_request(struct arena *arena, enum rule rule, const char *why, struct refusal *out,
                        struct err *err)
{
    *out = (struct refusal){ .verdict = { .refused = RULE_BIT(rule), .eligible_ms = TIME_NEVER },
                             .log_index = -1 };
    return arena_printf(arena, &out->error, err, "Sandgate refused this request (%s): %s.", rule_id(rule),
                        why);
}

bool refusal_of_release(struct arena *arena, struct str subject, const struct facts *facts,
                        const struct profile *profile, const struct verdict *verdict, struct str suggestion,
                        struct refusal *out, struct err *err)
{
    struct buf sentence = buf_start(arena, SENTENCE_MAX), waiver = buf_start(arena, SENTENCE_MAX);
    explain_sentence(&sentence, subject, facts, profile, verdict, suggestion);
    explain_waiver(&waiver, facts, verdict);
    *out = (struct refusal){ .verdict = *verdict, .log_index = -1 };
    if (verdict->refused == RULE_BIT(RULE_DEPENDENCY) && verdict->eligible_ms == TIME_NEVER &&
        facts->flaw->verdict.eligible_ms == TIME_NEVER)
        out->action = verdict_action(&facts->flaw->verdict);
    bool has_path = verdict->refused & RULE_BIT(RULE_DEPENDENCY);
    return buf_finish(&sentence, &out->error, err) && buf_finish(&waiver, &out->waiver, err) &&
           release_purl(arena, facts->package, facts->version, &out->package, err) &&
           (!suggestion.len || release_purl(arena, facts->package, suggestion, &out->suggestion, err)) &&
           (!has_path || str_list_copy(arena, &facts->flaw->path, &out->path, err));
}

static void emit_path(struct buf *json, const str_list *path)
{
    if (!path->count)
        return;
    emit_array(json, "path");
    for (size_t i = 0; i < path->count; i++)
        emit_str(json, NULL, path->items[i]);
    emit_array_end(json);
}

void refusal_emit(struct buf *json, const struct refusal *refusal)
{
    const struct verdict *verdict = &refusal->verdict;
    emit_str(json, "error", refusal->error);
    emit_cstr(json, "rule", rule_id(rules_leading(verdict->refused)));
    emit_rules(json, "rules", verdict->refused);
    emit_optional(json, "package", refusal->package);
    emit_optional(json, "file", refusal->file);
    emit_cstr(json, "action", refusal->action ? refusal->action : verdict_action(verdict));
    emit_path(json, &refusal->path);
    emit_optional(json, "suggestion", refusal->suggestion);
    emit_optional(json, "waiver", refusal->waiver);
    if (verdict->eligible_ms != TIME_NEVER)
        emit_cstr(json, "eligible_at", time_text_seconds(verdict->eligible_ms).text);
    if (refusal->log_index >= 0)
        emit_int(json, "log_index", refusal->log_index);
}

void refusal_emit_within(struct buf *json, const struct refusal *refusal, size_t room)
{
    struct buf whole = BUF_ON_STACK(2 * SENTENCE_MAX);
    refusal_emit(&whole, refusal);
    struct refusal brief = {
        .verdict = refusal->verdict,
        .action = refusal->action,
        .error = utf8_head(refusal->error, SHORT_SENTENCE_MAX),
        .package = refusal->package,
        .log_index = refusal->log_index,
    };
    refusal_emit(json, whole.failure || whole.len > room ? &brief : refusal);
}
