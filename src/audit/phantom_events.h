/* What people change in the memory of missing names. Each call logs and stores all of it, or none. */
#pragma once

#include "audit/audit.h"
#include "model/miss.h"

struct phantom_change {
    miss_list misses;      /* no name twice */
    struct str by, reason; /* either may be empty */
    size_t changed;        /* the result */
};

/* Logs only the misses that are news, and nothing if there are none. */
MUST_CHECK bool audit_import_phantoms(struct audit *, struct arena *, struct phantom_change *, struct err *);
/* ERR_NOT_FOUND if one of the names is not remembered. */
MUST_CHECK bool audit_forget_phantoms(struct audit *, struct phantom_change *, struct err *);
