#include "policy/stowaway.h"

bool stowaway_find(struct arena *arena, const struct policy *policy, const struct dialect *dialect,
                   const struct examination *examination, int64_t now_ms, struct stowaway *out,
                   struct err *err)
{
    struct stowaway found = { 0 };
    for (size_t i = 0; !found.denial && i < examination->passengers.count; i++) {
        const struct passenger *passenger = &examination->passengers.items[i];
        struct standing standing;
        if (!standing_find(arena, policy, dialect, passenger->name, now_ms, &standing, err))
            return false;
        found.denial = standing_denial(&standing, passenger->version);
        bool is_malware = passenger->malware &&
                          !(standing_waives(&standing, passenger->version, NULL) & RULE_BIT(RULE_MALWARE));
        if (found.denial || (is_malware && !found.passenger))
            found.passenger = passenger;
    }
    *out = found;
    return true;
}
