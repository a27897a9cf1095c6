/* Trusted keys, each with the sizes of the log that it may sign. A hand-over passes trust on to the next key,
 * and ends the term of the last.
 *
 *     struct keyring ring = { .arena = arena };
 *     keyring_trust(&ring, keys, count, err);     the keys that the user gave
 *     keyring_follow_entry(&ring, entry, err);    each `key` entry, oldest first, from any source
 *     keyring_open(&ring, note, &checkpoint, err);
 */
#pragma once

#include "audit/handover.h"
#include "store/db.h"

#define HANDOVERS_MAX 4096
#define TERM_OPEN UINT64_MAX

struct key_term {
    struct verifier key;
    uint64_t first_size, last_size; /* of the checkpoints that it may sign; TERM_OPEN until it is retired */
    struct verifier successor;      /* once it is retired */
};

struct keyring {
    struct arena *arena;
    LIST(struct key_term) terms;
    size_t handover_count;
};

MUST_CHECK bool keyring_trust(struct keyring *, const struct verifier keys[], size_t count, struct err *);

/* Holds trusted keys to terms that the user stated. A retired one's `successor` may be all zeros. */
void keyring_limit(struct keyring *, const struct key_term terms[], size_t count);

/* A hand-over from a key that is not trusted adds no key, and one that was followed before changes nothing.
 * ERR_MISMATCH if a key hands over a second time, or outside its term, or to a key that was retired. */
MUST_CHECK bool keyring_follow(struct keyring *, const struct handover *, struct err *);
MUST_CHECK bool keyring_follow_entry(struct keyring *, struct str entry, struct err *);

/* Trusts the key that handed over to a trusted one, for its term; newest hand-over first. A retired key may
 * be in other hands, so this is only for checkpoints that are then held to a tree that a later key signs. */
MUST_CHECK bool keyring_follow_back(struct keyring *, const struct handover *, struct err *);

/* checkpoint_open, by the keys whose term covers the checkpoint's size. */
MUST_CHECK bool keyring_open(const struct keyring *, struct str note, struct checkpoint *out, struct err *);

/* The key by which keyring_open accepts the note. */
struct verifier keyring_signer(const struct keyring *, struct str note);

/* Null for a key that is not trusted. */
const struct key_term *keyring_find(const struct keyring *, const struct verifier *);
/* Where the hand-overs from a trusted key end. */
const struct verifier *keyring_newest(const struct keyring *, const struct verifier *);

/* A stored log's `key` entries, oldest first: as texts to pass on, and opened. */
MUST_CHECK bool log_key_entries(struct db *, struct arena *, str_list *out, struct err *);
typedef LIST(struct handover) handover_list;
MUST_CHECK bool log_handovers(struct db *, struct arena *, handover_list *out, struct err *);

MUST_CHECK bool keyring_follow_all(struct keyring *, const handover_list *, struct err *);
MUST_CHECK bool keyring_follow_all_back(struct keyring *, const handover_list *, struct err *);
/* All the keys that a stored log has had, starting from any one of them. */
MUST_CHECK bool keyring_of_log(struct keyring *, struct db *, const struct verifier *, struct err *);
