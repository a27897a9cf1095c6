/* One line of an allowlist: VERB ECOSYSTEM NAME [RANGE] [KEY=VALUE]... */
#pragma once

#include "model/dialect.h"
#include "model/rule.h"

enum verb {
    VERB_ALLOW,
    VERB_WAIVE,
    VERB_DENY,
    VERB_FREEZE, /* only among the orders in the data folder */
};

struct entry {
    enum verb verb;
    const struct dialect *dialect;
    struct str name; /* normalised; with a `*`, a glob */
    bool is_glob;
    str_list extras;           /* `allow pypi requests[socks]` */
    struct str range_text;     /* in the ecosystem's own syntax; empty for every version */
    const struct range *range; /* null for every version */
    int64_t expires_ms;        /* the first moment at which it no longer holds, or TIME_NEVER */
    rule_set rules;            /* that a waiver lifts */
    bool covers_pinned;        /* tree=pinned */
    int64_t since_ms;          /* of a freeze */
    struct str by, reason;

    struct str list; /* the name of its allowlist; empty for an order */
    int64_t line;    /* there; for an order, its index in the log */
};

typedef LIST(const struct entry *) entry_list;

static inline bool entry_covers(const struct entry *entry, struct str version)
{
    return !entry->range || entry->dialect->contains(entry->range, version);
}

/* The line in its usual spelling, which reads back as the same entry. */
void buf_add_entry(struct buf *, const struct entry *);
