/* npm's version ranges: "^1.2", "~1.2.3", "1.x || >=2.5.0 <3", "1.0 - 2.0". Some typing errors that npm's
 * text replacements happen to let through, such as "1*.2.3" and "~> >1", mean nothing here. */
#pragma once

#include "model/semver.h"

#define SEMVER_RANGE_TEXT_MAX (8 * KIB)
#define SEMVER_RANGE_BOUNDS_MAX 256 /* comparisons between one "||" and the next */

struct semver_options {
    bool loose;              /* read versions loosely and skip words that mean nothing, as npm install does */
    bool include_prerelease; /* a prerelease can match a range that names none of its release */
};

struct semver_range;

/* The empty text means "*". The range keeps nothing of the text. */
MUST_CHECK const struct semver_range *semver_range_parse(struct arena *, struct str text,
                                                         struct semver_options, struct err *);

bool semver_range_satisfies(const struct semver_range *, const struct semver *);

/* The canonical text, in plain comparisons: ">=1.2.0 <2.0.0-0||3.0.0", or "*". */
void buf_add_semver_range(struct buf *, const struct semver_range *);
