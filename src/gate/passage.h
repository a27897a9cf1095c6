/* What requests for listings, files and sidecars have in common: finding the facts, and refusing. */
#pragma once

#include "gate/inquiry.h"

/* `AUTO(passage_end) struct passage passage = passage_start(...)` */
struct passage {
    struct gate *gate;
    struct arena *arena;
    const struct ask *ask;
    struct answer *answer;
    int64_t began_us;
    const struct profile *profile;
    struct bearings bearings;
    bool is_tentative; /* the name was read from a path that may be no package's */
    struct package_facts package;
    struct loaded loaded; /* stays empty for a name that is refused as such */
    struct job *inquiry;
    struct finding finding;
};

struct passage passage_start(struct gate *, struct arena *, const struct ask *, struct answer *);
void passage_end_p(struct passage *);

/* Each step leaves its verdict in `finding`. The first judges the name alone. */
MUST_CHECK bool passage_locate(struct passage *, struct err *);
/* Loads the package and finds the file, if it is listed: for a whole listing, any of its files. */
MUST_CHECK bool passage_load(struct passage *, struct err *);
/* Judges that file with its tree. */
MUST_CHECK bool passage_judge(struct passage *, struct err *);
/* All three steps, as far as nothing refuses it. */
MUST_CHECK bool passage_find_file(struct passage *, struct err *);
/* After more has been learned about the file. */
MUST_CHECK bool passage_judge_again(struct passage *, struct err *);
/* After a change to the finding's facts. */
void passage_decide(struct passage *);

/* Logs the finding's refusal, and makes it the answer. */
MUST_CHECK bool passage_refuse(struct passage *, struct err *);
/* After a failure. A mismatch is a new fact, on which the policy rules; anything else stays a fault. */
MUST_CHECK bool passage_refuse_if_mismatch(struct passage *, struct err *);

static inline bool passage_is_refused(const struct passage *passage)
{
    return passage->finding.verdict.refused;
}
