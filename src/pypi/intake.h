/* What the readers of Python's project files share. A reader keeps `path` and `line` at what it is looking
 * at and fails with the cause alone; the place is put in front once, by intake_locate. */
#pragma once

#include "base/map.h"
#include "base/toml.h"
#include "model/project_file.h"

#define INTAKE_NOTES_MAX 100 /* of one file; a last one says that there are more */

struct intake {
    struct arena *arena;
    const char *path;
    int line;
    bool may_include;
    const struct enclosures *enclosures; /* null if what it includes is on disk */
    bool locked;                         /* of every spec */
    struct project_file *out;
    struct map said; /* the specs and notes so far */
    size_t note_count;
    struct err *err;
};

struct intake intake_start(struct arena *, const struct project_source *, struct project_file *out,
                           struct err *);
/* Returns false. */
bool intake_locate(const struct intake *);

/* Both skip what has been said before. A note gets the place in front. */
MUST_CHECK bool intake_add(struct intake *, struct need);
MUST_CHECK bool intake_note(struct intake *, const char *format, ...) PRINTF(2, 3);
MUST_CHECK bool intake_note_index(struct intake *, const char *setting, struct str location);

/* A PEP 508 requirement, whose URL may be a folder's. */
MUST_CHECK bool intake_requirement(struct intake *, struct str text, struct need *out);
/* Or else what pip takes in its place: a path or a URL, with extras and a marker. */
MUST_CHECK bool intake_pip_requirement(struct intake *, struct str text, bool editable, struct need *out);

/* Fails at the first marker of an unfinished merge. */
MUST_CHECK bool intake_check_merged(struct intake *, struct str text);

/* Parses the source and has `read` go through it. */
MUST_CHECK bool intake_toml(struct arena *, const struct project_source *,
                            bool (*read)(struct intake *, const struct toml *root), struct project_file *out,
                            struct err *);
/* Like toml_get, but it fails on meeting anything but a table on the way. */
MUST_CHECK bool intake_find(struct intake *, const struct toml *table, const char *path,
                            const struct toml **out);
/* These move to the value's line and hold it to a type. An absent value passes, as null or empty. */
MUST_CHECK bool intake_expect(struct intake *, const struct toml *value, enum toml_type);
MUST_CHECK bool intake_get(struct intake *, const struct toml *table, const char *path, enum toml_type,
                           const struct toml **out);
MUST_CHECK bool intake_text(struct intake *, const struct toml *table, const char *path, struct str *out);
