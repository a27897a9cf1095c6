/* One package as its upstream lists it. Texts may point into the upstream's bytes, which must outlive it. */
#pragma once

#include "base/map.h"
#include "model/facts.h"

#define LISTING_FILES_MAX 200000

typedef LIST(const struct listed_file *) file_list;

struct listing {
    struct str name;
    struct str link_base; /* the URL that its links are relative to */
    LIST(struct listed_file) files;
    struct map by_name;
    size_t skipped; /* entries that could not be used */
    void *detail;   /* the ecosystem's own */
};

MUST_CHECK bool listing_add(struct arena *, struct listing *, const struct listed_file *, struct err *);
/* Call once all files are added. Of several with one name, the last stays. A listing whose entries were all
 * skipped is ERR_INVALID: that we cannot read it does not mean that the package is missing. */
MUST_CHECK bool listing_finish(struct arena *, struct listing *, struct err *);

static inline struct listed_file *listing_find(const struct listing *listing, struct str file_name)
{
    return map_get(&listing->by_name, file_name);
}

static inline size_t listing_position(const struct listing *listing, const struct listed_file *file)
{
    return (size_t)(file - listing->files.items);
}

/* "4" of "4.1.0", but "0.30" of "0.30.4". */
struct str file_line(const struct listed_file *);

size_t listing_count_undated(const struct listing *);

/* `order` is negative if its first file goes in front. */
typedef int file_order(const struct listed_file *, const struct listed_file *, const void *context);
void files_sort(file_list *, file_order *, const void *context);
