/* What a verdict means for the review queue. */
#pragma once

#include "audit/review_filing.h"
#include "policy/decide.h"

struct occasion {
    enum outcome outcome;
    const struct facts *facts;
    const struct profile *profile;
    struct verdict verdict;
    str_list path;    /* that led to it, if one is known */
    struct str asked; /* "ms@^2", if that says more than the facts do */
};

/* It is about the dependency, where only that is to blame. Null if no reviewer could lift the verdict, or if
 * memory runs out: the queue is never worth failing a request for. */
const struct concern *concern_of(struct arena *, const struct occasion *);
/* Why the file would be refused if nothing were only audited. */
struct verdict verdict_if_enforced(const struct facts *, const struct profile *, int64_t now_ms);

/* A case, with its detail read back. */
struct matter {
    const struct ecosystem *ecosystem;
    struct str name, version, profile;
    enum rule rule;
    rule_set rules;
    struct str file, asked, cause; /* the first two may be empty */
    struct str scripts;            /* in hex, or empty */
    str_list path;
    bool covers_pinned, pins_original;
};

/* It borrows from both. */
MUST_CHECK bool matter_read(struct arena *, const struct review_item *, const struct review_case *,
                            struct matter *out, struct err *);
