/* What entries are counted and searched by, from one pass over their text. */
#pragma once

#include "base/scan.h"

#define GIST_RULE_LISTS 3

/* It borrows from the entry. What the entry lacks is empty. */
struct gist {
    bool has_time;
    int64_t time_ms;
    struct str package; /* a purl */
    struct str rule;
    struct str size, rule_lists[GIST_RULE_LISTS]; /* JSON */
};

struct gist gist_of(struct str entry);
/* The purl without its version. */
struct str gist_package_name(const struct gist *);
/* Offers each rule that refused, held or flagged, until `takes` says true. Says whether it did. */
bool gist_offer_rules(const struct gist *, bool (*takes)(void *context, struct str rule), void *context);
