/* Reads TOML 1.1, which takes in all of 1.0, into a tree. Time and memory grow in step with the text. */
#pragma once

#include "base/arena.h"

#define TOML_DEPTH_MAX 64 /* of the tree, whether brackets or dotted keys make it */

enum toml_type {
    TOML_TABLE,
    TOML_ARRAY,
    TOML_STRING,
    TOML_BOOLEAN,
    TOML_NUMBER,
    TOML_TIME, /* a date, a time of day, or both */
};

struct toml {
    enum toml_type type;
    int line;        /* where it starts */
    struct str key;  /* of a table's member */
    struct str text; /* a string's content, or another scalar as it is written */
    /* The first member or item, and the one after this, in the order of the text. */
    const struct toml *first, *next;
};

/* The root table, which borrows from the text. Errors read "SOURCE:LINE: cause". */
MUST_CHECK const struct toml *toml_parse(struct arena *, const char *source, struct str text, struct err *);

/* The rest take null for a value that is absent, and give it for one. */

const struct toml *toml_member(const struct toml *table, struct str key);
/* Follows a path of keys: "tool.uv.sources". */
const struct toml *toml_get(const struct toml *table, const char *path);
/* `for (const struct toml *item = toml_first(array); item; item = item->next)`, and likewise for a table. */
const struct toml *toml_first(const struct toml *);

bool toml_is(const struct toml *, enum toml_type);
/* Empty for anything but a string. */
struct str toml_string(const struct toml *);
