#include "archive/repack.h"

#include "archive/copier.h"
#include "archive/jail.h"
#include "base/fs.h"
#include "base/units.h"

static bool copy_member(struct unpacker *unpacker, const struct member *member, struct reviser reviser,
                        struct copier *copier, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(JAIL_MEMORY, err);
    struct revision revision = { .action = REVISION_KEEP };
    if (!arena || !reviser.revise(reviser.context, arena, unpacker, member, &revision, err))
        return false;
    if (revision.action != REVISION_REPLACE)
        return revision.action == REVISION_DROP || copier->keep(copier, err);
    if (member->kind != MEMBER_FILE)
        return err_set(err, ERR_SYSTEM, "only a file can be replaced");
    return copier->replace(copier, revision.content, err);
}

bool repack(struct unpacker *unpacker, struct reviser reviser, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(JAIL_MEMORY, err);
    struct outlet *outlet = arena ? ARENA_NEW(arena, struct outlet, 1, err) : NULL;
    if (!outlet || !unpack_rewind(unpacker, err))
        return false;
    struct format *format = unpack_format(unpacker);
    struct copier *copier = (format->is_zip ? zip_copier_new : tar_copier_new)(arena, format, outlet, err);
    for (const struct member *member; copier && unpack_next(unpacker, &member, err);) {
        if (!member)
            return copier->finish(copier, err) && outlet_finish(outlet, err);
        if (!copy_member(unpacker, member, reviser, copier, err))
            return false;
    }
    return false;
}

struct copy {
    int fd;
    int64_t size, limit;
};

static bool write_part(void *context, struct str part, struct err *err)
{
    struct copy *copy = context;
    copy->size += (int64_t)part.len;
    if (copy->size > copy->limit)
        return err_set(err, ERR_TOO_BIG, "the copy is over the limit of %s", size_text(copy->limit).text);
    return fd_write(copy->fd, part, err);
}

bool confined_repack(const struct child_task *task, int archive_fd, int out_fd, int64_t limit,
                     struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(2 * OUTLET_PART_SIZE, err);
    struct copy copy = { .fd = out_fd, .limit = limit };
    struct child_call call = {
        task, archive_fd, "", 0, child_timeout_ms(archive_fd), { write_part, &copy, OUTLET_PART_SIZE },
    };
    struct str answer;
    return arena && child_run(arena, &call, &answer, err);
}
