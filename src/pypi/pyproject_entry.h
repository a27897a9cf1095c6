/* One dependency of a pyproject.toml, in the tables that Poetry and uv have for it. */
#pragma once

#include "pypi/intake.h"

#define ENTRY_ALTERNATIVES_MAX 64
#define ENTRY_KEYS_MAX 20

/* Both tools take one entry, or a list of them for different machines. */
struct alternatives {
    const struct toml *items[ENTRY_ALTERNATIVES_MAX];
    size_t count;
};

MUST_CHECK bool entry_alternatives(struct intake *, const struct toml *value, struct alternatives *out);

/* Whether it counts on some machines, or for some extras or groups, only. */
bool entry_is_conditional(const struct toml *entry);
/* Points the need at the repository, URL, path or workspace that the entry names, if it names one. */
MUST_CHECK bool entry_redirect(struct intake *, const struct toml *entry, struct need *);
/* Poetry's entry: a constraint, or a table. */
MUST_CHECK bool entry_read_poetry(struct intake *, struct str name, const struct toml *entry,
                                  struct need *out);
