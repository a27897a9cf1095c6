/* The ranked lists of popular names. They do not change once loaded, so threads may share them. */
#pragma once

#include "base/hash.h"
#include "model/dialect.h"

#define POPULAR_FILE_MAX (64 * MIB)

struct popular;

/* For each ecosystem, the first there is of RULES_DIR/names/ID.txt, DATA_DIR/names/ID.txt and the shipped
 * list. Either folder may be null. */
MUST_CHECK struct popular *popular_load(const char *rules_dir, const char *data_dir, struct err *);
void popular_free(struct popular *);
DEFINE_AUTO(struct popular *, popular_free);

/* Changes when one of those files does, and reads none. */
struct sha256 popular_fingerprint(const char *rules_dir, const char *data_dir);
bool popular_says_the_same(const struct popular *, const struct popular *other);

/* The text of the list that is built in. */
struct str popular_shipped(const struct dialect *);
/* DIR/names/ID.txt */
MUST_CHECK const char *popular_path(struct arena *, const char *dir, const struct dialect *, struct err *);
const struct name_set *popular_names(const struct popular *, const struct dialect *);

/* 1 for the most popular; 0 for a name that is not listed. It takes constant time. */
size_t popular_rank(const struct popular *, const struct dialect *, struct str name);
/* Whether the name is in an npm scope that has a popular package. Likewise. */
bool popular_owns_scope(const struct popular *, const struct dialect *, struct str name);
