#include "gate/judgement.h"

#include "base/clock.h"
#include "base/emit.h"
#include "base/text.h"
#include "gate/concern.h"
#include "policy/explain.h"
#include "policy/install_code.h"

#define HELD_VERSIONS_LISTED 10
#define HOLD_FIELDS_MAX (3 * KIB)
#define HELD_VERSION_ROOM 500
#define ADVISORY_ID_SHOWN 64

static const struct steer *steer_of(const struct judgement *judgement, const struct listed_file *file)
{
    return map_get(&judgement->steering->steers, file->version);
}

/* What was found inside one file holds for its whole release: hiding a wheel alone would have clients build
 * the sdist. */
static struct facts facts_for(const struct judgement *judgement, const struct listed_file *file)
{
    struct facts facts = facts_of(judgement->steering->package, file);
    const struct steer *steer = steer_of(judgement, file);
    if (steer) {
        facts.url_dependency = steer->facts.url_dependency;
        facts.denied_license = steer->facts.denied_license;
        facts.stowaway = steer->facts.stowaway;
        facts.flaw = steer->facts.flaw;
    }
    return facts;
}

static const struct verdict *verdict_on(const struct judgement *judgement, const struct listed_file *file)
{
    return &judgement->verdicts[listing_position(judgement->view.listing, file)];
}

static bool give_reason(struct arena *arena, const struct judgement *judgement,
                        const struct listed_file *file, struct str *out, struct err *err)
{
    struct facts facts = facts_for(judgement, file);
    struct buf reason = buf_start(arena, SENTENCE_MAX);
    const struct steer *steer = steer_of(judgement, file);
    explain_sentence(&reason, STR_NONE, &facts, judgement->profile, verdict_on(judgement, file),
                     steer ? steer->fallback : STR_NONE);
    return buf_finish(&reason, out, err);
}

static bool is_hidden(const struct judgement *judgement, const struct listed_file *file)
{
    const struct steer *steer = steer_of(judgement, file);
    const struct verdict *verdict = verdict_on(judgement, file);
    return verdict->refused && (!steer || steer->is_hidden || !verdict_is_setback(verdict));
}

static bool take_fingerprint(struct arena *arena, struct judgement *judgement, struct err *err)
{
    struct buf all = buf_start(arena, SIZE_MAX / 2);
    struct str text;
    for (size_t i = 0; i < judgement->view.listing->files.count; i++) {
        buf_add(&all, judgement->view.refusals[i]);
        const struct alteration *alteration = &judgement->view.alterations[i];
        const bool state[] = { alteration->drops_code, alteration->may_keep_code, alteration->changes_bytes,
                               alteration->copy != NULL };
        buf_add(&all, (struct str){ (const char *)state, sizeof state });
        buf_addc(&all, judgement->view.absent[i] ? '\r' : '\n');
    }
    if (!buf_finish(&all, &text, err))
        return false;
    judgement->fingerprint = sha256_of(text);
    return true;
}

/* A client that is refused a release's wheel would build its sdist, with the same code in it. */
static void hide_sdist_with_wheels(struct judgement *judgement, const struct listed_file *sdist,
                                   struct str reasons[])
{
    const struct listing *listing = judgement->view.listing;
    size_t at = listing_position(listing, sdist);
    const file_list *siblings = &judgement->steering->package->releases[at]->files;
    for (size_t i = 0; !reasons[at].len && i < siblings->count; i++) {
        const struct listed_file *wheel = siblings->items[i];
        if (wheel->routes || view_allows(&judgement->view, wheel) ||
            !verdict_is_setback(verdict_on(judgement, wheel)))
            continue;
        reasons[at] = view_refusal(&judgement->view, wheel);
        judgement->verdicts[at] = *verdict_on(judgement, wheel);
        judgement->hidden_count++;
    }
}

bool judge_package(struct arena *arena, const struct steering *steering, const struct profile *profile,
                   struct judgement *out, struct err *err)
{
    const struct listing *listing = steering->package->listing;
    const struct standing *standing = &steering->package->standing;
    struct str *reasons = ARENA_NEW(arena, struct str, listing->files.count, err);
    bool *absent = ARENA_NEW(arena, bool, listing->files.count, err);
    struct alteration *alterations = ARENA_NEW(arena, struct alteration, listing->files.count, err);
    *out = (struct judgement){
        .steering = steering,
        .profile = profile,
        .verdicts = ARENA_NEW(arena, struct verdict, listing->files.count, err),
        .view = { .listing = listing,
                  .refusals = reasons,
                  .absent = absent,
                  .alterations = alterations,
                  .is_past = standing->is_in_replay || standing->as_of_ms,
                  .is_replay = standing->is_in_replay },
        .term = steering->term,
    };
    if (!reasons || !absent || !alterations || !out->verdicts)
        return false;
    for (size_t i = 0; i < listing->files.count; i++) {
        const struct listed_file *file = &listing->files.items[i];
        struct facts facts = facts_for(out, file);
        struct verdict verdict = out->verdicts[i] = policy_decide(&facts, profile, steering->now_ms);
        absent[i] = verdict_is_absent(&verdict);
        alterations[i] = facts_alteration(&facts, profile);
        if (verdict.refused)
            out->term.until_ms = MIN(out->term.until_ms, verdict.eligible_ms);
        out->hidden_count += is_hidden(out, file);
        if (is_hidden(out, file) && !give_reason(arena, out, file, &reasons[i], err))
            return false;
    }
    for (size_t i = 0; i < listing->files.count; i++)
        if (listing->files.items[i].routes & ROUTE_BIT(ROUTE_BUILD))
            hide_sdist_with_wheels(out, &listing->files.items[i], reasons);
    return take_fingerprint(arena, out, err);
}

/* Many a package had a git dependency, a script or no attestation once, and most have an sdist. That is worth
 * a word only if a range has led to it. */
static bool is_held(const struct judgement *judgement, const struct listed_file *file)
{
    const rule_set commonplace =
        RULE_BIT(RULE_URL_DEPENDENCY) | RULE_BIT(RULE_INSTALL_SCRIPT) | RULE_BIT(RULE_PROVENANCE);
    const struct verdict *verdict = verdict_on(judgement, file);
    const struct steer *steer = steer_of(judgement, file);
    return !view_allows(&judgement->view, file) && !verdict_is_absent(verdict) &&
           (verdict->refused & ~commonplace || (steer && steer->is_likely_wanted));
}

static void emit_verdict(struct buf *json, const struct judgement *judgement, const struct listed_file *file)
{
    const struct verdict *verdict = verdict_on(judgement, file);
    emit_cstr(json, "rule", rule_id(rules_leading(verdict->refused)));
    struct facts facts = facts_for(judgement, file);
    const struct advisory *fixed = verdict->refused & RULES_OF_YOUTH ? facts_exposure(&facts).fixes : NULL;
    if (fixed)
        emit_str(json, "fixes", utf8_head(fixed->id, ADVISORY_ID_SHOWN));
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
        if (!is_held(judgement, file) || map_get(&seen, file->version))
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

static const struct listed_file *newest_held(const struct judgement *judgement)
{
    const struct listing *listing = judgement->view.listing;
    const struct listed_file *newest = NULL;
    for (size_t i = 0; i < listing->files.count; i++) {
        const struct listed_file *file = &listing->files.items[i];
        if (is_held(judgement, file) && (!newest || file->date.ms >= newest->date.ms))
            newest = file;
    }
    return newest;
}

static bool write_entry(struct arena *arena, const struct judgement *judgement,
                        const struct listed_file *leading, struct hold *out, struct err *err)
{
    const struct package_facts *package = judgement->steering->package;
    const struct listed_file *pick = package->ecosystem->pick(&judgement->view);
    struct str purl, offered = STR_NONE;
    if (!release_purl(arena, package, leading->version, &purl, err) ||
        (!verdict_on(judgement, pick)->refused &&
         !release_purl(arena, package, pick->version, &offered, err)))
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

static bool find_lead(struct arena *arena, const struct judgement *judgement, struct lead *out,
                      struct err *err)
{
    const struct listed_file *pick = judgement->steering->package->ecosystem->pick(&judgement->view);
    const struct flaw *flaw = facts_for(judgement, pick).flaw;
    return !flaw || (release_purl(arena, flaw->culprit.package, STR_NONE, &out->culprit, err) &&
                     str_list_copy(arena, &flaw->path, &out->path, err));
}

/* npm compares a lockfile that has no URLs with the listing, and fails without asking for the file. */
static bool mention_stripping(struct arena *arena, const struct judgement *judgement, struct str *out,
                              struct err *err)
{
    const struct package_facts *package = judgement->steering->package;
    if (judgement->profile->install_scripts != INSTALL_SCRIPTS_STRIP)
        return true;
    struct alteration alteration =
        view_alteration(&judgement->view, package->ecosystem->pick(&judgement->view));
    return !alteration.copy ||
           arena_printf(
               arena, out, err,
               "Sandgate strips the install-time code of " STR_FMT
               " (install-script), so a lockfile that pins "
               "the original's hash fails; delete its entry there, or ask your security team for a waiver.",
               STR_ARG(package->name));
}

/* A freeze holds back every new release, and is meant to. */
static const struct concern *concern_of_hold(struct arena *arena, const struct judgement *judgement,
                                             const struct listed_file *wanted)
{
    struct facts facts = facts_for(judgement, wanted);
    struct verdict verdict = policy_decide(&facts, judgement->profile, judgement->steering->now_ms);
    rule_set rules = verdict.refused | (facts.flaw ? facts.flaw->verdict.refused : 0);
    return rules & RULE_BIT(RULE_FREEZE)
               ? NULL
               : concern_of(arena, &(struct occasion){ OUTCOME_HELD, &facts, judgement->profile,
                                                       .verdict = verdict });
}

bool judgement_describe_hold(struct arena *arena, const struct judgement *judgement, struct hold *out,
                             struct err *err)
{
    *out = (struct hold){ 0 };
    if (!mention_stripping(arena, judgement, &out->notice, err))
        return false;
    if (!judgement->hidden_count && !judgement->steering->steers.count)
        return true;
    struct view unrefused = view_unrefused(&judgement->view);
    const struct listed_file *wanted = judgement->steering->package->ecosystem->pick(&unrefused);
    if (verdict_on(judgement, wanted)->refused && !give_reason(arena, judgement, wanted, &out->notice, err))
        return false;
    const struct listed_file *leading = is_held(judgement, wanted) ? wanted : newest_held(judgement);
    out->concern = leading == wanted ? concern_of_hold(arena, judgement, wanted) : NULL;
    return find_lead(arena, judgement, &out->lead, err) &&
           (!leading || write_entry(arena, judgement, leading, out, err));
}
