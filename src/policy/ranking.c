#include "policy/ranking.h"

bool ranking_read(struct arena *arena, const struct dialect *dialect, const char *path, struct str text,
                  str_list *out, struct err *err)
{
    str_list names = { 0 };
    struct str line;
    for (size_t number = 1; str_next(&text, '\n', &line); number++) {
        struct str name = str_trim(str_before(line, '#'));
        if (name.len && names.count == RANKING_NAMES_MAX)
            return err_set(err, ERR_TOO_BIG, "%s:%zu: more than %d names", path, number, RANKING_NAMES_MAX);
        if (name.len &&
            (!dialect->normalize(arena, name, &name, err) || !LIST_PUSH(arena, &names, name, err)))
            return err_wrap(err, "%s:%zu", path, number);
    }
    *out = names;
    return true;
}
