/* What differs between npm and PyPI. Shared code goes through this table and never asks which one it has. */
#pragma once

#include "model/dialect.h"
#include "model/examination.h"
#include "model/listing.h"
#include "model/need.h"

#define SIDECAR_MAX (16 * MIB)

/* An upstream's answer. */
struct page {
    struct str url, body;
    bool may_be_cut; /* it ended only because its connection did */
};

/* What stripping changes about a file. */
struct alteration {
    bool drops_code;         /* from its listing */
    bool may_keep_code;      /* in the file, if its digest turns out to be waived */
    bool changes_bytes;      /* or may; then no hash, signature or attestation of the upstream's holds */
    const struct copy *copy; /* null until it has been made */
};

/* What the path of a request for a file stands for. The names are not checked yet. */
struct file_path {
    struct str name, file_name;
    enum file_part {
        PART_FILE,
        PART_SIDECAR,
        PART_ATTESTATIONS,
    } part;
    bool is_guess; /* only the package's listing can confirm it */
};

/* A file's URLs as the upstream has them; empty where a client is to get another. They need no escaping. */
struct listed_urls {
    struct str file, attestations;
};

/* A listing as one profile sees it at one moment. */
struct view {
    const struct listing *listing;
    const struct str *refusals; /* for each file, why it is refused, or empty. Null: nothing is refused */
    const bool *absent; /* for each file, whether it is no business of this profile's at all. May be null */
    const struct alteration *alterations; /* for each file. May be null */
    bool is_past;                         /* it is a replay's, or that of an earlier time */
    bool is_replay;      /* what is allowed was installed before, so a later yank does not count */
    struct str base;     /* the gate's URL, without a final slash */
    struct str selector; /* a version or tag, for a form that shows one release */
    struct str summary;  /* of the file that is picked, if the form shows one and the file is allowed */

    bool is_upstreams;                     /* the base is an upstream's URL, or an alias, instead */
    const struct listed_urls *listed_urls; /* for each file. May be null */
};

static inline struct listed_urls view_listed_urls(const struct view *view, const struct listed_file *file)
{
    return view->listed_urls ? view->listed_urls[listing_position(view->listing, file)]
                             : (struct listed_urls){ 0 };
}

static inline struct str view_refusal(const struct view *view, const struct listed_file *file)
{
    return view->refusals ? view->refusals[listing_position(view->listing, file)] : STR_NONE;
}

static inline bool view_has(const struct view *view, const struct listed_file *file)
{
    return !view->absent || !view->absent[listing_position(view->listing, file)];
}

static inline bool view_allows(const struct view *view, const struct listed_file *file)
{
    return view_has(view, file) && !view_refusal(view, file).len;
}

/* As it would be if nothing were refused but what is absent. */
static inline struct view view_unrefused(const struct view *view)
{
    return (struct view){ .listing = view->listing, .absent = view->absent, .is_past = view->is_past };
}

static inline struct alteration view_alteration(const struct view *view, const struct listed_file *file)
{
    return view->alterations ? view->alterations[listing_position(view->listing, file)]
                             : (struct alteration){ 0 };
}

/* A file's verified bytes, and what its upstream says of them. */
struct specimen {
    struct str name; /* of the package */
    const struct listed_file *file;
    struct str summary; /* the upstream's sidecar, if it has one that says what the file needs */
    int fd;
};

/* What a file's provenance is judged by. */
struct evidence {
    struct str name; /* of the package */
    const struct listed_file *file;
    struct digest digest;    /* of the ecosystem's attested_digest kind */
    struct str attestations; /* the upstream's document; empty if it has none */
};

struct trust;

/* One way to write a view for clients. */
struct form {
    const char *content_type;
    void (*render)(struct buf *, const struct view *);
    bool shows_summary;
};

struct ecosystem {
    const char *id; /* also the purl type */
    const struct dialect *dialect;
    const char *listing_accept;
    const char *usual_root;      /* the path of a public registry on its host */
    int64_t superseded_grace_ms; /* how long lockfiles are taken to keep a release after a higher one came */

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
    /* Whether a decoded path, on any host, looks like that of one of this ecosystem's files. */
    bool (*read_path)(struct arena *, struct str path, struct file_path *out);
    /* What a file's name says its version is, for a package that we will not ask about. May add nothing. */
    void (*add_claimed_version)(struct buf *, struct str name, struct str file_name);
    /* Optional: one file that does not exist, for clients that show why only when a download is refused. */
    MUST_CHECK bool (*list_placeholder)(struct arena *, const char *rule_id, struct listing *, struct err *);

    /* The files in a need's range, in the order in which a client would try them; those of one version stand
     * together. A range that means nothing has none. */
    MUST_CHECK bool (*candidates)(struct arena *, const struct listing *, struct str range, file_list *out,
                                  struct err *);
    /* By version: -1, 0 or 1. */
    int (*compare)(const struct listed_file *, const struct listed_file *);
    /* Optional: how many of the oldest runtimes in use a file is not for, so that clients there pass it over.
     */
    int (*runtimes_left_out)(const struct listed_file *);
    /* Optional: when a release first depended on another package in the scope of `name`, which was first
     * published at `born_ms`. TIME_NEVER if none did, or if the name has evidently been taken over. */
    int64_t (*first_use_of_scope)(const struct listing *, struct str name, int64_t born_ms);

    /* Where listings do not say what a file needs: the part of the file that does, which is also what its
     * sidecar holds. It is empty if the file cannot be read. */
    MUST_CHECK bool (*summarize)(struct arena *, const struct listed_file *, int fd, struct str *out,
                                 struct err *);
    MUST_CHECK bool (*read_needs)(struct arena *, const struct listed_file *, struct str summary,
                                  struct needs *out, struct err *);

    /* Adds what the file says its licence is, as alternatives: SPDX expressions, or free text. May add none.
     */
    MUST_CHECK bool (*read_licenses)(struct arena *, const struct listed_file *, struct str summary,
                                     str_list *out, struct err *);

    /* `fd` holds the file's verified bytes. */
    MUST_CHECK bool (*declare)(struct arena *, const struct listed_file *, int fd, struct declared *out,
                               struct err *);
    /* Only for files with a sidecar. */
    MUST_CHECK bool (*extract_sidecar)(struct arena *, int fd, struct str *out, struct err *);

    /* Both run in the confined child. A copy of over `limit` bytes is ERR_TOO_BIG. */
    MUST_CHECK bool (*inspect)(struct arena *, const struct specimen *, struct script_reader,
                               struct inspection *out, struct err *);
    MUST_CHECK bool (*strip)(int fd, int out_fd, int64_t limit, struct err *);
    /* Optional: all in a file's listing, beside its name, that an inspection's outcome depends on. */
    void (*add_claim)(struct buf *, const struct listed_file *);

    enum digest_kind attested_digest;
    const char *attestations_accept;
    bool links_attestations; /* a file's `attestations` is a link */
    /* Where to ask for them, relative to the listing's links. */
    void (*add_attestations_link)(struct buf *, struct str upstream, struct str name,
                                  const struct listed_file *);
    /* Optional: all in a file's listing, beside its hash and that link, that verifying depends on. */
    void (*add_signatures)(struct buf *, const struct listed_file *);
    MUST_CHECK bool (*verify)(struct arena *, const struct trust *, const struct evidence *,
                              struct provenance *out, struct err *);
};
