/* Changes the mirror, all at once or not at all. Readers see it as it was until the commit. */
#pragma once

#include "advisory/mirror.h"

struct import_counts {
    int64_t read;                      /* the sum of the others */
    int64_t added, updated, withdrawn; /* these change the mirror */
    int64_t unchanged;                 /* the mirror has this revision, or a later one */
    int64_t skipped;                   /* about no package of npm or PyPI */
    int64_t unusable;
};

struct import_observer {
    /* Hears of each record, and of each moment spent waiting for another import; false ends the import. */
    MUST_CHECK bool (*proceed)(void *context, const struct import_counts *, struct err *);
    void (*complain)(void *context, const struct import_counts *, const char *problem);
    void *context;
};

struct import;

/* Waits until no other import runs on the data folder. */
MUST_CHECK struct import *import_begin(struct store *, const struct import_observer *, struct err *);
/* Undoes what was not committed. */
void import_free(struct import *);
DEFINE_AUTO(struct import *, import_free);

/* One record; `path` is for complaints. One that is unusable is counted, and is no failure. */
MUST_CHECK bool import_record(struct import *, struct str path, struct str bytes, struct err *);
/* Counts a record that could not be had. */
MUST_CHECK bool import_pass_over(struct import *, const char *problem, struct err *);

/* Says that an ecosystem is up to date, though none of its records was read. */
void import_vouch_for(struct import *, const struct dialect *);

const struct import_counts *import_counts(const struct import *);
bool import_has_changes(const struct import *);
/* Writes it all out, so that little is left that could fail the commit. */
MUST_CHECK bool import_prepare(struct import *, int64_t now_ms, struct err *);
/* After import_prepare. */
MUST_CHECK bool import_commit(struct import *, struct err *);
