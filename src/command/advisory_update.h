/* Brings records into the mirror, and logs that it did. A failure leaves the mirror as it was. */
#pragma once

#include "advisory/import.h"
#include "command/folder.h"
#include "upstream/fetch.h"

#define PROBLEMS_SHOWN_MAX 20 /* unusable records that are named, in one import */

struct advisory_update {
    struct folder *folder; /* with its log open */
    struct fetcher *fetcher;
    struct import_observer observer;
    void (*announce_download)(struct str url); /* optional */

    /* The outcome. */
    struct str source; /* without credentials */
    struct import_counts counts;
};

MUST_CHECK struct fetcher *advisory_fetcher_new(const struct settings *, struct err *);

/* From a ZIP, a folder or one record's file, or the URL of a ZIP or a record. */
MUST_CHECK bool advisory_update_import(struct arena *, struct advisory_update *, const char *source,
                                       struct err *);
/* From the export at `advisories_url`. */
MUST_CHECK bool advisory_update_refresh(struct arena *, struct advisory_update *, struct err *);

/* "read 41 records: 37 added, 4 withdrawn" */
void buf_add_import_counts(struct buf *, const struct import_counts *);
void emit_import_counts(struct buf *, const struct import_counts *);
