/* What a backup holds. Its hashes show damage, not forgery: of a backup's files, only the log is signed. */
#pragma once

#include "audit/note.h"

#define MANIFEST_FILE "manifest.json"
#define BACKUP_DATABASE "sandgate.db"
#define BACKUP_MIRROR "advisories.db"
#define BACKUP_KEY "log.key"
#define CA_KEY_FILE "ca.key"
#define BACKUP_FILES_MAX 1000

/* The folders whose files are kept. */
extern const char *const backup_folders[2];

struct backup_file {
    const char *path; /* within the backup, and within a data folder */
    int64_t size;
    struct sha256 sha256;
};

struct backup_manifest {
    int64_t created_ms;
    struct str checkpoint;
    struct verifier key; /* that signs it */
    LIST(struct backup_file) files;
};

/* Whether a backup may hold that path. None that it may hold leads out of its folder. */
bool backup_may_hold(struct str path);
/* Measures and hashes the file `path` in `dir`. */
MUST_CHECK bool backup_file_read(struct arena *, const char *dir, const char *path, struct backup_file *out,
                                 struct err *);
bool backup_manifest_lists(const struct backup_manifest *, const char *path);

MUST_CHECK bool backup_manifest_write(struct arena *, const char *dir, const struct backup_manifest *,
                                      struct err *);
/* ERR_NOT_FOUND if `dir` is no backup, and ERR_MISMATCH if its manifest is damaged. */
MUST_CHECK bool backup_manifest_read(struct arena *, const char *dir, struct backup_manifest *out,
                                     struct err *);
