/* What every form says of a file. No client falls back after a 403, and none shows the reason for a refused
 * page, so a refused file stays listed: yanked, with the reason, so that only an exact pin takes it. */
#pragma once

#include "pypi/project.h"

/* Of its bytes. */
struct offer {
    struct digest digest;
    int64_t size;
    bool is_attested;
};
struct offer offer_of(const struct view *, const struct listed_file *);

/* With nothing good to fall back to, a yank would leave clients with no reason to show, or with a release
 * candidate. Unyanked, they ask for the file and are told why not. */
bool offer_has_fallback(const struct view *);
bool offer_is_shown(const struct view *, const struct listed_file *, bool fallback);

struct yank {
    bool yanked;
    struct str reason;
};
struct yank offer_yank(const struct view *, const struct listed_file *, bool fallback);

/* It needs escaping neither in JSON nor in a quoted attribute. */
void offer_add_url(struct buf *, const struct view *, const struct listed_file *, enum file_part);
void offer_emit_url(struct buf *, const char *name, const struct view *, const struct listed_file *,
                    enum file_part);
void offer_emit_hashes(struct buf *, const char *name, const struct digest *);
