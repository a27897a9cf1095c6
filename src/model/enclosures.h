/* The files that were sent along with a project's file, which it may include in place of files on disk. */
#pragma once

#include "base/map.h"

/* Start with `{ .by_path.arena = arena }`. */
struct enclosures {
    struct map by_path;
};

/* It borrows both. */
MUST_CHECK bool enclosures_add(struct enclosures *, const char *path, const struct str *bytes, struct err *);
/* The bytes of the one with that very path, or else with one that differs only by "." and "NAME/..". */
MUST_CHECK const struct str *enclosures_find(const struct enclosures *, const char *path, struct err *);
