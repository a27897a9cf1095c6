/* What differs between npm and PyPI. Shared code goes through this table and never asks which one it has. */
#pragma once

#include "model/listing.h"

#define SIDECAR_MAX (16 * MIB)

/* An upstream's answer. */
struct page {
    struct str url, body;
    bool may_be_cut; /* it ended only because its connection did */
};

/* A listing as one profile sees it at one moment. */
struct view {
    const struct listing *listing;
    const struct str *refusals; /* for each file, why it is refused, or empty. Null: nothing is refused */
    struct str base;            /* the gate's URL, without a final slash */
    struct str selector;        /* a version or tag, for a form that shows one release */
};

static inline struct str view_refusal(const struct view *view, const struct listed_file *file)
{
    return view->refusals ? view->refusals[listing_position(view->listing, file)] : STR_NONE;
}

static inline bool view_allows(const struct view *view, const struct listed_file *file)
{
    return !view_refusal(view, file).len;
}

/* One way to write a view for clients. */
struct form {
    const char *content_type;
    void (*render)(struct buf *, const struct view *);
};

struct ecosystem {
    const char *id;             /* also the purl type */
    const char *version_marker; /* what people type between a name and a version */
    const char *listing_accept;

    /* `upstream` ends in a slash. */
    void (*add_listing_url)(struct buf *, struct str upstream, struct str name);
    /* Fills a listing that has its name. No files means no releases; an unusable page is ERR_INVALID. */
    MUST_CHECK bool (*parse)(struct arena *, const struct page *, struct listing *, struct err *);

    /* Optional: a second place to ask for the dates that a listing lacks. */
    void (*add_dates_url)(struct buf *, struct str upstream, struct str name);
    MUST_CHECK bool (*read_dates)(struct arena *, const struct page *, struct listing *, struct err *);

    /* The file that the view's selector stands for, or that a client takes when it names no version. It is
     * a refused one only if no allowed one will do, and null if the selector stands for nothing. */
    const struct listed_file *(*pick)(const struct view *);
    /* The file that a request names, or null. */
    const struct listed_file *(*find)(const struct listing *, struct str file_name);

    /* `fd` holds the file's verified bytes. */
    MUST_CHECK bool (*declare)(struct arena *, const struct listed_file *, int fd, struct declared *out,
                               struct err *);
    /* Only for files with a sidecar. */
    MUST_CHECK bool (*extract_sidecar)(struct arena *, int fd, struct str *out, struct err *);
};
