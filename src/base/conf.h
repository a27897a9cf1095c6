/* Configuration files: YAML as a small tree whose nodes know where they were written. Every fault in a file
 * is ERR_INVALID and reads "FILE:LINE: cause". */
#pragma once

#include "base/arena.h"

#define CONF_FILE_MAX (256 * KIB)
#define CONF_DEPTH_MAX 8

enum conf_kind {
    CONF_EMPTY, /* nothing, "", ~ or null */
    CONF_TEXT,
    CONF_LIST,
    CONF_MAP,
};

struct conf_node {
    enum conf_kind kind;
    bool is_alias;
    struct str key;  /* in a map; the items of a list have the list's */
    struct str text; /* trimmed, with a NUL beyond its length */
    LIST(struct conf_node) children;
    const char *source; /* the file; or, with line 0, a flag or a variable */
    size_t line;
};

/* A file as an editor saved it, as UTF-8 with LF line ends. */
MUST_CHECK bool conf_file_text(struct arena *, const char *path, struct str *out, struct err *);
/* One document; a text without any gives an empty root. Tabs may indent where their width changes nothing. */
MUST_CHECK bool conf_parse(struct arena *, const char *source, struct str text, struct conf_node *root,
                           struct err *);

/* The value of a flag or a variable, which `source` names. */
MUST_CHECK bool conf_value(struct arena *, const char *source, const char *value, struct conf_node *out,
                           struct err *);

/* Both put the node's place and key in front of the cause, and return false. */
bool conf_fail(const struct conf_node *, struct err *, const char *format, ...) PRINTF(3, 4);
bool conf_blame(const struct conf_node *, struct err *);

/* For files that programs write, which may be large and hold several documents, each a map. */
struct conf_piece {
    size_t document;              /* counted from 1 */
    struct str section;           /* the key of the map that it was split from, if any */
    const struct conf_node *node; /* it and its texts last only for the visit */
};

struct conf_visitor {
    bool split_sections; /* a top-level member that is a map comes member by member */
    bool (*visit)(void *context, const struct conf_piece *, struct err *);
    void *context;
};

/* Hands over one top-level member at a time. Aliases and "<<" are refused. */
MUST_CHECK bool conf_stream(struct arena *, const char *source, struct str text, const struct conf_visitor *,
                            struct err *);

/* A map's last member with exactly that key. For a missing one, and for a null map, it is null. */
const struct conf_node *conf_last(const struct conf_node *map, const char *key);
/* Empty if the member is missing or no text. */
struct str conf_last_text(const struct conf_node *map, const char *key);
