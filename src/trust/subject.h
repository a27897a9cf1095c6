/* A file that a statement is about. */
#pragma once

#include "trust/verify.h"

struct subject {
    struct str name;
    bool is_artifact; /* it shares a hash function with the artifact, and all that they share agree */
};

/* Whether the subject is the artifact, by its bytes and by whatever names are known for it. */
MUST_CHECK bool subject_check_bytes(const struct subject *, struct err *);
MUST_CHECK bool subject_check_npm(struct arena *, const struct subject *, const struct artifact *,
                                  struct err *);
MUST_CHECK bool subject_check_python(struct arena *, const struct subject *, const struct artifact *,
                                     struct err *);
