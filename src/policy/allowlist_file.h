/* An allowlist's file, open for one edit. Other edits wait until it is closed. */
#pragma once

#include "policy/allowlist.h"
#include "policy/changes.h"

/* `AUTO(allowlist_file_close) struct allowlist_file file = ALLOWLIST_FILE_NONE;` */
struct allowlist_file {
    struct arena *arena;
    int lock;
    const char *path;
    const char *real_path; /* behind any links; null while there is no such file */
    struct str bytes;
    /* Until the file exists, this is the shipped list of its name, which it is about to replace, or empty. */
    const struct allowlist *list;
};

#define ALLOWLIST_FILE_NONE ((struct allowlist_file){ .lock = -1 })

/* A list that does not load cannot be opened. */
MUST_CHECK bool allowlist_file_open(struct arena *, const char *dir, struct str name,
                                    struct allowlist_file *out, struct err *);
/* Replaces the file at once, and only with one that loads. Lines that do not change keep their bytes. */
MUST_CHECK bool allowlist_file_commit(struct allowlist_file *, change_list *, struct err *);
void allowlist_file_close_p(struct allowlist_file *);
