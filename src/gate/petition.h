/* A sandbox's request for a review. The gate judges the package itself, and takes only the note on trust. */
#pragma once

#include "audit/review_filing.h"
#include "gate/gate.h"
#include "model/spec.h"

#define PETITION_NOTE_MAX 2000 /* bytes, as JSON */

/* With neither set, nothing keeps the package from the sandbox. */
struct petition_answer {
    const struct concern *concern; /* what was filed */
    struct review_receipt receipt;
    struct refusal refusal; /* one that no reviewer could lift */
};

/* ERR_TAKEN once the sandbox has made all the requests that it may. */
MUST_CHECK bool gate_petition(struct gate *, struct arena *, const struct caller *, struct str package,
                              struct str note, struct petition_answer *out, struct err *);
