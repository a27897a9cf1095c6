/* Each member's fate depends on its own path and bytes. */
#include "archive/member_path.h"
#include "archive/repack.h"
#include "npm/contents.h"
#include "npm/scripts.h"
#include "npm/tarball.h"

/* Copies an object without some of its members. The blanks around the others stay as they are. */
struct sieve {
    struct buf *out;
    struct str object, opening;
    const char *passed; /* the end of the last member that was looked at */
    bool has_kept;
};

static struct sieve sieve_start(struct buf *out, struct str object)
{
    struct str inside = str_skip(object, 1);
    buf_addc(out, '{');
    return (struct sieve){ out, object, str_eat_while(&inside, ascii_is_space), object.ptr + 1, false };
}

/* Of a member that is kept, it adds all but the value. */
static bool sieve_pass(struct sieve *sieve, const struct scan_member *member, bool keep)
{
    struct str gap = { sieve->passed, (size_t)(member->text.ptr - sieve->passed) };
    sieve->passed = member->text.ptr + member->text.len;
    if (!keep)
        return false;
    buf_add(sieve->out, sieve->has_kept ? gap : sieve->opening);
    buf_add(sieve->out, str_head(member->text, member->text.len - member->value.len));
    sieve->has_kept = true;
    return true;
}

static void sieve_finish(const struct sieve *sieve)
{
    buf_add(sieve->out, str_skip(sieve->object, (size_t)(sieve->passed - sieve->object.ptr)));
}

static void add_harmless_scripts(struct buf *out, struct str scripts)
{
    struct sieve sieve = sieve_start(out, scripts);
    struct scan_member script;
    enum route stage;
    for (struct scan scan = scan_object(scripts); scan_member(&scan, &script);)
        if (sieve_pass(&sieve, &script, !script_stage(script.name, &stage)))
            buf_add(out, script.value);
    sieve_finish(&sieve);
}

/* With `_hasShrinkwrap`, npm would look for no dependencies but those of a file that may be gone. */
static void add_harmless_manifest(struct buf *out, struct str manifest)
{
    struct sieve sieve = sieve_start(out, manifest);
    struct scan_member member;
    for (struct scan scan = scan_object(manifest); scan_member(&scan, &member);) {
        bool is_switch = str_is(member.name, "gypfile") ||
                         (str_is(member.name, "_hasShrinkwrap") && is_truthy(member.value));
        if (!sieve_pass(&sieve, &member, !is_switch))
            continue;
        if (str_is(member.name, "scripts") && scan_is_object(member.value))
            add_harmless_scripts(out, member.value);
        else
            buf_add(out, member.value);
    }
    sieve_finish(&sieve);
}

static bool revise_manifest(struct arena *arena, struct unpacker *unpacker, const struct member *member,
                            struct revision *revision, struct err *err)
{
    struct str text, manifest;
    if (!contents_read_manifest(arena, unpacker, member, &text, &manifest, err))
        return false;
    size_t start = (size_t)(manifest.ptr - text.ptr);
    struct buf copy = buf_start(arena, text.len);
    buf_add(&copy, str_head(text, start));
    add_harmless_manifest(&copy, manifest);
    buf_add(&copy, str_skip(text, start + manifest.len));
    revision->action = REVISION_REPLACE;
    return buf_finish(&copy, &revision->content, err);
}

/* package-lock.json is judged alike, since it stands in for a shrinkwrap that is gone. */
static bool revise_lock(struct arena *arena, struct unpacker *unpacker, const struct member *member,
                        struct revision *revision, struct err *err)
{
    struct shrinkwrap says;
    revision->action = REVISION_DROP;
    if (member->kind != MEMBER_FILE)
        return true;
    if (!unpack_read(unpacker, arena, SHRINKWRAP_MAX + 1, &revision->content, err))
        return false;
    if (!shrinkwrap_read(arena, revision->content, &says, err))
        return err->kind == ERR_INVALID || err->kind == ERR_TOO_BIG;
    if (!says.is_route)
        revision->action = REVISION_REPLACE;
    return true;
}

static bool revise(void *context, struct arena *arena, struct unpacker *unpacker, const struct member *member,
                   struct revision *revision, struct err *err)
{
    (void)context;
    enum part part = layout_locate(path_without_root(member->path)).part;
    if (part == PART_GYP)
        revision->action = REVISION_DROP;
    if (member->kind == MEMBER_FOLDER)
        return true;
    if (part == PART_MANIFEST)
        return revise_manifest(arena, unpacker, member, revision, err);
    return (part != PART_SHRINKWRAP && part != PART_LOCKFILE) ||
           revise_lock(arena, unpacker, member, revision, err);
}

static bool strip_in_jail(struct arena *arena, const struct child_input *input, struct str *answer,
                          struct err *err)
{
    AUTO(unpack_close) struct unpacker *unpacker = unpack_open(arena, input, PACKING_TARBALL, err);
    *answer = STR_NONE;
    return unpacker && repack(unpacker, (struct reviser){ .revise = revise }, err);
}

const struct child_task npm_strip_task = { .name = "npm-strip", .run = strip_in_jail };

bool npm_strip(int fd, int out_fd, int64_t limit, struct err *err)
{
    return confined_repack(&npm_strip_task, fd, out_fd, limit, err);
}
