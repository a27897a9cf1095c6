/* pnpm-lock.yaml. A package's key is "/name/1.0.0_peers" in version 5, "/name@1.0.0(peers)" in version 6 and
 * "name@1.0.0" in version 9, which keeps the graph apart, in "snapshots" with keys like "name@1.0.0(peers)".
 */
#include "base/conf.h"
#include "model/semver.h"
#include "npm/lockfile.h"
#include "npm/project_readers.h"
#include "npm/tarball_url.h"

struct package {
    struct str key;
    struct lock_entry entry;
    enum need_source source;
    bool has_snapshot;
};

struct snapshot {
    size_t line;
    struct str key;
    bool optional;
};

/* One YAML document. Its sections come in any order, so they are joined at its end. */
struct document {
    size_t number, line;
    int64_t major; /* of lockfileVersion */
    LIST(struct package *) packages;
    LIST(struct snapshot) snapshots;
    LIST(struct lock_reference) references;
    struct map package_keys, snapshot_keys;
};

struct pnpm_lock {
    struct lockfile file;
    struct document document;
    bool has_hooks, has_patches;
};

static const char *const groups[] = { "dependencies", "devDependencies", "optionalDependencies",
                                      "configDependencies", "packageManagerDependencies" };

bool pnpm_lock_fits(struct str text)
{
    struct str rest = text, first = lockfile_next_line(&rest);
    if (str_starts(first, "lockfileVersion:"))
        return true;
    /* Early files of version 5 are in alphabetical order. */
    return str_eat_suffix(&first, ":") && str_is_word(first, "") && str_contains(text, "\nlockfileVersion:");
}

static bool read_version(struct pnpm_lock *lock, const struct conf_node *node, struct err *err)
{
    int64_t major;
    if (!str_to_int(str_before(node->text, '.'), &major) || (major != 5 && major != 6 && major != 9))
        return lockfile_fail_version(&lock->file, node->line, node->text, "5, 6 and 9", err);
    lock->document.major = major;
    return true;
}

/* "name: version", or a map that holds the version beside what package.json asked for. */
static bool read_reference(struct pnpm_lock *lock, const struct conf_node *node, struct err *err)
{
    struct arena *scratch = lock->file.reading->scratch;
    struct lock_reference reference = { .line = node->line };
    struct str version = node->kind == CONF_MAP ? conf_last_text(node, "version") : node->text;
    if (version.len == 0)
        return conf_fail(node, err, "it has no version; is the file cut short?");
    return arena_copy(scratch, node->key, &reference.name, err) &&
           arena_copy(scratch, version, &reference.spec, err) &&
           LIST_PUSH(scratch, &lock->document.references, reference, err);
}

static bool read_references(struct pnpm_lock *lock, const struct conf_node *owner, struct err *err)
{
    if (owner->kind != CONF_MAP)
        return conf_fail(owner, err, "expected a map; is the file cut short?");
    for (size_t i = 0; i < COUNT(groups); i++) {
        const struct conf_node *group = conf_last(owner, groups[i]);
        if (group && group->kind != CONF_MAP)
            return conf_fail(group, err, "expected a map; is the file cut short?");
        for (size_t j = 0; group && j < group->children.count; j++)
            if (!read_reference(lock, &group->children.items[j], err))
                return false;
    }
    return true;
}

/* Gives the place too, which is empty if the client asks its registry. */
static enum need_source source_of(const struct conf_node *resolution, struct str *place)
{
    static const char *const of_tarballs[] = { "integrity", "tarball", "shasum" };
    struct str type = conf_last_text(resolution, "type");
    *place = conf_last_text(resolution, str_is(type, "directory") ? "directory"
                                        : str_is(type, "git")     ? "repo"
                                                                  : "tarball");
    if (str_is(type, "directory"))
        return FROM_FOLDER;
    for (size_t i = 0; i < resolution->children.count; i++) {
        const struct conf_node *member = &resolution->children.items[i];
        if (member->kind != CONF_TEXT || !str_is_any(member->key, of_tarballs, COUNT(of_tarballs)))
            return FROM_URL;
    }
    return FROM_REGISTRY;
}

static bool is_optional(const struct conf_node *node)
{
    return str_is_nocase(conf_last_text(node, "optional"), "true");
}

static bool read_package(struct pnpm_lock *lock, const struct conf_node *node, struct err *err)
{
    struct arena *scratch = lock->file.reading->scratch;
    const struct conf_node *resolution = conf_last(node, "resolution");
    if (!resolution || resolution->kind != CONF_MAP)
        return conf_fail(node, err, "it has no resolution; is the file cut short?");
    if (map_get(&lock->document.package_keys, node->key))
        return conf_fail(node, err, "it has two entries");
    struct package *package = ARENA_NEW(scratch, struct package, 1, err);
    if (!package)
        return false;
    struct lock_entry *entry = &package->entry;
    *entry = (struct lock_entry){ .line = node->line, .optional = is_optional(node) };
    package->source = source_of(resolution, &entry->url);
    return arena_copy(scratch, node->key, &package->key, err) &&
           arena_copy(scratch, entry->url, &entry->url, err) &&
           arena_copy(scratch, conf_last_text(node, "name"), &entry->name, err) &&
           arena_copy(scratch, conf_last_text(node, "version"), &entry->version, err) &&
           map_put(&lock->document.package_keys, package->key, package, err) &&
           LIST_PUSH(scratch, &lock->document.packages, package, err) && read_references(lock, node, err);
}

static bool read_snapshot(struct pnpm_lock *lock, const struct conf_node *node, struct err *err)
{
    struct arena *scratch = lock->file.reading->scratch;
    struct snapshot snapshot = { .line = node->line, .optional = is_optional(node) };
    /* pnpm merges a snapshot with its package, so these would change what it downloads. */
    if (conf_last(node, "name") || conf_last(node, "version") || conf_last(node, "resolution"))
        return conf_fail(node, err, "a snapshot has no name, version or resolution of its own");
    return arena_copy(scratch, node->key, &snapshot.key, err) &&
           map_put(&lock->document.snapshot_keys, snapshot.key, lock, err) &&
           LIST_PUSH(scratch, &lock->document.snapshots, snapshot, err) && read_references(lock, node, err);
}

/* Before version 9, only the keys of registry releases start with a slash. Others give nothing. */
static struct str split_key(int64_t major, struct str key, struct str *version)
{
    struct str name;
    *version = STR_NONE;
    if (major == 9)
        return lockfile_split(key, version);
    if (!str_eat(&key, "/"))
        return STR_NONE;
    if (major == 6) {
        name = lockfile_split(key, version);
    } else {
        size_t scope = str_starts(key, "@") ? str_before(key, '/').len + 1 : 0;
        name = str_head(key, scope + str_before(str_skip(key, scope), '/').len);
        *version = str_skip(key, name.len + 1);
    }
    *version = str_before(str_before(*version, '('), '_');
    return name;
}

static bool contradicts(struct str field, struct str from_key)
{
    return field.len > 0 && !str_eq(field, from_key);
}

static bool add_package(struct pnpm_lock *lock, const struct package *package, struct err *err)
{
    struct lock_entry entry = package->entry;
    struct str version, name = split_key(lock->document.major, package->key, &version);
    struct semver parsed;
    bool is_release = semver_parse(version, true, &parsed);
    if (is_release && (contradicts(entry.name, name) || contradicts(entry.version, version)))
        return reading_fail(lock->file.reading, entry.line, err,
                            "'" STR_FMT "' holds another name or version", STR_ARG(package->key));
    entry.name = name.len > 0 ? name : entry.name.len > 0 ? entry.name : package->key;
    if (!is_release || package->source != FROM_REGISTRY) {
        entry.version = entry.url.len > 0 ? entry.url : version.len > 0 ? version : package->key;
        return lockfile_add_place(&lock->file, &entry,
                                  package->source == FROM_FOLDER ? FROM_FOLDER : FROM_URL, err);
    }
    entry.version = version;
    /* A tarball may be given from the registry's root. */
    if (!str_contains(entry.url, ":") && !str_starts(entry.url, "//") &&
        tarball_path_is_of(entry.url, name, version))
        entry.url = STR_NONE;
    if (entry.url.len > 0 && !str_contains(entry.url, "://")) {
        entry.version = entry.url;
        return lockfile_add_place(&lock->file, &entry, FROM_URL, err);
    }
    return lockfile_add(&lock->file, &entry, err);
}

static bool fail_missing(const struct pnpm_lock *lock, size_t line, struct str key, const char *section,
                         struct err *err)
{
    return reading_fail(lock->file.reading, line, err,
                        "'" STR_FMT "' is not among the %s; is the file cut short?", STR_ARG(key), section);
}

/* A package is optional if all its snapshots are. */
static bool join_snapshots(struct pnpm_lock *lock, struct err *err)
{
    const struct document *document = &lock->document;
    for (size_t i = 0; i < document->snapshots.count; i++) {
        const struct snapshot *snapshot = &document->snapshots.items[i];
        struct package *package = map_get(&document->package_keys, str_before(snapshot->key, '('));
        if (!package && !(package = map_get(&document->package_keys, snapshot->key)))
            return fail_missing(lock, snapshot->line, snapshot->key, "packages", err);
        package->entry.optional = snapshot->optional && (package->entry.optional || !package->has_snapshot);
        package->has_snapshot = true;
    }
    return true;
}

/* What follows the name is either the rest of a key or, for an alias or another source, a whole one. */
static bool follow(struct pnpm_lock *lock, const struct lock_reference *reference, struct err *err)
{
    const struct document *document = &lock->document;
    struct lock_entry link = { .line = reference->line, .name = reference->name, .version = reference->spec };
    if (str_starts(reference->spec, "link:"))
        return lockfile_add_place(&lock->file, &link, FROM_FOLDER, err);
    bool has_snapshots = document->major == 9;
    const struct map *keys = has_snapshots ? &document->snapshot_keys : &document->package_keys;
    struct str key;
    if (!arena_printf(lock->file.reading->scratch, &key, err, "%s" STR_FMT "%c" STR_FMT,
                      has_snapshots ? "" : "/", STR_ARG(reference->name), document->major == 5 ? '/' : '@',
                      STR_ARG(reference->spec)))
        return false;
    return map_get(keys, key) || map_get(keys, reference->spec) ||
           fail_missing(lock, reference->line, key, has_snapshots ? "snapshots" : "packages", err);
}

static bool finish_document(struct pnpm_lock *lock, struct err *err)
{
    struct reading *reading = lock->file.reading;
    const struct document *document = &lock->document;
    if (!document->major)
        return reading_fail(reading, document->line, err, "there is no lockfileVersion");
    if (!join_snapshots(lock, err))
        return false;
    for (size_t i = 0; i < document->references.count; i++)
        if (!follow(lock, &document->references.items[i], err))
            return false;
    for (size_t i = 0; i < document->packages.count; i++)
        if (!add_package(lock, document->packages.items[i], err))
            return false;
    return true;
}

static bool read_top_level(struct pnpm_lock *lock, const struct conf_node *node, struct err *err)
{
    static const char *const sections[] = { "importers", "packages", "snapshots", "specifiers" };
    if (str_is(node->key, "lockfileVersion"))
        return read_version(lock, node, err);
    lock->has_hooks |= str_is(node->key, "pnpmfileChecksum");
    if (str_is_any(node->key, sections, COUNT(sections)) || str_is_any(node->key, groups, COUNT(groups)))
        return conf_fail(node, err, "expected a map; is the file cut short?");
    return true;
}

static bool visit(void *context, const struct conf_piece *piece, struct err *err)
{
    struct pnpm_lock *lock = context;
    struct arena *scratch = lock->file.reading->scratch;
    if (piece->document != lock->document.number) {
        if (lock->document.number > 0 && !finish_document(lock, err))
            return false;
        lock->document = (struct document){ .number = piece->document,
                                            .line = piece->node->line,
                                            .package_keys.arena = scratch,
                                            .snapshot_keys.arena = scratch };
    }
    lock->has_patches |= str_is(piece->section, "patchedDependencies");
    if (piece->section.len == 0)
        return read_top_level(lock, piece->node, err);
    if (str_is(piece->section, "packages"))
        return read_package(lock, piece->node, err);
    if (str_is(piece->section, "snapshots"))
        return read_snapshot(lock, piece->node, err);
    if (str_is(piece->section, "importers"))
        return read_references(lock, piece->node, err);
    return !str_is_any(piece->section, groups, COUNT(groups)) || read_reference(lock, piece->node, err);
}

static bool read_lock(struct reading *reading, struct err *err)
{
    struct pnpm_lock lock = { .file.reading = reading, .document.line = 1 };
    const struct conf_visitor visitor = { .split_sections = true, .visit = visit, .context = &lock };
    return conf_stream(reading->scratch, reading->source->path, reading->source->text, &visitor, err) &&
           finish_document(&lock, err) && lockfile_finish(&lock.file, err) &&
           (!lock.has_patches || reading_note(reading, err, "patches are not followed.")) &&
           (!lock.has_hooks || reading_note(reading, err, "the hooks of the pnpmfile are not followed."));
}

bool pnpm_lock_read(struct arena *arena, const struct project_source *source, struct project_file *out,
                    struct err *err)
{
    return reading_run(arena, source, read_lock, out, err);
}
