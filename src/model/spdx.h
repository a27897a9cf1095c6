/* The SPDX License List, from sbom/license-ids.txt, and the tokens of SPDX expressions. */
#pragma once

#include "base/str.h"

struct spdx_ids {
    const struct str *items;
    size_t count;
};

/* These take any case, and give the list's own spelling, which is static, or nothing. */
struct str spdx_find_id(struct str word);
struct str spdx_find_exception(struct str word);
/* A family is what identifiers have in front of a version, or of the rest of one: "GPL", "LGPL-2". */
struct str spdx_find_family(struct str word);

/* In any case, and in order. */
struct spdx_ids spdx_ids_starting(struct str prefix);
bool spdx_is_of_family(struct str id, struct str family);

/* The next word or parenthesis; empty at the end. */
struct str spdx_next_token(struct str *rest);
/* Takes the token off if it is next. */
bool spdx_eat_token(struct str *rest, const char *token);
