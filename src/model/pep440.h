/* Python's versions (PEP 440): [EPOCH!]RELEASE[{a|b|rc}N][.postN][.devN][+LOCAL]. */
#pragma once

#include "base/buf.h"

#define PEP440_TEXT_MAX KIB

enum pep440_phase {
    PEP440_ALPHA,
    PEP440_BETA,
    PEP440_CANDIDATE,
    PEP440_FINAL,
};

/* Numbers stay digits, borrowed from the parsed text, so none is too large. A part that is absent is empty;
 * one that is there without a number, as in "1.0.dev", is "0". */
struct pep440 {
    struct str epoch;
    struct str release; /* "1.02.3" */
    enum pep440_phase phase;
    struct str pre, post, dev;
    struct str local; /* as written, without the "+" */
};

/* Takes every spelling that the PEP allows: " v1.0-ALPHA_1 " is 1.0a1. */
MUST_CHECK bool pep440_parse(struct str, struct pep440 *out);
/* Also takes "1.0_1" for 1.0-1, as old tools wrote it in the names of wheels. */
MUST_CHECK bool pep440_parse_escaped(struct str, struct pep440 *out);

/* -1, 0 or 1. */
int pep440_compare(const struct pep440 *a, const struct pep440 *b);
/* Development releases count. */
bool pep440_is_prerelease(const struct pep440 *);
/* Whether the epoch is the prefix's and the release, padded with zeros, starts with the prefix's. */
bool pep440_release_starts(const struct pep440 *, const struct pep440 *prefix);

/* The normal form. */
void buf_add_pep440(struct buf *, const struct pep440 *);
