/* Brings records into the mirror, and logs that it did. A failure leaves the mirror as it was. */
#pragma once

#include "advisory/import.h"
#include "cli/folder.h"
#include "upstream/fetch.h"

#define PROBLEMS_SHOWN_MAX 20 /* unusable records that are named, in one import */

struct advisory_update {
    struct folder *folder; /* with its log open */
    struct fetcher *fetcher;
    struct import_observer observer;

    /* The outcome. */
    struct str source; /* without credentials */
    struct import_counts counts;
};

/* From a ZIP, a folder or one record's file. */
MUST_CHECK bool advisory_update_from_path(struct arena *, struct advisory_update *, const char *path,
                                          struct err *);
