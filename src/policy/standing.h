/* What a policy has to say about one name, before anything is known about the package. */
#pragma once

#include "policy/horizon.h"
#include "policy/popular.h"
#include "policy/profile.h"

/* All that holds for a sandbox. */
struct policy {
    const struct profile *profile;
    const struct allowlist *orders;
    const struct popular *popular;
    struct horizon horizon;
};

/* Adds the entries with this verb that name exactly one package of the dialect, expired ones too. */
MUST_CHECK bool policy_exact_entries(struct arena *, const struct policy *, const struct dialect *, enum verb,
                                     entry_list *out, struct err *);

/* A release that a `tree=pinned` waiver of another package reaches. */
struct pinned_release {
    struct str version;
    const struct entry *waiver;
};
typedef LIST(struct pinned_release) pinned_list;

struct standing {
    entry_list entries;  /* in force, and fitting the name */
    bool is_known;       /* it is popular, or allowed by its exact name */
    bool in_known_scope; /* so is another in its npm scope */
    int64_t changes_ms;  /* when the first of all this expires */

    /* From the horizon. */
    int64_t as_of_ms;
    bool is_in_replay;             /* the sandbox is, whether or not this name is */
    const replayed_list *replayed; /* or null */

    /* These take a walk to know; see closure.h. */
    bool in_closure;
    pinned_list pinned;
};

MUST_CHECK bool standing_find(struct arena *, const struct policy *, const struct dialect *, struct str name,
                              int64_t now_ms, struct standing *out, struct err *);

/* Whether a verdict could turn on `in_closure`. */
bool standing_rests_on_closure(const struct standing *, const struct profile *);

/* To these, an empty version means the name as a whole: it is admitted or waived if any version is, and
 * denied only if all are. */
bool standing_admits(const struct standing *, const struct profile *, struct str version);
/* `code` is the digest of the install-time code. While it is null, a waiver that is tied to one counts. */
rule_set standing_waives(const struct standing *, struct str version, const struct sha256 *code);
/* The entry that holds longest, or null. */
const struct entry *standing_denial(const struct standing *, struct str version);
const struct entry *standing_freeze(const struct standing *, struct date published);
