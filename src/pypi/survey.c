#include "pypi/survey.h"

bool survey_read_whole(struct unpacker *unpacker, struct arena *arena, const struct member *member,
                       size_t limit, struct str *out, struct err *err)
{
    if (member->size > (int64_t)limit)
        return err_set(err, ERR_TOO_BIG, STR_FMT " is over %zu MiB", STR_ARG(member->path), limit / MIB);
    return unpack_read(unpacker, arena, limit, out, err);
}

bool survey_check_memory(const struct arena *arena, struct err *err)
{
    return arena_used(arena) <= SURVEY_MEMORY_MAX ||
           err_set(err, ERR_TOO_BIG, "the names and the metadata of its files take over %zu MiB",
                   SURVEY_MEMORY_MAX / MIB);
}

bool survey_seek(struct unpacker *unpacker, size_t index, struct err *err)
{
    for (const struct member *member; unpack_next(unpacker, &member, err);) {
        if (!member)
            return err_set(err, ERR_SYSTEM, "the archive changed while it was read");
        if (member->index == index)
            return true;
    }
    return false;
}
