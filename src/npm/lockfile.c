#include "npm/lockfile.h"

#include "base/text.h"
#include "model/npm_spec.h"
#include "npm/tarball_url.h"

#define HOSTS_SHOWN ((size_t)5)
#define HOST_TEXT_MAX ((size_t)100)

bool lockfile_add_place(struct lockfile *lock, const struct lock_entry *entry, enum need_source source,
                        struct err *err)
{
    struct need need = { .source = source, .name = entry->name, .range = entry->version };
    need.kind = entry->optional ? NEED_OPTIONAL : NEED_REQUIRED;
    /* Clients write one folder with and without the protocol, even within one file. */
    if (source == FROM_FOLDER)
        str_eat(&need.range, "file:");
    return reading_add(lock->reading, entry->line, need, false, err);
}

static bool add_elsewhere(struct lockfile *lock, struct lock_entry entry, struct err *err)
{
    struct need need;
    entry.version = entry.url.len > 0 ? entry.url : entry.version;
    return npm_need_parse(lock->reading->scratch, entry.name, entry.version, &need, err) &&
           lockfile_add_place(lock, &entry, need.source == FROM_FOLDER ? FROM_FOLDER : FROM_URL, err);
}

static bool remember_host(struct lockfile *lock, struct str host, struct err *err)
{
    struct arena *scratch = lock->hosts.arena = lock->reading->scratch;
    return host.len == 0 || map_get(&lock->hosts, host) ||
           (arena_copy(scratch, host, &host, err) && map_put(&lock->hosts, host, lock, err) &&
            LIST_PUSH(scratch, &lock->host_order, host, err));
}

bool lockfile_add(struct lockfile *lock, const struct lock_entry *entry, struct err *err)
{
    struct need need;
    if (entry->version.len == 0 && entry->url.len == 0)
        return reading_fail(lock->reading, entry->line, err, "'" STR_FMT "' has no version",
                            STR_ARG(entry->name));
    if (!npm_need_parse(lock->reading->scratch, entry->name, entry->version, &need, err))
        return false;
    if (need.source == FROM_URL || need.source == FROM_FOLDER)
        return add_elsewhere(lock, *entry, err);

    struct str host = STR_NONE, path;
    bool is_release = need.source == FROM_REGISTRY && need.exact;
    if (entry->url.len > 0 && !(is_release && tarball_url_split(entry->url, &host, &path) &&
                                tarball_path_is_of(path, need.name, need.range)))
        return add_elsewhere(lock, *entry, err);
    if (!is_release)
        return reading_fail(lock->reading, entry->line, err,
                            "'" STR_FMT "@" STR_FMT "' is not one release of a package", STR_ARG(entry->name),
                            STR_ARG(entry->version));
    need.kind = entry->optional ? NEED_OPTIONAL : NEED_REQUIRED;
    return remember_host(lock, host, err) && reading_add(lock->reading, entry->line, need, true, err);
}

bool lockfile_define(struct lockfile *lock, struct str key, struct err *err)
{
    lock->keys.arena = lock->reading->scratch;
    lock->last_key = key;
    return map_put(&lock->keys, key, lock, err);
}

bool lockfile_refer(struct lockfile *lock, struct lock_reference reference, struct err *err)
{
    return LIST_PUSH(lock->reading->scratch, &lock->references, reference, err);
}

bool lockfile_check_end(const struct lockfile *lock, struct err *err)
{
    for (size_t i = 0; i < lock->references.count; i++) {
        const struct lock_reference *reference = &lock->references.items[i];
        if (!map_get(&lock->keys, reference->key) && str_compare(reference->key, lock->last_key) > 0)
            return reading_fail(lock->reading, reference->line, err,
                                "'" STR_FMT "' has no entry; the file is cut short", STR_ARG(reference->key));
    }
    return true;
}

static bool add_unlocked(struct lockfile *lock, struct err *err)
{
    const struct lock_reference *example = NULL;
    for (size_t i = 0; i < lock->references.count; i++) {
        const struct lock_reference *one = &lock->references.items[i];
        if (map_get(&lock->keys, one->key))
            continue;
        example = example ? example : one;
        if (!reading_add_wanted(lock->reading, one->line, one->optional ? NEED_OPTIONAL : NEED_REQUIRED,
                                one->name, one->spec, err))
            return false;
    }
    return !example || reading_note(lock->reading, err,
                                    "some dependencies have no entry, such as '" STR_FMT
                                    "' on line %zu; they are taken by their ranges.",
                                    STR_ARG(example->name), example->line);
}

/* Any host can serve a registry's paths, and we do not know which ones the project trusts. */
static bool note_hosts(const struct lockfile *lock, struct err *err)
{
    size_t count = lock->host_order.count;
    struct buf list = BUF_ON_STACK(HOSTS_SHOWN * (HOST_TEXT_MAX + 2));
    for (size_t i = 0; i < MIN(count, HOSTS_SHOWN); i++)
        buf_addf(&list, "%s" STR_FMT, i ? ", " : "",
                 STR_ARG(utf8_head(lock->host_order.items[i], HOST_TEXT_MAX)));
    return count < 2 || reading_note(lock->reading, err,
                                     "packages come from %zu hosts (%s%s); each is taken for the registry.",
                                     count, list.ptr, count > HOSTS_SHOWN ? ", ..." : "");
}

bool lockfile_finish(struct lockfile *lock, struct err *err)
{
    return add_unlocked(lock, err) && note_hosts(lock, err) &&
           (lock->reading->positions.count > 0 || reading_note(lock->reading, err, "it locks no packages."));
}

bool lockfile_fail_version(const struct lockfile *lock, size_t line, struct str version, const char *known,
                           struct err *err)
{
    return reading_fail(lock->reading, line, err, "lockfile version '" STR_FMT "' is not supported, only %s",
                        STR_ARG(utf8_head(str_before(version, '\n'), 40)), known);
}

struct str lockfile_next_line(struct str *rest)
{
    for (struct str line; str_next(rest, '\n', &line);) {
        line = str_trim(line);
        if (line.len > 0 && !str_starts(line, "#") && !str_starts(line, "---") &&
            !str_starts(line, "<<<<<<<"))
            return line;
    }
    return STR_NONE;
}

struct str lockfile_split(struct str text, struct str *spec)
{
    struct str name = str_head(text, 1 + str_before(str_skip(text, 1), '@').len);
    *spec = str_skip(text, name.len + 1);
    return name;
}
