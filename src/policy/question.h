/* What must still be looked into before a verdict on a file is final. The gate finds the answers. */
#pragma once

#include "policy/decide.h"

struct question {
    enum question_kind {
        QUESTION_NONE,
        QUESTION_CONTENTS,
        QUESTION_PROVENANCE,
        QUESTION_COPY, /* the hash of the file once it is stripped */
    } kind;
    const struct listed_file *file; /* the one that is judged, or an earlier one that it is compared with */
};

/* There are none about a file that is refused whatever the answers would be. */
struct question question_about_code(const struct facts *, const struct profile *, const struct verdict *,
                                    int64_t now_ms);
/* Those, and the ones about its provenance. */
struct question question_about_file(const struct facts *, const struct profile *, const struct verdict *,
                                    int64_t now_ms);
