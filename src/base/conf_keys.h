/* Fills a struct from a configuration map, by a table of its keys. Keys and keywords may be in any case, with
 * "-" or "_". An error repeats no text that could be a URL or a secret. */
#pragma once

#include "base/conf.h"

struct conf_key;

/* Reads a node that is not empty into its field, and blames the node for a fault. */
typedef bool conf_reader(struct arena *, const struct conf_key *, const struct conf_node *, void *field,
                         struct err *);

struct conf_key {
    const char *name; /* a null name ends the table */
    conf_reader *read;
    size_t offset;
    const char *fallback;       /* the default, as it would be written */
    const char *const *choices; /* see CONF_CHOICES */
    int64_t min, max;           /* of a number; a `max` of 0 means none */
};

#define CONF_CHOICES(...) .choices = ((const char *const[]){ __VA_ARGS__, NULL })

conf_reader conf_duration, conf_size, conf_count; /* int64_t */
conf_reader conf_bool;                            /* bool */
conf_reader conf_choice;                          /* int: the index among the choices */
conf_reader conf_text;                            /* const char *, without control characters */
conf_reader conf_path; /* const char *, absolute: from the file's folder, or for a flag the working folder */
conf_reader conf_list; /* conf_items; a single value is a list of one */

typedef LIST(const struct conf_node *) conf_items; /* each is a CONF_TEXT */

MUST_CHECK bool conf_set_defaults(struct arena *, const struct conf_key keys[], void *target, struct err *);
/* A key without a value keeps what it had. A key that is unknown or repeated is an error. */
MUST_CHECK bool conf_read_map(struct arena *, const struct conf_key keys[], const struct conf_node *map,
                              void *target, struct err *);
MUST_CHECK bool conf_read_key(struct arena *, const struct conf_key *, const struct conf_node *, void *target,
                              struct err *);

const struct conf_key *conf_find_key(const struct conf_key keys[], struct str name);
/* The member of that name, or null. */
const struct conf_node *conf_member(const struct conf_node *map, const char *name);
bool conf_is_keyword(struct str text, const char *keyword);
bool conf_is_false(struct str text);
/* The text if it is safe to repeat in an error, else "...". */
struct str conf_shown(struct str text);
