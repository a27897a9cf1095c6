#include "policy/lookalike.h"

#include "model/names.h"
#include "policy/name_set.h"

#include <stdlib.h>

struct protected_names {
    struct name_set *names;
};

struct protected_names *protected_names_new(const struct dialect *dialect, str_list names, struct err *err)
{
    (void)dialect;
    struct protected_names *protected = calloc(1, sizeof *protected);
    if (!protected)
        err_no_memory(err);
    else if (!(protected->names = name_set_new(names, err)))
        free(TAKE(protected));
    return protected;
}

void protected_names_free(struct protected_names *protected)
{
    if (protected)
        name_set_free(protected->names);
    free(protected);
}

static struct str one_slip_from(const struct name_set *set, struct str name)
{
    for (size_t at = 0; name.len >= 5 && name.len <= PACKAGE_NAME_MAX && at < name.len; at++) {
        char swapped[PACKAGE_NAME_MAX], shorter[PACKAGE_NAME_MAX];
        size_t next = MIN(at + 1, name.len - 1);
        memcpy(swapped, name.ptr, name.len);
        swapped[at] = name.ptr[next];
        swapped[next] = name.ptr[at];
        memcpy(shorter, name.ptr, at);
        memcpy(shorter + at, name.ptr + at + 1, name.len - at - 1);
        size_t rank = name_set_rank(set, (struct str){ swapped, name.len });
        if (rank || (rank = name_set_rank(set, (struct str){ shorter, name.len - 1 })))
            return name_set_at(set, rank);
    }
    return STR_NONE;
}

struct str lookalike_guess(const struct popular *popular, const struct protected_names *also,
                           const struct dialect *dialect, struct str name)
{
    if (popular_rank(popular, dialect, name) || (also && name_set_rank(also->names, name)))
        return STR_NONE;
    struct str found = also ? one_slip_from(also->names, name) : STR_NONE;
    return found.len ? found : one_slip_from(popular_names(popular, dialect), name);
}

bool lookalike_find(const struct popular *popular, const struct protected_names *also,
                    const struct dialect *dialect, struct str name, struct imitation *out, struct err *err)
{
    (void)err;
    *out = (struct imitation){ lookalike_guess(popular, also, dialect, name), "is one edit from", true };
    return true;
}
