/* The log's private key, kept in a file as "PRIVATE+KEY+NAME+ID+KEY". */
#pragma once

#include "audit/note.h"

struct signer; /* safe to share between threads */

/* Without the file it is ERR_NOT_FOUND, unless `create` asks for a new key; processes that race to create
 * one all end up with the same. A file that is no key, that others may read or write, or that its group may
 * write is ERR_INVALID. Errors never hold any of the key. */
MUST_CHECK struct signer *signer_open(const char *path, bool create, struct err *);
/* A new key, in memory only. */
MUST_CHECK struct signer *signer_generate(const char *name, struct err *);
void signer_free(struct signer *);
DEFINE_AUTO(struct signer *, signer_free);

/* Replaces `path`. It gets the owner and mode of the file `model` or, if that is null, mode 0600. */
MUST_CHECK bool signer_save(const struct signer *, const char *path, const char *model, struct err *);

const struct verifier *signer_verifier(const struct signer *);
MUST_CHECK bool signer_sign(const struct signer *, struct str text, uint8_t signature[NOTE_SIGNATURE_SIZE],
                            struct err *);
