/* C2SP checkpoints: a signed note that states the log's origin, size and root. The origin is the name of the
 * key that signs it. */
#pragma once

#include "audit/signer.h"
#include "base/hash.h"

/* Room for any checkpoint that we sign. One that others have cosigned may be up to NOTE_MAX. */
#define CHECKPOINT_MAX 512

/* Adds the signed note to `note`, and fails if it does not fit. */
MUST_CHECK bool checkpoint_sign(const struct signer *, const struct checkpoint *, struct buf *note,
                                struct err *);

/* ERR_MISMATCH: a signature is bad, or none is by a given key that has the origin's name. ERR_INVALID: the
 * text is no checkpoint. The bytes must be exact, so pass a file that a person saved through text_from_file.
 */
MUST_CHECK bool checkpoint_open(struct str note, const struct verifier keys[], size_t count,
                                struct checkpoint *out, struct err *);
