/* npm's versions: Semantic Versioning 2.0, read as npm reads it. */
#pragma once

#include "base/buf.h"

#define SEMVER_TEXT_MAX 256
#define SEMVER_NUMBER_MAX (((uint64_t)1 << 53) - 1) /* JavaScript counts no further */

/* The slices are borrowed from the parsed text, and leave out the "-" and the "+". */
struct semver {
    uint64_t major, minor, patch;
    struct str prerelease, build;
};

/* Allows spaces around the version and a leading "v". `loose` also takes the spellings of old packages:
 * "=1.2.3", "01.02.03" and "1.2.3beta". */
MUST_CHECK bool semver_parse(struct str, bool loose, struct semver *out);

/* -1, 0 or 1, by precedence: the build does not count. */
int semver_compare(const struct semver *a, const struct semver *b);

/* The normal form, which has no build: "1.2.3-beta.1". */
void buf_add_semver(struct buf *, const struct semver *);

/* A version as a range writes it, with numbers left open: "1.2", "1.x.x", "*". */
struct semver_pattern {
    struct semver lowest; /* the open numbers are zero; one that is too large is SEMVER_NUMBER_MAX + 1 */
    size_t fixed;         /* how many numbers come before the first open one */
    bool has_gap;         /* a number follows an open one: "1.x.5" */
    bool has_odd_prefix;  /* more than a "v" stands in front: "=v1.2.3" */
};

MUST_CHECK bool semver_pattern_parse(struct str, bool loose, struct semver_pattern *out);
/* Whether no number is beyond SEMVER_NUMBER_MAX. */
bool semver_fits(const struct semver *);
/* Takes a leading "+build" off and returns it without the "+"; empty if there is none. */
struct str semver_eat_build(struct str *rest);
