/* Who received what, read from the index of first deliveries. A copy that was bundled inside a delivered file
 * counts as received. */
#pragma once

#include "audit/ancestry.h"
#include "audit/arrivals.h"
#include "audit/release_key.h"
#include "store/sandbox_rows.h"
#include "store/store.h"

/* `AUTO(recall_end) struct recall recall = { 0 };` It holds one snapshot of the log. */
struct recall {
    struct loan loan;
    int64_t log_size;
    int64_t unsearched_files; /* delivered without an inspection, so what they bundle is unknown */
    struct ancestry ancestry;
};

/* Brings the index up to date first, so that no answer is partial. */
MUST_CHECK bool recall_begin(struct recall *, struct store *, struct arena *,
                             const struct catch_up_observer *, struct err *);
void recall_end_p(struct recall *);

/* Walks the names that anybody received: start from `{ 0 }`. Each step gives one release of the next name,
 * and an empty key after the last. */
MUST_CHECK bool recall_next_name(struct recall *, struct arena *, struct indexed_release *, struct err *);

typedef LIST(struct indexed_release) indexed_release_list;

/* Adds the releases of a normalised name that anybody received. */
MUST_CHECK bool recall_releases(struct recall *, struct arena *, const struct dialect *, struct str name,
                                indexed_release_list *out, struct err *);

/* The first time that one sandbox got one file. The index gives the first three members, which are valid
 * during the visit. The others cost a look-up or more, so they are read only on demand. */
struct reception {
    struct str package;    /* the purl of what was delivered: for a bundled copy, its bundler */
    struct str bundled_at; /* the copy's path in that file; empty if it was delivered itself */
    int64_t index;

    struct sandbox sandbox; /* only its id until recall_read_sandbox */

    int64_t time_ms; /* these three after recall_read_entry */
    struct str file, sha256;

    str_list parents; /* purls; until recall_trace, only a copy's bundler */
    str_list path;    /* from a root down to one of the parents; empty without any */
};

typedef bool reception_visitor(void *context, struct arena *, struct reception *, struct err *);

/* Those of the release itself by sandbox, then those of its copies, each with an arena of its own. */
MUST_CHECK bool recall_visit(struct recall *, const struct indexed_release *, reception_visitor *,
                             void *context, struct err *);

MUST_CHECK bool recall_read_sandbox(struct recall *, struct arena *, struct reception *, struct err *);
MUST_CHECK bool recall_read_entry(struct recall *, struct arena *, struct reception *, struct err *);
MUST_CHECK bool recall_trace(struct recall *, struct arena *, struct reception *, struct err *);
