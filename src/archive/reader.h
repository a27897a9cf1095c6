/* What the tasks that use libarchive share. All of it runs in the confined child. */
#pragma once

#include "archive/child.h"
#include "base/buf.h"

#include <archive.h>
#include <archive_entry.h>

#define READER_ENTRIES_MAX 1000000
#define READER_CHUNK (8 * KIB) /* small, because every entry of a ZIP costs one read for its header */

struct reader {
    struct archive *archive;
    const char *noun; /* for errors: "ZIP archive" */
    const struct child_input *input;
    int entry_count;
    int64_t position; /* our own, since the descriptor's is shared with the parent */
    int read_errno;
    char chunk[READER_CHUNK];
};

/* A task's `prepare`. */
MUST_CHECK bool reader_prepare(struct err *);

/* Does a task: `use` chooses formats, calls reader_open and adds to the answer. */
typedef bool reader_user(struct reader *, struct buf *answer, struct err *);
MUST_CHECK bool reader_run(struct arena *, const struct child_input *, const char *noun, reader_user *use,
                           struct str *answer, struct err *);

MUST_CHECK bool reader_open(struct reader *, struct err *);

/* The next entry, or null at the end. An odd name or headers that disagree leave it `suspect`, which spoils
 * only that entry. */
MUST_CHECK bool reader_next(struct reader *, struct archive_entry **out, bool *suspect, struct err *);
/* Adds the bytes of the current entry, which must be a regular file. */
MUST_CHECK bool reader_add_content(struct reader *, struct archive_entry *, struct buf *, struct err *);
/* Gives libarchive's last complaint, and returns false. */
bool reader_fail(const struct reader *, struct err *);

/* In the glob, `*` does not cross a slash. */
bool path_fits_glob(struct str path, struct str glob);
