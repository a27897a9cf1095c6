/* The full verdict on one file, tree and all, and what a refusal of it should go on to say. */
#pragma once

#include "gate/expedition.h"

/* It points into the expedition. */
struct finding {
    struct facts facts;
    struct verdict verdict;
    struct str suggestion; /* the nearest version that is offered, if one was looked for and found */
};

/* `at_ms` is the atlas's time, or one before it. `file` may be null. */
MUST_CHECK bool trial_judge(struct expedition *, struct chart *, const struct listed_file *file,
                            int64_t at_ms, struct finding *out, struct err *);

/* For a refusal as of now: works out when waiting would clear the whole tree too, and looks for a suggestion.
 * It leaves out what it cannot find within seconds. */
void trial_advise(struct expedition *, struct chart *, struct finding *);
