/* What a client asks to have audited. */
#pragma once

#include "base/arena.h"

#define AUDIT_RELEASES_MAX 100000

enum audit_form {
    AUDIT_BULK, /* {NAME: [VERSION, ...]} */
    AUDIT_TREE, /* nested "dependencies", as in a lockfile of version 1 */
};

struct audited_release {
    struct str name, version;
    const struct audited_release *parent; /* in a tree; it may be a workspace, which is not audited */
    bool is_dev;
};

struct audited_package {
    struct str name;
    LIST(const struct audited_release *) releases;
};

struct audit_request {
    enum audit_form form;
    LIST(struct audited_package *) packages; /* each name once */
    size_t releases, dev_releases;
};

/* A body that is not of that form is ERR_INVALID: to skip a part of it would be to call that part clean. */
MUST_CHECK bool audit_request_parse(struct arena *, enum audit_form, struct str body,
                                    struct audit_request *out, struct err *);
