/* A name that did not exist at some moment, as lists of phantoms state it. */
#pragma once

#include "model/dialect.h"

#define MISS_LIST_NAMES_MAX 200000
#define MISS_LIST_TEXT_MAX (64 * MIB)

struct miss {
    const struct dialect *dialect;
    struct str name; /* normalised */
    int64_t missed_ms;
};

typedef LIST(struct miss) miss_list;

/* "npm:NAME 2026-01-02T03:04:05Z" and a newline. Rounding the time down can only make the rule stricter. */
void buf_add_miss(struct buf *, const struct miss *);
