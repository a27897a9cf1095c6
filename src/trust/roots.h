/* Sets of anchors, and the files that hold them: Sigstore's trusted roots, npm's keys as its endpoint or
 * Sigstore's TUF repository lists them, and our own file, which is the first and the last in one object. */
#pragma once

#include "trust/anchor.h"

#define ROOTS_FILE_MAX (4 * MIB)
#define ROOTS_OF_A_KIND_MAX 256
#define ROOTS_CHAIN_MAX 8

struct roots {
    LIST(struct trust_anchor) anchors;
    bool without_shipped; /* in our own file: nothing else is trusted */
};

/* Takes a file as it was saved, and checks its form alone. Errors start with "PATH:LINE". */
MUST_CHECK bool roots_read(struct arena *, const char *path, struct str bytes, struct roots *out,
                           struct err *);
/* Whether each key and chain can be used. */
MUST_CHECK bool roots_check(const struct roots *, const char *path, struct err *);
/* As our own file. */
MUST_CHECK bool roots_write(struct arena *, const struct roots *, struct str *out, struct err *);

/* An anchor takes the place of those with its kind and id. */
MUST_CHECK bool roots_add(struct arena *, struct roots *, const struct roots *newer, struct err *);
void roots_remove(struct roots *, const struct roots *unwanted);
/* Removes the npm keys, or all else. */
void roots_remove_part(struct roots *, bool npm_keys);
