/* What a profile makes of the code that installing a file would run. */
#pragma once

#include "policy/decide.h"

/* What its inspection found or, before that, what its listing shows. */
route_set facts_routes(const struct facts *);
/* Whether it has such code, or is an archive of which that cannot be known. */
bool facts_may_run_code(const struct facts *);
bool facts_can_be_stripped(const struct facts *);
/* How the profile lists and delivers it. */
struct alteration facts_alteration(const struct facts *, const struct profile *);

/* The worst finding of the script rules in force, or null. */
const struct script_finding *facts_risk(const struct facts *);

/* Whether its code loads more files than are followed. */
bool facts_have_unread_code(const struct facts *);

/* What it runs that its line did not. */
struct gain {
    const struct listed_file *baseline; /* null if it has no code, or no line */
    route_set routes;
    const struct listed_file *first; /* of the releases since, which all have that code; may be its own */
    bool is_open;                    /* an inspection of the baseline could change it */
};
struct gain facts_gain(const struct facts *, const struct profile *);
