/* The yarn.lock of Yarn 2 and later: YAML, where an entry's "resolution" alone says what is fetched. */
#include "base/conf.h"
#include "base/encoding.h"
#include "npm/lockfile.h"
#include "npm/project_readers.h"

#define VERSION_OLDEST 4
#define VERSION_NEWEST 10
#define PATCH_DEPTH_MAX 8

struct berry_lock {
    struct lockfile file;
    bool has_patches;
};

bool yarn_berry_fits(struct str text)
{
    return str_starts(lockfile_next_line(&text), "__metadata:");
}

static bool read_metadata(const struct berry_lock *lock, const struct conf_node *node, struct err *err)
{
    const struct conf_node *version = conf_last(node, "version");
    int64_t number;
    if (!version)
        return conf_fail(node, err, "it has no version");
    return (str_to_int(version->text, &number) && number >= VERSION_OLDEST && number <= VERSION_NEWEST) ||
           lockfile_fail_version(&lock->file, version->line, version->text, "4 to 10", err);
}

/* "patch:LOCATOR#FILE" fetches the locator, which is percent-encoded and may be a patch again. */
static bool unwrap_patches(struct berry_lock *lock, struct lock_entry *entry, struct err *err)
{
    struct str locator, file;
    for (size_t i = 0; i < PATCH_DEPTH_MAX && str_starts(entry->version, "patch:"); i++) {
        if (!str_cut(str_skip(entry->version, strlen("patch:")), '#', &locator, &file))
            break;
        if (!percent_decode(lock->file.reading->scratch, locator, &locator, err))
            return false;
        lock->has_patches |= !str_contains(file, "builtin<");
        entry->name = lockfile_split(locator, &entry->version);
    }
    return true;
}

/* "npm:VERSION", with "::__archiveUrl=URL" if the registry keeps the tarball in an unusual place. */
static bool add_release(struct berry_lock *lock, struct lock_entry entry, struct err *err)
{
    struct str version = str_skip(entry.version, strlen("npm:")), url = STR_NONE;
    if (str_cut(version, ':', &version, &url) && (!str_eat(&url, ":__archiveUrl=") || str_contains(url, "&")))
        return lockfile_add_place(&lock->file, &entry, FROM_URL, err);
    entry.version = version;
    return percent_decode(lock->file.reading->scratch, url, &entry.url, err) &&
           lockfile_add(&lock->file, &entry, err);
}

static bool add_resolution(struct berry_lock *lock, struct lock_entry entry, struct err *err)
{
    if (str_starts(entry.version, "npm:"))
        return add_release(lock, entry, err);
    if (str_is(entry.version, "workspace:."))
        return true;
    if (!str_contains(entry.version, ":"))
        return lockfile_add_place(&lock->file, &entry, FROM_URL, err);
    /* What follows "::" only tells Yarn who asked, and would hide that a path names an archive. */
    const char *bindings = memmem(entry.version.ptr, entry.version.len, "::", 2);
    if (bindings && !str_contains(entry.version, "://"))
        entry.version.len = (size_t)(bindings - entry.version.ptr);
    /* "file:PATH#PATH" says it twice. */
    struct str first, second;
    if (str_cut(entry.version, '#', &first, &second) && str_starts(first, "file:") &&
        str_eq(str_skip(first, strlen("file:")), second))
        entry.version = first;
    return lockfile_add(&lock->file, &entry, err);
}

/* By name only: "resolutions" may have replaced any range with another. */
static bool read_names(struct berry_lock *lock, const struct conf_node *node, struct err *err)
{
    struct arena *scratch = lock->file.reading->scratch;
    struct str descriptors, descriptor, range;
    if (!arena_copy(scratch, node->key, &descriptors, err))
        return false;
    while (str_cut_last(descriptors, ',', &descriptors, &descriptor))
        if (!lockfile_define(&lock->file, lockfile_split(str_trim(descriptor), &range), err))
            return false;
    return lockfile_define(&lock->file, lockfile_split(descriptors, &range), err);
}

static bool read_references(struct berry_lock *lock, const struct conf_node *group, struct err *err)
{
    struct arena *scratch = lock->file.reading->scratch;
    for (size_t i = 0; group && i < group->children.count; i++) {
        const struct conf_node *node = &group->children.items[i];
        struct lock_reference reference = { .line = node->line };
        if (!arena_copy(scratch, node->key, &reference.name, err) ||
            !arena_copy(scratch, node->text, &reference.spec, err))
            return false;
        reference.key = reference.name;
        if (!lockfile_refer(&lock->file, reference, err))
            return false;
    }
    return true;
}

static bool visit(void *context, const struct conf_piece *piece, struct err *err)
{
    struct berry_lock *lock = context;
    const struct conf_node *node = piece->node;
    if (str_is(node->key, "__metadata"))
        return read_metadata(lock, node, err);
    /* Yarn ends each entry with its linkType. */
    bool is_whole = conf_last_text(node, "linkType").len > 0;
    struct lock_entry entry = { .line = node->line, .optional = conf_last(node, "conditions") != NULL };
    entry.name = lockfile_split(conf_last_text(node, "resolution"), &entry.version);
    if (entry.version.len == 0 || !is_whole)
        return conf_fail(node, err, "the entry is not complete; is the file cut short?");
    if (!unwrap_patches(lock, &entry, err))
        return conf_blame(node, err);
    return add_resolution(lock, entry, err) && read_names(lock, node, err) &&
           read_references(lock, conf_last(node, "dependencies"), err);
}

static bool read_lock(struct reading *reading, struct err *err)
{
    struct berry_lock lock = { .file.reading = reading };
    struct str text = reading->source->text;
    const struct conf_visitor visitor = { .visit = visit, .context = &lock };
    if (!conf_stream(reading->scratch, reading->source->path, text, &visitor, err))
        return false;
    if (lock.file.keys.count == 0)
        return reading_fail(reading, reading_line(reading, text.ptr + text.len - 1), err,
                            "not even the project has an entry; the file is cut short");
    return lockfile_check_end(&lock.file, err) && lockfile_finish(&lock.file, err) &&
           (!lock.has_patches || reading_note(reading, err, "patches are not followed."));
}

bool yarn_berry_read(struct arena *arena, const struct project_source *source, struct project_file *out,
                     struct err *err)
{
    return reading_run(arena, source, read_lock, out, err);
}
