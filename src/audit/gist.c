#include "audit/gist.h"

#include "audit/entry.h"
#include "base/clock.h"

struct gist gist_of(struct str entry)
{
    struct gist gist = { 0 };
    struct str time;
    const struct scan_field fields[] = {
        { "time", &time },
        { "package", &gist.package },
        { "size", &gist.size },
        { "rule", &gist.rule },
        { "rules", &gist.rule_lists[0] },
        { "would_refuse", &gist.rule_lists[1] },
        { "flags", &gist.rule_lists[2] },
    };
    scan_fields(entry, fields, COUNT(fields));
    gist.has_time = time_parse(entry_unquote(time), &gist.time_ms);
    gist.package = entry_unquote(gist.package);
    gist.rule = entry_unquote(gist.rule);
    return gist;
}

struct str gist_package_name(const struct gist *gist)
{
    return str_before(gist->package, '@');
}

bool gist_offer_rules(const struct gist *gist, bool (*takes)(void *, struct str), void *context)
{
    bool is_taken = gist->rule.len && takes(context, gist->rule);
    struct str rule;
    for (size_t i = 0; i < GIST_RULE_LISTS; i++) {
        if (!gist->rule_lists[i].len)
            continue;
        for (struct scan scan = scan_array(gist->rule_lists[i]); !is_taken && scan_item(&scan, &rule);)
            is_taken = takes(context, entry_unquote(rule));
    }
    return is_taken;
}
