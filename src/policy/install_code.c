#include "policy/install_code.h"

#include "policy/script_rules.h"

#define RUN_MAX 64 /* releases with the same new code that are looked back over */

route_set facts_routes(const struct facts *facts)
{
    if (facts->inspection && !facts->inspection->defect.len)
        return facts->examination->routes;
    return facts->file ? facts->file->routes : 0;
}

static bool is_unreadable(const struct facts *facts)
{
    return facts->inspection && facts->inspection->defect.len;
}

bool facts_may_run_code(const struct facts *facts)
{
    return facts_routes(facts) || is_unreadable(facts);
}

bool facts_can_be_stripped(const struct facts *facts)
{
    return !(facts_routes(facts) & ROUTE_BIT(ROUTE_BUILD)) && !is_unreadable(facts);
}

static bool is_stripping(const struct facts *facts, const struct profile *profile)
{
    return profile->install_scripts == INSTALL_SCRIPTS_STRIP && facts_routes(facts) &&
           !(profile->audited & RULE_BIT(RULE_INSTALL_SCRIPT));
}

static bool is_to_be_stripped(const struct facts *facts, const struct profile *profile)
{
    return is_stripping(facts, profile) && !(facts_waived(facts) & RULE_BIT(RULE_INSTALL_SCRIPT));
}

/* npm runs the scripts that it is listed, so none is until a waiver's digest has been compared. */
static bool awaits_digest(const struct facts *facts, const struct profile *profile)
{
    const struct sha256 no_such_code = { 0 };
    return !facts->inspection && is_stripping(facts, profile) &&
           !(standing_waives(&facts->package->standing, facts->version, &no_such_code) &
             RULE_BIT(RULE_INSTALL_SCRIPT));
}

/* A replay gets the bytes that were delivered then, or nothing. */
struct alteration facts_alteration(const struct facts *facts, const struct profile *profile)
{
    const struct replayed *replayed = facts_replayed(facts);
    bool changes_bytes = !facts->inspection || facts->inspection->routes;
    bool strips = replayed && changes_bytes ? replayed->is_stripped : is_to_be_stripped(facts, profile);
    bool is_open =
        !strips && awaits_digest(facts, profile) && facts_waived(facts) & RULE_BIT(RULE_INSTALL_SCRIPT);
    if (!(strips || is_open) || !facts_can_be_stripped(facts))
        return (struct alteration){ 0 };
    return (struct alteration){
        .drops_code = true,
        .may_keep_code = is_open,
        .changes_bytes = changes_bytes,
        .copy = changes_bytes && facts->examination ? facts->examination->copy : NULL,
    };
}

static const struct script_finding *first_finding(const struct facts *facts, bool of_code_beyond_reach)
{
    for (size_t i = 0; facts_are_scanned(facts) && i < facts->inspection->findings.count; i++) {
        const struct script_finding *finding = &facts->inspection->findings.items[i];
        if ((finding->severity == SEVERITY_LOW && str_is(finding->rule, UNREAD_RULE)) == of_code_beyond_reach)
            return finding;
    }
    return NULL;
}

const struct script_finding *facts_risk(const struct facts *facts)
{
    return first_finding(facts, false);
}

bool facts_have_unread_code(const struct facts *facts)
{
    return first_finding(facts, true);
}

/* Clients build an sdist only for want of a wheel. */
static bool is_passed_over(const struct facts *facts, const struct release *release)
{
    for (size_t i = 0; facts->file->routes & ROUTE_BIT(ROUTE_BUILD) && i < release->files.count; i++)
        if (release->files.items[i]->spares_build)
            return true;
    return false;
}

static const struct listed_file *first_with(const struct facts *facts, const struct release *baseline,
                                            route_set routes)
{
    const struct listed_file *first = facts->file;
    const struct release *release = facts_release(facts)->before;
    for (int steps = 0; release && release != baseline && steps < RUN_MAX;
         release = release->before, steps++) {
        struct facts earlier = facts_of(facts->package, release_counterpart(release, facts->file));
        if (routes & ~facts_routes(&earlier))
            break;
        first = earlier.file;
    }
    return first;
}

/* Code that only an inspection shows is new only if an inspection of the baseline does not show it. */
struct gain facts_gain(const struct facts *facts, const struct profile *profile)
{
    route_set routes = facts_routes(facts);
    const struct release *release = routes ? facts_release(facts) : NULL;
    const struct release *before = release ? release_baseline(release, profile->suspect_age_ms) : NULL;
    if (!before || is_passed_over(facts, release))
        return (struct gain){ 0 };
    struct facts baseline = facts_of(facts->package, release_counterpart(before, facts->file));
    route_set had = baseline.file->routes | facts_routes(&baseline);
    route_set gained = had & ROUTE_BIT(ROUTE_BUILD) ? 0 : routes & ~had; /* a build may do anything */
    return (struct gain){
        .baseline = baseline.file,
        .first = gained ? first_with(facts, before, gained) : facts->file,
        .routes = baseline.inspection ? gained : gained & facts->file->routes,
        .is_open = !baseline.inspection && gained & ~ROUTE_BIT(ROUTE_BUILD),
    };
}
