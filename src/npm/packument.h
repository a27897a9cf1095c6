/* A packument's index, for this folder alone. JSON values stay slices of the upstream's bytes. */
#pragma once

#include "model/ecosystem.h"
#include "model/semver.h"

/* A listed_file's detail. */
struct npm_version {
    struct semver semver;
    struct str manifest; /* JSON */
    bool deprecated;
};

struct npm_tag {
    struct str name;
    const struct listed_file *target;
};

/* A listing's detail. */
struct packument {
    LIST(struct npm_tag) tags;        /* without `latest` */
    const struct listed_file *latest; /* null if the upstream has none that is usable */
    str_list descriptive;             /* JSON members: the readme, the maintainers and the like */
};

static inline const struct npm_version *npm_version_of(const struct listed_file *file)
{
    return file->detail;
}

static inline const struct packument *packument_of(const struct listing *listing)
{
    return listing->detail;
}

static inline int npm_compare(const struct listed_file *a, const struct listed_file *b)
{
    return semver_compare(&npm_version_of(a)->semver, &npm_version_of(b)->semver);
}

MUST_CHECK bool packument_parse(struct arena *, const struct page *, struct listing *, struct err *);
struct listed_file *packument_find_version(const struct listing *, struct str version);
