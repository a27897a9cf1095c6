/* What makes the rules about archives and install-time code apply, in words. More may have been learned
 * since the verdict, so none of these takes its cause for granted. */
#include "policy/explain.h"
#include "policy/install_code.h"

#include "base/units.h"

#include <inttypes.h>

void buf_add_hook(struct buf *text, const struct hook *hook)
{
    buf_adds(text, route_word(hook->route));
    if (hook->path.len && !str_is(hook->path, "package.json")) {
        buf_adds(text, " in ");
        buf_add_quote(text, hook->path);
    }
    if (hook->text.len) {
        buf_adds(text, " '");
        buf_add_quote(text, hook->text);
        buf_addc(text, '\'');
    }
}

void buf_add_script_finding(struct buf *text, const struct script_finding *finding)
{
    buf_add_quote(text, finding->rule);
    buf_addf(text, " (%s) at ", severity_word(finding->severity));
    buf_add_quote(text, finding->path.len ? finding->path : STR("its listing"));
    if (finding->excerpt.len) {
        buf_addf(text, ":%" PRId64 ", '", finding->line);
        buf_add_quote(text, finding->excerpt);
        buf_addc(text, '\'');
    }
    buf_adds(text, ": ");
    struct str reason = finding->reason;
    str_eat_suffix(&reason, ".");
    buf_add_quote(text, reason);
}

static void add_code(struct buf *text, const struct facts *facts)
{
    const struct inspection *inspection = facts->inspection;
    buf_adds(text, "code that runs at install time (");
    if (inspection && inspection->hooks.count)
        buf_add_hook(text, inspection->hooks.items);
    else
        buf_add_routes(text, facts_routes(facts));
    if (inspection && inspection->hooks.count > 1)
        buf_addf(text, " and %zu more", inspection->hooks.count - 1);
    buf_addc(text, ')');
}

static const char *treatment_of(const struct facts *facts, const struct profile *profile)
{
    if (facts->expectation ||
        (profile->install_scripts == INSTALL_SCRIPTS_STRIP && facts_can_be_stripped(facts)))
        return "strips";
    return profile->install_scripts == INSTALL_SCRIPTS_FLAG ? "lets through" : "does not allow";
}

static void add_install_script(struct buf *text, const struct facts *facts, const struct profile *profile)
{
    if (facts->inspection && facts->inspection->defect.len) {
        buf_adds(text, "what it runs at install time cannot be known");
    } else if (facts_routes(facts) & ROUTE_BIT(ROUTE_BUILD) &&
               profile->install_scripts != INSTALL_SCRIPTS_FLAG) {
        buf_addf(text,
                 "it is an sdist, whose build runs its code, and the profile " STR_FMT " allows only wheels",
                 STR_ARG(profile->name));
    } else {
        buf_adds(text, "it has ");
        add_code(text, facts);
        buf_addf(text, ", which the profile " STR_FMT " %s", STR_ARG(profile->name),
                 treatment_of(facts, profile));
    }
    if (facts->expectation == EXPECTS_AS_LISTED)
        buf_adds(text, ", and that was found only now, after the original's hash was listed");
    if (facts->expectation == EXPECTS_OTHER_HASH)
        buf_adds(text, ", so it cannot have the hash that the lockfile or a cached listing pins");
}

static void add_gain(struct buf *text, const struct facts *facts, const struct profile *profile)
{
    struct gain gain = facts_gain(facts, profile);
    buf_adds(text, "it has gained install-time code");
    if (gain.routes) {
        buf_adds(text, " (");
        buf_add_routes(text, gain.routes);
        buf_addf(text, ") that " STR_FMT " did not have", STR_ARG(gain.baseline->version));
    }
    buf_addf(text, ", and such code must have been out for %s", duration_text(profile->suspect_age_ms).text);
}

void explain_code_cause(struct buf *text, const struct facts *facts, const struct profile *profile,
                        enum rule rule)
{
    switch (rule) {
    case RULE_ARCHIVE:
        buf_adds(text, "it is not an archive that can be safely installed: ");
        buf_add_sentence(text, facts->inspection ? facts->inspection->defect : STR_NONE);
        break;
    case RULE_SCRIPT_RISK:
        buf_adds(text, "its install-time code matches the script rule ");
        if (facts_risk(facts))
            buf_add_script_finding(text, facts_risk(facts));
        break;
    case RULE_INSTALL_SCRIPT:
        add_install_script(text, facts, profile);
        break;
    default:
        add_gain(text, facts, profile);
    }
}
