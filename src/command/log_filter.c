#include "command/log_filter.h"

#include "base/clock.h"
#include "base/scan.h"
#include "model/purl.h"
#include "model/spec.h"

#define SCRATCH_MAX MIB

/* Any word is taken, since a later release may have written kinds and rules that this one does not know. */
static bool read_words(const struct invocation *invocation, const char *option, str_list *out,
                       struct err *err)
{
    const char *given;
    for (size_t at = 0; (given = invocation_next(invocation, option, &at));) {
        struct str rest = str_from(given), word = STR_NONE;
        do {
            if (!str_next(&rest, ',', &word) || !(word = str_trim(word)).len || !str_is_word(word, "-"))
                return err_set(err, ERR_INVALID, "--%s takes words with commas between, not \"%s\"", option,
                               given);
            if (!LIST_PUSH(invocation->arena, out, word, err))
                return false;
        } while (rest.len);
    }
    return true;
}

static bool read_package(struct arena *arena, const char *text, struct wanted_package *out, struct err *err)
{
    struct spec spec;
    if (!spec_parse(arena, str_from(text), &spec, err))
        return false;
    if (spec.need.source != FROM_REGISTRY)
        return err_set(err, ERR_INVALID, "\"%s\" is no package of a registry", text);
    struct buf purl = buf_start(arena, PURL_TEXT_MAX);
    buf_add_purl(&purl, spec.dialect->id, spec.need.name, STR_NONE);
    *out = (struct wanted_package){ .dialect = spec.dialect };
    return buf_finish(&purl, &out->purl, err) &&
           (!spec.need.range.len ||
            (out->range = spec.dialect->parse_range(arena, spec.need.range, RANGE_WITH_PRERELEASES, err)));
}

bool log_filter_read(const struct invocation *invocation, struct log_filter *out, struct err *err)
{
    *out = (struct log_filter){ .has_period = invocation_option(invocation, "since") ||
                                              invocation_option(invocation, "until") };
    const char *given;
    for (size_t at = 0; (given = invocation_next(invocation, "package", &at));) {
        struct wanted_package wanted;
        if (!read_package(invocation->arena, given, &wanted, err) ||
            !LIST_PUSH(invocation->arena, &out->packages, wanted, err))
            return err_wrap(err, "--package");
    }
    return read_words(invocation, "kind", &out->kinds, err) &&
           read_words(invocation, "rule", &out->rules, err) && period_read(invocation, &out->period, err);
}

/* Times, rules and purls need no escapes in JSON. */
static struct str unquoted(struct str value)
{
    return str_before(str_skip(value, 1), '"');
}

static bool is_among(struct str word, const str_list *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (str_eq_nocase(word, words->items[i]))
            return true;
    return false;
}

static bool names_rule(struct str entry, const str_list *rules)
{
    struct str rule, lists[3];
    const struct scan_field fields[] = {
        { "rule", &rule }, { "rules", &lists[0] }, { "would_refuse", &lists[1] }, { "flags", &lists[2] }
    };
    scan_fields(entry, fields, COUNT(fields));
    bool found = is_among(unquoted(rule), rules);
    for (size_t i = 0; i < COUNT(lists); i++)
        for (struct scan scan = scan_array(lists[i]); !found && scan_item(&scan, &rule);)
            found = is_among(unquoted(rule), rules);
    return found;
}

static bool is_in_period(struct str entry, const struct period *period)
{
    int64_t ms;
    return time_parse(unquoted(scan_get(entry, "time")), &ms) && period->since_ms <= ms &&
           ms <= period->until_ms;
}

static bool test_package(const struct wanted_package *wanted, struct str package, bool *passes,
                         struct err *err)
{
    *passes = str_eq(str_before(package, '@'), wanted->purl);
    if (!*passes || !wanted->range)
        return true;
    AUTO(arena_free) struct arena *scratch = arena_new(SCRATCH_MAX, err);
    struct purl purl;
    if (!scratch || !purl_parse(scratch, package, &purl, err))
        return false;
    *passes = purl.version.len && wanted->dialect->contains(wanted->range, purl.version);
    return true;
}

bool log_filter_test(const struct log_filter *filter, const struct log_row *row, bool *passes,
                     struct err *err)
{
    *passes = (!filter->kinds.count || is_among(row->kind, &filter->kinds)) &&
              (!filter->has_period || is_in_period(row->entry, &filter->period)) &&
              (!filter->rules.count || names_rule(row->entry, &filter->rules));
    if (!*passes || !filter->packages.count)
        return true;
    struct str package = unquoted(scan_get(row->entry, "package"));
    *passes = false;
    for (size_t i = 0; !*passes && i < filter->packages.count; i++)
        if (!test_package(&filter->packages.items[i], package, passes, err))
            return false;
    return true;
}
