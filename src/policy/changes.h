/* What adding or removing entries comes to, given those that a list or the data folder holds. No I/O. */
#pragma once

#include "policy/entry.h"

enum change_kind {
    CHANGE_NONE, /* it is there already */
    CHANGE_ADD,
    CHANGE_UPDATE,
    CHANGE_REMOVE,
};

struct change {
    enum change_kind kind;
    const struct entry *held; /* null for CHANGE_ADD */
    struct entry entry; /* as it is afterwards, or as it was removed; whoever stores it sets its place */
};

typedef LIST(struct change) change_list;

bool changes_are_idle(const change_list *);

/* An entry with the subject of a held one updates that. A denial or a freeze is only ever widened so. */
MUST_CHECK bool changes_to_add(struct arena *, entry_list held, entry_list wanted, int64_t now_ms,
                               change_list *out, struct err *);
/* Adds only what no held entry says or covers, and renews nothing that has expired. */
MUST_CHECK bool changes_to_import(struct arena *, entry_list held, entry_list wanted, int64_t now_ms,
                                  change_list *out, struct err *);

enum reach {
    REACH_SAME,    /* the entries with its subject */
    REACH_ALIKE,   /* those with its name and any range that it gives */
    REACH_NEAREST, /* the first or, if there are none, the second */
};

struct selector {
    const struct entry *entry;
    enum reach reach;
};

typedef LIST(struct selector) selector_list;

/* `missed` is the first that selects nothing, or null. */
MUST_CHECK bool changes_to_remove(struct arena *, entry_list held, selector_list, change_list *out,
                                  const struct entry **missed, struct err *);
