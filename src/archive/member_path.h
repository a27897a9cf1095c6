/* From the names that an archive holds to the paths that installers make of them. */
#pragma once

#include "archive/unpack.h"
#include "base/buf.h"

/* For "%.*s": a name that may be long, in an error's text. */
#define NAME_ARG(name) STR_ARG(str_head((name), 200))

/* Adds to an empty buffer of UNPACK_PATH_MAX bytes what `struct member` calls the path. A name that leaves
 * the archive, or that installers would split differently, is ERR_INVALID. */
MUST_CHECK bool member_path(enum packing, enum member_kind, struct str name, struct buf *path, struct err *);

/* Walks on from the path in the buffer. False if that leaves the archive or the buffer. */
MUST_CHECK bool path_walk(struct buf *path, struct str steps);
/* All but the first folder; a path that has none stays as it is. */
struct str path_without_root(struct str);
