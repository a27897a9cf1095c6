/* How releases, needs and paths are written for people. */
#pragma once

#include "policy/decide.h"

/* Outside text, made printable and cut short if it is long. */
void buf_add_quote(struct buf *, struct str);
/* The same with more room, for a reason that may have outside text in it. */
void buf_add_sentence(struct buf *, struct str);

/* "ms@2.1.3" or "idna==3.10"; the name alone if the version is empty. */
void buf_add_release(struct buf *, const struct package_facts *, struct str version);
MUST_CHECK bool release_purl(struct arena *, const struct package_facts *, struct str version,
                             struct str *out, struct err *);
/* "ms@^2" or "idna>=3" */
void buf_add_need(struct buf *, const struct ecosystem *, const struct need *);
/* "a@2.0.0 > b@1.4.0 > c" */
void buf_add_path(struct buf *, const str_list *path);

/* A URL or a path, without the user, the password and the query, which may be secrets. */
void buf_add_address(struct buf *, struct str);
