/* What a release or a project asks to have installed, in terms that both ecosystems share. */
#pragma once

#include "model/marker.h"

#define NEEDS_MAX 10000 /* of one release */

enum need_kind {
    NEED_REQUIRED,
    NEED_PEER,
    NEED_OPTIONAL,
    NEED_OPTIONAL_PEER,
    NEED_BUNDLED,
    NEED_CONDITIONAL, /* it has a marker, or an sdist names it without promising to keep to that */
    NEED_BUILD,       /* of an sdist */
};

enum need_source {
    FROM_REGISTRY,
    FROM_URL,     /* git, a URL, an archive on disk, or a protocol that we do not know */
    FROM_FOLDER,  /* a folder on disk, or a workspace */
    FROM_NOWHERE, /* no client could install it as it is written */
};

struct need {
    enum need_kind kind;
    enum need_source source;
    /* From a registry: the real name behind any alias, checked and normalised; and a range or an npm tag,
     * empty for any version. From elsewhere, both are outside text, as written. */
    struct str name, range;
    bool exact;                  /* the range is one version */
    str_list extras;             /* normalised */
    const struct marker *marker; /* or null */
};

typedef LIST(struct need) need_list;

/* The version of an exact need, as it is written; otherwise empty. */
struct str need_version(const struct need *);

struct needs {
    need_list list;
    bool complete; /* false: running the package's code may ask for others */
};

/* The first need that a plain install would fetch from elsewhere than the registry, or null. */
const struct need *needs_find_url(const struct needs *);
/* The first that is said to be bundled, and that a client which disregards that would fetch from a URL. */
const struct need *needs_find_bundled_url(const struct needs *);
