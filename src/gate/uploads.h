/* Sends cached files to the bucket, a few at a time and off every request's way. While the bucket fails they
 * wait. One that is given up is no loss: whichever gate next takes it from the upstream sends it. */
#pragma once

#include "gate/gate.h"
#include "store/cache.h"
#include "upstream/bucket.h"

struct uploads;

MUST_CHECK struct uploads *uploads_start(const struct gate_config *, struct cache *, struct err *);
/* Waits until all are done, the bucket fails or monotonic_ms() reaches the deadline, and gives up the rest
 * and all later ones. Like the next, it accepts null. */
void uploads_finish(struct uploads *, int64_t deadline_ms);
void uploads_free(struct uploads *);

/* Both are null for a gate without `blobs`. */
struct bucket *gate_bucket(struct gate *); /* as it is read */
struct uploads *gate_uploads(struct gate *);

struct parcel {
    struct blob blob;
    int fd; /* borrowed, and known to have those bytes; or -1, and they are looked for in the cache */
    bool has_label;
    struct sha256 label;
};

/* Replaces whatever the bucket has of it, some time later. Does nothing for null. */
void uploads_offer(struct uploads *, const struct parcel *);
/* Sends what the bucket lacks of it, and waits. Does nothing for null. */
MUST_CHECK bool uploads_ensure(struct uploads *, const struct parcel *, struct err *);

struct upload_report {
    struct cache_tally sent, present, skipped; /* the last are too large, damaged, or evicted meanwhile */
};

/* The same for every package file in the cache. It stops at the bucket's first failure. */
MUST_CHECK bool uploads_ensure_all(struct uploads *, struct arena *, struct progress,
                                   struct upload_report *out, struct err *);

struct upload_figures {
    struct bucket_figures bucket;
    int64_t waiting, given_up;
};
struct upload_figures uploads_figures(struct uploads *);
