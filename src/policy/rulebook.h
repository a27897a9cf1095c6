/* The profiles, allowlists, script rules and popular names as the files had them at one moment. Shared
 * between threads. */
#pragma once

#include "base/thread.h"
#include "policy/popular.h"
#include "policy/profile.h"
#include "policy/script_rules.h"

struct rulebook_source {
    const char *rules_dir, *allowlists_dir; /* either may be null */
    struct str default_profile;
    const char *data_dir; /* where `names update` puts its lists; may be null */
};

struct rulebook {
    refcount owners;
    struct arena *arena;
    profile_list profiles;
    const struct popular *popular;
    struct script_rules *script_rules;
    struct sha256 fingerprint; /* of the files, taken before they were read */
    struct rulebook *lender;   /* of all but the profiles, or null */
};

/* Fails as the loading of any part does, or if the default profile is missing. */
MUST_CHECK struct rulebook *rulebook_load(const struct rulebook_source *, struct err *);
/* The same rules, with the candidate as their only profile. */
MUST_CHECK struct rulebook *rulebook_of_candidate(struct rulebook *, const struct candidate *,
                                                  const char *allowlists_dir, struct err *);
struct rulebook *rulebook_hold(struct rulebook *);
void rulebook_release(struct rulebook *);
DEFINE_AUTO(struct rulebook *, rulebook_release);

struct sha256 rulebook_fingerprint(const struct rulebook_source *);
bool rulebook_says_the_same(const struct rulebook *, const struct rulebook *other);
