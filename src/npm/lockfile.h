/* What the lockfiles of all clients have in common: entries that pin a package, and references to them. */
#pragma once

#include "npm/reading.h"

struct lock_entry {
    size_t line;
    struct str name;    /* the real one, behind any alias */
    struct str version; /* or the place that it comes from */
    struct str url;     /* empty if the client works it out from its registry */
    bool optional;
};

/* A dependency of one entry, which should have an entry itself. */
struct lock_reference {
    size_t line;
    struct str key; /* of that entry */
    struct str name, spec;
    bool optional;
};

/* Starts as `{ .reading = reading }`. */
struct lockfile {
    struct reading *reading;
    struct map keys;
    struct str last_key;
    LIST(struct lock_reference) references;
    struct map hosts;
    str_list host_order;
};

/* A registry release if the version is one and the URL, if any, is its tarball. Else the place instead. */
MUST_CHECK bool lockfile_add(struct lockfile *, const struct lock_entry *, struct err *);
/* The entry as a FROM_URL or FROM_FOLDER need for its version, whatever that looks like. */
MUST_CHECK bool lockfile_add_place(struct lockfile *, const struct lock_entry *, enum need_source,
                                   struct err *);

/* Both borrow the texts until lockfile_finish. */
MUST_CHECK bool lockfile_define(struct lockfile *, struct str key, struct err *);
MUST_CHECK bool lockfile_refer(struct lockfile *, struct lock_reference, struct err *);

/* For formats that are sorted and have no closing mark: fails if an entry is missing after the last one. */
MUST_CHECK bool lockfile_check_end(const struct lockfile *, struct err *);
/* A reference without an entry is one that the client would resolve anew, so it is added as it is written. */
MUST_CHECK bool lockfile_finish(struct lockfile *, struct err *);

bool lockfile_fail_version(const struct lockfile *, size_t line, struct str version, const char *known,
                           struct err *);

/* Takes lines off until one is neither blank, a comment, YAML's "---" nor a merge conflict's first marker. */
struct str lockfile_next_line(struct str *rest);
/* "@scope/name" of "@scope/name@spec"; the spec is empty if there is none. */
struct str lockfile_split(struct str text, struct str *spec);
