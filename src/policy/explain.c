#include "policy/explain.h"

#include "base/clock.h"
#include "base/emit.h"
#include "base/text.h"
#include "base/units.h"
#include "model/purl.h"

#include <inttypes.h>

#define QUOTE_MAX 120
#define NEEDS_MEMORY_MAX (16 * MIB)

static const char *const advice[RULE_COUNT] = {
    [RULE_DENY_LIST] = "use another package or version",
    [RULE_NOT_ALLOWLISTED] = "use an allowed one, or ask your security team to allow it",
    [RULE_NOT_FOUND] =
        "check the name and version in the project's own documentation rather than guessing another",
    [RULE_INTEGRITY] = "stop and tell your security team",
    [RULE_PACKAGE_AGE] = "check that this is the name you meant",
    [RULE_URL_DEPENDENCY] = "use another package or version",
    [RULE_FREEZE] = "use an older version",
    [RULE_VERSION_AGE] = "use an older version",
    [RULE_UNKNOWN_AGE] =
        "use another version, or ask the gate's operator for unknown_age: first-seen and a cache baseline",
    [RULE_DEPENDENCY] = "use another package or version",
};

void buf_add_release(struct buf *text, const struct package_facts *package, struct str version)
{
    buf_add(text, package->name);
    if (version.len)
        buf_addf(text, "%s" STR_FMT, package->ecosystem->dialect->version_marker, STR_ARG(version));
}

bool release_purl(struct arena *arena, const struct package_facts *package, struct str version,
                  struct str *out, struct err *err)
{
    struct buf purl = buf_start(arena, PURL_TEXT_MAX);
    buf_add_purl(&purl, package->ecosystem->id, package->name, version);
    return buf_finish(&purl, out, err);
}

void buf_add_path(struct buf *text, const str_list *path)
{
    for (size_t i = 0; i < path->count; i++)
        buf_addf(text, "%s" STR_FMT, i ? " > " : "", STR_ARG(path->items[i]));
}

static void add_quote(struct buf *text, struct str outside)
{
    buf_add_printable(text, utf8_head(outside, QUOTE_MAX));
    buf_adds(text, outside.len > QUOTE_MAX ? "..." : "");
}

void buf_add_need(struct buf *text, const struct ecosystem *ecosystem, const struct need *need)
{
    if (need->source == FROM_REGISTRY)
        buf_add(text, need->name);
    else
        add_quote(text, need->name);
    if (need->source != FROM_REGISTRY) {
        buf_adds(text, need->name.len ? " from " : "");
        buf_add_address(text, need->range);
    } else if (need->range.len) {
        buf_adds(text, *ecosystem->dialect->exact_operator ? "" : ecosystem->dialect->version_marker);
        add_quote(text, need->range);
    }
}

static void add_date(struct buf *text, struct date date)
{
    buf_addf(text, "%s at %s", date.source == DATE_PUBLISHED ? "published" : "first seen",
             time_text_seconds(date.ms).text);
}

static void add_reason(struct buf *text, const struct entry *entry)
{
    if (!entry->reason.len)
        return;
    buf_adds(text, ", with the reason '");
    add_quote(text, entry->reason);
    buf_addc(text, '\'');
}

static void add_denial(struct buf *text, const struct facts *facts)
{
    const struct entry *entry = standing_denial(&facts->package->standing, facts->version);
    if (entry->list.len)
        buf_addf(text, "it is denied by line %" PRId64 " of the allowlist " STR_FMT, entry->line,
                 STR_ARG(entry->list));
    else
        buf_adds(text, "it is denied in every profile");
    add_reason(text, entry);
}

static void add_exclusion(struct buf *text, const struct facts *facts, const struct profile *profile)
{
    const entry_list *entries = &facts->package->standing.entries;
    for (size_t i = 0; i < entries->count; i++) {
        if (entries->items[i]->verb == VERB_ALLOW) {
            buf_adds(text, "this version is outside the allowed range, ");
            add_quote(text, entries->items[i]->range_text);
            return;
        }
    }
    buf_addf(text, "it is on no allowlist of the profile " STR_FMT "%s", STR_ARG(profile->name),
             profile->admit == ADMIT_CLOSURE ? ", and no allowed package depends on it" : "");
}

void buf_add_address(struct buf *text, struct str address)
{
    struct str url = str_before(address, '?'), scheme, rest, credentials, host;
    if (str_cut(url, ':', &scheme, &rest) && str_eat(&rest, "//") &&
        str_cut_last(str_before(rest, '/'), '@', &credentials, &host)) {
        add_quote(text, scheme);
        buf_adds(text, "://");
        url = str_skip(rest, credentials.len + 1);
    }
    add_quote(text, url);
}

static void add_url_dependency(struct buf *text, const struct facts *facts)
{
    const struct need *need = facts->url_dependency;
    if (facts->file) {
        buf_adds(text, "it takes ");
        add_quote(text, need->name.len ? need->name : STR("a dependency"));
    } else {
        buf_adds(text, "it comes");
    }
    buf_adds(text, " from ");
    buf_add_address(text, need->range);
    buf_adds(text, ", which goes around the gate");
}

static void add_freeze(struct buf *text, const struct facts *facts)
{
    const struct entry *entry = standing_freeze(&facts->package->standing, facts_date(facts));
    buf_adds(text, "it was ");
    add_date(text, facts_date(facts));
    buf_addf(text, ", and all of %s from %s on is frozen", entry->dialect->id,
             time_text_seconds(entry->since_ms).text);
    add_reason(text, entry);
}

static void add_own_cause(struct buf *text, const struct facts *facts, const struct profile *profile,
                          enum rule rule)
{
    switch (rule) {
    case RULE_DENY_LIST:
        add_denial(text, facts);
        break;
    case RULE_NOT_ALLOWLISTED:
        add_exclusion(text, facts, profile);
        break;
    case RULE_NOT_FOUND:
        buf_adds(text, facts->version.len || !facts->package->listing->files.count
                           ? "it does not exist upstream"
                           : "the upstream has no such release");
        break;
    case RULE_INTEGRITY:
        buf_adds(text, "its hash is not the one that the upstream lists, or has changed since the gate first "
                       "fetched it");
        break;
    case RULE_PACKAGE_AGE:
        buf_adds(text, "the package is new, with its earliest listed release ");
        add_date(text, facts_first_release(facts, profile));
        buf_addf(text, ", and must be %s old", duration_text(profile->min_package_age_ms).text);
        break;
    case RULE_URL_DEPENDENCY:
        add_url_dependency(text, facts);
        break;
    case RULE_FREEZE:
        add_freeze(text, facts);
        break;
    case RULE_VERSION_AGE:
        buf_adds(text, "it was ");
        add_date(text, facts_date(facts));
        buf_addf(text, " and must be %s old", duration_text(profile->min_version_age_ms).text);
        break;
    default:
        buf_adds(text, "the upstream gives no date for it");
    }
}

void explain_cause(struct buf *text, const struct facts *facts, const struct profile *profile, enum rule rule)
{
    if (rule != RULE_DEPENDENCY) {
        add_own_cause(text, facts, profile, rule);
        return;
    }
    enum rule culprits = rules_leading(facts->flaw->verdict.refused);
    buf_add_path(text, &facts->flaw->path);
    buf_adds(text, ": ");
    add_own_cause(text, &facts->flaw->culprit, profile, culprits);
    buf_addf(text, " (%s)", rule_id(culprits));
}

bool explain_is_about_name(const struct facts *facts, const struct profile *profile,
                           const struct verdict *verdict)
{
    const struct package_facts *package = facts->package;
    switch (rules_leading(verdict->refused)) {
    case RULE_DENY_LIST:
        return standing_denial(&package->standing, STR_NONE);
    case RULE_NOT_ALLOWLISTED:
        return !standing_admits(&package->standing, profile, STR_NONE);
    case RULE_NOT_FOUND:
        return !package->listing->files.count;
    case RULE_PACKAGE_AGE:
        return true;
    default:
        return false;
    }
}

/* Where only the file itself would tell, it may. */
static bool may_pin_others(const struct facts *facts)
{
    const struct ecosystem *ecosystem = facts->package->ecosystem;
    struct needs needs;
    struct err err;
    AUTO(arena_free) struct arena *scratch = ecosystem->summarize ? NULL : arena_new(NEEDS_MEMORY_MAX, &err);
    if (!scratch || !ecosystem->read_needs(scratch, facts->file, STR_NONE, &needs, &err))
        return true;
    for (size_t i = 0; i < needs.list.count; i++)
        if (needs.list.items[i].exact)
            return true;
    return false;
}

/* What a young release pins was most likely published with it. */
void explain_waiver(struct buf *line, const struct facts *facts, const struct verdict *verdict)
{
    rule_set rules = verdict->refused & ~RULE_BIT(RULE_DEPENDENCY);
    const struct flaw *flaw = facts->flaw;
    if (!rules && flaw) {
        rules = flaw->verdict.refused;
        facts = rules & ~RULES_OF_YOUTH ? &flaw->culprit : &flaw->pinner;
    }
    if (!rules || !facts->file || rules & (RULES_UNWAIVABLE | RULE_BIT(RULE_NOT_ALLOWLISTED)))
        return;
    const struct dialect *dialect = facts->package->ecosystem->dialect;
    struct buf range = BUF_ON_STACK(KIB);
    buf_addf(&range, "%s" STR_FMT, dialect->exact_operator, STR_ARG(facts->version));
    buf_add_entry(line, &(struct entry){
                            .verb = VERB_WAIVE,
                            .dialect = dialect,
                            .name = facts->package->name,
                            .range_text = buf_text(&range),
                            .rules = rules,
                            .covers_pinned = !(rules & ~RULES_OF_YOUTH) && may_pin_others(facts),
                            .expires_ms = TIME_NEVER,
                        });
}

void explain_refusal(struct buf *text, const struct facts *facts, const struct profile *profile,
                     const struct verdict *verdict, struct str suggestion)
{
    enum rule leading = rules_leading(verdict->refused);
    explain_cause(text, facts, profile, leading);
    bool has_two_causes = leading != RULE_DEPENDENCY && verdict->refused & RULE_BIT(RULE_DEPENDENCY);
    if (has_two_causes) {
        buf_adds(text, ", and its tree is not clean either: ");
        explain_cause(text, facts, profile, RULE_DEPENDENCY);
    }
    buf_addf(text, "; %s", advice[leading]);
    if (suggestion.len && facts->file) {
        buf_adds(text, " (the nearest clean one is ");
        buf_add_release(text, facts->package, suggestion);
        buf_addc(text, ')');
    }
    if (verdict->eligible_ms != TIME_NEVER)
        buf_addf(text, ", or wait until %s", time_text_seconds(verdict->eligible_ms).text);

    struct buf waiver = BUF_ON_STACK(KIB);
    explain_waiver(&waiver, facts, verdict);
    if (waiver.len)
        buf_addf(text, "; your security team can lift %s with `%s`",
                 has_two_causes ? "the first of these" : "this", waiver.ptr);
}

void explain_sentence(struct buf *text, struct str subject, const struct facts *facts,
                      const struct profile *profile, const struct verdict *verdict, struct str suggestion)
{
    buf_adds(text, "Sandgate refused ");
    if (subject.len)
        buf_add(text, subject);
    else
        buf_add_release(text, facts->package, facts->version);
    buf_addf(text, " (%s): ", rule_id(rules_leading(verdict->refused)));
    explain_refusal(text, facts, profile, verdict, suggestion);
    buf_addc(text, '.');
}

size_t explain_flags(const struct facts *facts, const struct verdict *verdict, const char *out[REMARKS_MAX])
{
    size_t count = 0;
    if (facts->file && !facts->file->digest.kind)
        out[count++] = "no-listed-hash";
    for (rule_set rules = verdict->flagged; rules; rules &= rules - 1)
        out[count++] = rule_id(rules_leading(rules));
    if (facts->needs_unknown)
        out[count++] = "unknown-dependencies";
    return count;
}

void emit_remarks(struct buf *json, const struct facts *facts, const struct verdict *verdict)
{
    const char *flags[REMARKS_MAX];
    size_t count = explain_flags(facts, verdict, flags);
    if (count) {
        emit_array(json, "flags");
        for (size_t i = 0; i < count; i++)
            emit_cstr(json, NULL, flags[i]);
        emit_array_end(json);
    }
    if (verdict->audited)
        emit_rules(json, "would_refuse", verdict->audited);
}
