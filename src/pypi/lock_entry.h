/* One package of a Python lockfile. Installers fetch the URLs that an entry lists, whatever name and
 * version it claims, so the claim counts only if every file bears it out. */
#pragma once

#include "pypi/intake.h"

struct lock_entry {
    struct str name;    /* normalised */
    struct str version; /* empty if the entry has none, until a file tells it */
    struct str stray;   /* the first file that is not of this release */
    int line;
};

typedef bool lock_entry_reader(struct intake *, const struct toml *package, struct lock_entry *);

/* Holds the format's version at `path` to the major versions from 1 to `newest`. */
MUST_CHECK bool lock_check_version(struct intake *, const struct toml *root, const char *path, int newest);
/* Starts an entry for each table of the list at `path`, and has `read` add it. */
MUST_CHECK bool lock_read_entries(struct intake *, const struct toml *root, const char *path,
                                  lock_entry_reader *read);

/* The "sdist" and "wheels" of uv.lock and pylock.toml. */
MUST_CHECK bool lock_entry_check_files(struct intake *, struct lock_entry *, const struct toml *package);

/* As the registry's release, or as FROM_URL if it has a stray file. */
MUST_CHECK bool lock_entry_add(struct intake *, const struct lock_entry *);
/* Leaves out the folder ".", which is the project itself. */
MUST_CHECK bool lock_entry_add_from(struct intake *, const struct lock_entry *, enum need_source,
                                    struct str location);
