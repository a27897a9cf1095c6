#include "gate/judgement.h"

#include "base/clock.h"
#include "base/emit.h"

#define REASON_MAX (2 * KIB)
#define HELD_VERSIONS_LISTED 10
#define HOLD_FIELDS_MAX (3 * KIB)
#define HELD_VERSION_ROOM 400

static bool give_reason(struct arena *arena, const struct package *package, const struct listed_file *file,
                        const struct profile *profile, const struct verdict *verdict, struct str *out,
                        struct err *err)
{
    struct facts facts = package_facts(package, file);
    struct buf reason = buf_start(arena, REASON_MAX);
    package_explain(&reason, package, file->version, STR_NONE, &facts, profile, verdict);
    return buf_finish(&reason, out, err);
}

bool judge_package(struct arena *arena, const struct package *package, const struct profile *profile,
                   int64_t now_ms, bool explain, struct judgement *out, struct err *err)
{
    const struct listing *listing = &package->listing;
    struct str *reasons = ARENA_NEW(arena, struct str, listing->files.count, err);
    *out = (struct judgement){
        .package = package,
        .verdicts = ARENA_NEW(arena, struct verdict, listing->files.count, err),
        .view = { .listing = listing, .refusals = reasons },
        .valid_from_ms = INT64_MIN,
        .valid_until_ms = TIME_NEVER,
    };
    if (!reasons || !out->verdicts)
        return false;
    for (size_t i = 0; i < listing->files.count; i++) {
        struct facts facts = package_facts(package, &listing->files.items[i]);
        struct verdict verdict = out->verdicts[i] = policy_decide(&facts, profile, now_ms);
        if (!verdict.refused) {
            out->valid_from_ms = MAX(out->valid_from_ms, verdict.eligible_ms);
            continue;
        }
        out->refused_count++;
        out->valid_until_ms = MIN(out->valid_until_ms, verdict.eligible_ms);
        reasons[i] = str_from(rule_id(rules_leading(verdict.refused)));
        if (explain &&
            !give_reason(arena, package, &listing->files.items[i], profile, &verdict, &reasons[i], err))
            return false;
    }
    return true;
}

bool judgement_offer(struct arena *arena, const struct judgement *judgement, struct str *out, struct err *err)
{
    const struct listed_file *pick = judgement->package->subject.ecosystem->pick(&judgement->view);
    *out = STR_NONE;
    return !pick || !view_allows(&judgement->view, pick) ||
           package_purl(arena, judgement->package, pick->version, out, err);
}

static void emit_verdict(struct buf *json, const struct judgement *judgement, const struct listed_file *file)
{
    const struct verdict *verdict = &judgement->verdicts[listing_position(judgement->view.listing, file)];
    emit_cstr(json, "rule", rule_id(rules_leading(verdict->refused)));
    if (verdict->eligible_ms != TIME_NEVER)
        emit_cstr(json, "eligible_at", time_text_seconds(verdict->eligible_ms).text);
}

/* Each held version once, from the end of the listing, where upstreams put what is new. */
static bool emit_held_versions(struct buf *json, const struct judgement *judgement, struct err *err)
{
    const struct listing *listing = judgement->view.listing;
    AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
    struct map seen = { .arena = scratch };
    if (!scratch)
        return false;
    emit_array(json, "versions");
    for (size_t i = listing->files.count; i-- > 0;) {
        const struct listed_file *file = &listing->files.items[i];
        if (view_allows(&judgement->view, file) || map_get(&seen, file->version))
            continue;
        if (!map_put(&seen, file->version, &seen, err))
            return false;
        if (seen.count > HELD_VERSIONS_LISTED || json->len + HELD_VERSION_ROOM > json->limit)
            continue;
        emit_object(json, NULL);
        emit_str(json, "version", file->version);
        emit_verdict(json, judgement, file);
        emit_object_end(json);
    }
    emit_array_end(json);
    emit_int(json, "count", (int64_t)seen.count);
    return true;
}

static const struct listed_file *newest_refused(const struct view *view)
{
    const struct listed_file *newest = NULL;
    for (size_t i = 0; i < view->listing->files.count; i++) {
        const struct listed_file *file = &view->listing->files.items[i];
        if (!view_allows(view, file) && (!newest || file->date.ms >= newest->date.ms))
            newest = file;
    }
    return newest;
}

bool judgement_describe_hold(struct arena *arena, const struct judgement *judgement, struct hold *out,
                             struct err *err)
{
    const struct package *package = judgement->package;
    const struct view *view = &judgement->view;
    *out = (struct hold){ 0 };
    if (!judgement->refused_count)
        return true;
    const struct listed_file *wanted =
        package->subject.ecosystem->pick(&(struct view){ .listing = view->listing });
    const struct listed_file *leading = view_allows(view, wanted) ? newest_refused(view) : wanted;
    struct str purl, offered;
    if (!arena_copy(arena, view_refusal(view, wanted), &out->notice, err) ||
        !package_purl(arena, package, leading->version, &purl, err) ||
        !judgement_offer(arena, judgement, &offered, err))
        return false;

    struct buf json = buf_start(arena, HOLD_FIELDS_MAX);
    emit_str(&json, "package", purl);
    emit_verdict(&json, judgement, leading);
    emit_optional(&json, "offered", offered);
    if (!emit_held_versions(&json, judgement, err) || !buf_finish(&json, &out->fields, err))
        return false;
    out->id = sha256_of(out->fields);
    return true;
}
