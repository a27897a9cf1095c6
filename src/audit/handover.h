/* The note by which one key of a log hands over to the next. Both sign it:
 *
 *     sandgate key hand-over v1
 *     OLD VERIFIER KEY
 *     NEW VERIFIER KEY
 *     SIZE
 *     ROOT
 *
 * SIZE and ROOT are those of the last tree that the old key may sign. The `key` entry that carries the note
 * comes next, so its index is SIZE. The second line is no number, so the note never passes for a checkpoint.
 */
#pragma once

#include "audit/checkpoint.h"

#define HANDOVER_KIND "key"
#define HANDOVER_MAX (2 * KIB)

struct handover {
    struct verifier old_key, new_key;
    struct checkpoint last;
};

/* Adds the members of the `key` entry. */
MUST_CHECK bool handover_emit(struct buf *fields, const struct signer *old_signer,
                              const struct signer *new_signer, const struct checkpoint *last, struct err *);

/* Checks that both of the keys that the note names have signed it, which says nothing of whether either is to
 * be trusted; see keyring.h. Any fault is ERR_MISMATCH. */
MUST_CHECK bool handover_open(struct str note, struct handover *out, struct err *);
/* The same for the note in a `key` entry, whose other members must agree with it. */
MUST_CHECK bool handover_open_entry(struct str entry, struct handover *out, struct err *);
