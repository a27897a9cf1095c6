/* One line of an allowlist: VERB ECOSYSTEM NAME [RANGE] [KEY=VALUE]... */
#pragma once

#include "base/clock.h"
#include "base/hash.h"
#include "model/dialect.h"
#include "model/rule.h"

#define ENTRY_LINE_MAX (8 * KIB)

#define RULES_UNWAIVABLE                                                                                   \
    (RULE_BIT(RULE_SANDBOX) | RULE_BIT(RULE_READ_ONLY) | RULE_BIT(RULE_QUOTA) | RULE_BIT(RULE_DENY_LIST) | \
     RULE_BIT(RULE_NOT_FOUND) | RULE_BIT(RULE_INTEGRITY))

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
    str_list extras;              /* `allow pypi requests[socks]` */
    struct str range_text;        /* in the ecosystem's own syntax; empty for every version */
    const struct range *range;    /* null for every version */
    int64_t expires_ms;           /* the first moment at which it no longer holds, or TIME_NEVER */
    rule_set rules;               /* that a waiver lifts */
    bool covers_pinned;           /* tree=pinned */
    const struct sha256 *scripts; /* the only install-time code that a waiver is for; null for any */
    struct str source, workflow;  /* where an allowed package must have been built; empty for anywhere */
    int64_t since_ms;             /* of a freeze */
    struct str by, reason;
    struct str comment; /* at the end of its line, from the "#" on */

    struct str list; /* the name of its allowlist; empty for an order */
    int64_t line;    /* there; for an order, its index in the log */
};

typedef LIST(const struct entry *) entry_list;

static inline bool entry_is_grant(const struct entry *entry)
{
    return entry->verb == VERB_ALLOW || entry->verb == VERB_WAIVE;
}

static inline bool entry_covers(const struct entry *entry, struct str version)
{
    return !entry->range || entry->dialect->contains(entry->range, version);
}

/* The version that its range consists of; empty for any other range. */
struct str entry_only_version(const struct entry *);

/* Whether every version in the range of `inner` is plainly in that of `outer`. Two ranges that differ are not
 * compared, unless the inner one is a single version. */
bool entry_includes(const struct entry *outer, const struct entry *inner);

const char *verb_word(enum verb); /* "allow" */

/* These take a word in any case. ERR_INVALID names the nearest one. */
MUST_CHECK bool verb_parse(struct str word, enum verb *out, struct err *);
MUST_CHECK bool rule_parse(struct str id, enum rule *out, struct err *);
/* An inclusive UTC date, as the first moment after it. */
MUST_CHECK bool until_parse(struct str date, int64_t *expires_ms, struct err *);
struct time_text until_text(int64_t expires_ms);

/* `out` is null for a line that is blank or only a comment. The entry may borrow from the line, and its place
 * is left for the caller to fill in. */
MUST_CHECK bool entry_parse(struct arena *, struct str line, struct entry **out, struct err *);

/* The line in its usual spelling, which reads back as the same entry. */
void buf_add_entry(struct buf *, const struct entry *);
/* That line up to where it says for how long, by whom and why. Entries that agree in this are duplicates. */
void buf_add_entry_subject(struct buf *, const struct entry *);
/* "web.txt:12", or "order 40" */
void buf_add_entry_place(struct buf *, const struct entry *);
