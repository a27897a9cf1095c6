/* Orders: the entries that commands keep in the data folder rather than in a file. `deny` and `freeze` hold
 * in every profile, and a grant in one. audit/events.h gives and lifts them. */
#pragma once

#include "policy/allowlist.h"
#include "store/store.h"

struct order {
    const struct entry *entry;
    struct str profile; /* empty for all */
    struct str by;      /* these two only from orders_with_origins */
    int64_t given_ms;
};

typedef LIST(struct order) order_list;

/* The order that is given with this entry for a profile. */
static inline struct order order_of(const struct entry *entry, struct str profile)
{
    return (struct order){ entry, .profile = entry_is_grant(entry) ? profile : STR_NONE };
}

static inline bool order_holds_in(const struct order *order, struct str profile)
{
    return order->profile.len == 0 || str_eq(order->profile, profile);
}

/* Adds those of every profile that were not lifted, expired ones too, oldest first. */
MUST_CHECK bool orders_in_force(struct arena *, struct store *, order_list *out, struct err *);
/* The same into an empty list, with who gave each and when, as the log has it. */
MUST_CHECK bool orders_with_origins(struct arena *, struct store *, order_list *out, struct err *);

/* Those in force for a profile. One that cannot be read fails them all. */
MUST_CHECK const struct allowlist *orders_load(struct arena *, struct store *, struct str profile,
                                               struct err *);

/* Moves whenever an order is given or lifted. Cheap, and unlike the counter never lost in a crash. */
MUST_CHECK bool orders_revision(struct store *, int64_t *out, struct err *);
