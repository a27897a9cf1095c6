/* Entries from what is not yet an allowlist's line: a SPEC, a purl, or a package of a project. */
#pragma once

#include "model/spec.h"
#include "policy/entry.h"

/* What goes for an entry that does not say it itself. */
struct entry_defaults {
    enum verb verb;
    const struct dialect *dialect; /* or null, and then each must name its ecosystem */
    struct str rules;              /* ids with commas; they make a waiver of a SPEC */
    bool covers_pinned;
    int64_t expires_ms;
    struct str by, reason;
};

/* Whether it starts with a verb, and so is a whole line. */
bool typed_is_line(struct str text);

/* A whole line, a SPEC whose name may be a glob, or a purl. `out` is null for a blank or a comment. */
MUST_CHECK bool typed_entry(struct arena *, struct str text, const struct entry_defaults *,
                            const struct entry **out, struct err *);

/* The entry for a package that someone else named, so never a glob. A tag stands for every version. What no
 * entry can stand for is ERR_INVALID. */
MUST_CHECK bool typed_entry_of_spec(struct arena *, const struct spec *, const struct entry_defaults *,
                                    const struct entry **out, struct err *);
