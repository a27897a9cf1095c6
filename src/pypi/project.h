/* A project's index, for this folder alone. */
#pragma once

#include "model/dist_file.h"
#include "model/ecosystem.h"

/* A listed_file's detail. */
struct pypi_file {
    struct pep440 version;
    bool is_wheel;
    struct str requires_python;
    bool yanked;
    struct str yank_reason;
};

static inline const struct pypi_file *pypi_file_of(const struct listed_file *file)
{
    return file->detail;
}

static inline int pypi_compare(const struct listed_file *a, const struct listed_file *b)
{
    return pep440_compare(&pypi_file_of(a)->version, &pypi_file_of(b)->version);
}

/* A file as either kind of page describes it. */
struct pypi_link {
    struct str file_name, url;
    bool promises_hash;
    struct digest digest;
    int64_t size;
    struct str upload_time, requires_python, provenance;
    bool yanked;
    struct str yank_reason;
    bool has_sidecar;
    struct digest sidecar_digest;
};

/* Counts it as skipped unless it is a wheel or an sdist of this project. */
MUST_CHECK bool project_add_link(struct arena *, struct listing *, const struct pypi_link *, struct err *);
/* Takes "sha256" and its hex as the digest if that is stronger than what is there. False for a known
 * algorithm whose value cannot be read. */
bool project_offer_digest(struct digest *best, struct str algorithm, struct str hex);
MUST_CHECK bool project_check_api_version(struct str version, struct err *);

/* An sdist that came of age minutes before its wheels would be built, and so run, by every client. This
 * makes it wait for the wheels that were uploaded soon after it. */
MUST_CHECK bool project_align_sdists(struct arena *, struct listing *, struct err *);

MUST_CHECK bool project_read_json(struct arena *, struct str body, struct listing *, struct err *);
MUST_CHECK bool project_read_html(struct arena *, const struct page *, struct listing *, struct err *);
/* Dates and sizes from the legacy JSON API. */
MUST_CHECK bool project_read_legacy(struct arena *, struct str body, struct listing *, struct err *);
