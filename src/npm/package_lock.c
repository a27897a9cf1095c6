/* package-lock.json and npm-shrinkwrap.json. npm 6 installs from the tree in "dependencies", and later
 * versions from the folders in "packages". A file may have both and they need not agree, so both are read. */
#include "npm/declarations.h"
#include "npm/lockfile.h"
#include "npm/project_readers.h"

#define NESTING_MAX 64
#define MODULES "node_modules/"

struct folder {
    struct str path, json;
    struct lock_entry entry;
    struct folder *parent; /* whose node_modules it is in */
    struct map children;   /* by the name that they are installed under */
    const struct folder *bundler;
    bool is_link, claims_bundled;
};

typedef LIST(struct folder *) folder_list;

struct package_lock {
    struct lockfile file;
    folder_list folders;
    struct map by_path;
    size_t bundled; /* how many entries were left out for that */
};

bool package_lock_fits(struct str text)
{
    static const char *const version[] = { "lockfileVersion" };
    return json_has_member(text, version, 1);
}

/* npm has written `false` and `null` for a text that is absent. */
static bool read_text(struct reading *reading, struct str value, struct str *out, struct err *err)
{
    if (value.len > 0 && !scan_is_string(value) && !str_is(value, "false") && !str_is(value, "null"))
        return reading_fail(reading, reading_line(reading, value.ptr), err, "expected a string");
    return string_text(reading->scratch, value, out, err);
}

/* The members that both sections have. The name is the member's own. */
static bool read_entry(struct reading *reading, const struct scan_member *member, struct lock_entry *out,
                       struct err *err)
{
    struct str version, url, optional;
    const struct scan_field fields[] = { { "version", &version },
                                         { "resolved", &url },
                                         { "optional", &optional } };
    scan_fields(member->value, fields, COUNT(fields));
    *out = (struct lock_entry){ .line = reading_line(reading, member->text.ptr),
                                .optional = str_is(optional, "true") };
    if (!scan_is_object(member->value))
        return reading_fail(reading, out->line, err, "an entry must be an object");
    return member_name(reading->scratch, member, &out->name, err) &&
           read_text(reading, version, &out->version, err) && read_text(reading, url, &out->url, err);
}

/* Splits "a/node_modules/@s/b" into "a" and "@s/b". False for a folder that is in no node_modules. */
static bool split_path(struct str path, struct str *parent, struct str *name)
{
    struct str above = STR_NONE, last = path;
    str_cut_last(path, '/', &above, &last);
    struct str scope = str_after_last(above, '/');
    *name = str_starts(scope, "@") ? str_skip(path, above.len - scope.len) : last;
    *parent = str_head(path, path.len - name->len);
    return str_eat_suffix(parent, MODULES) && (parent->len == 0 || str_eat_suffix(parent, "/"));
}

/* npm would normalise "node_modules/./a/" and install there, where split_path sees no package. */
static bool is_normal_path(struct str path)
{
    while (str_eat(&path, "../"))
        continue;
    if (str_is(path, ".."))
        return true;
    if (str_ends(path, "/") || str_contains(path, "\\"))
        return false;
    for (struct str segment; str_next(&path, '/', &segment);)
        if (segment.len == 0 || str_is(segment, ".") || str_is(segment, ".."))
            return false;
    return true;
}

static bool read_folder(struct package_lock *lock, const struct scan_member *member, struct err *err)
{
    struct reading *reading = lock->file.reading;
    struct folder *folder = ARENA_NEW(reading->scratch, struct folder, 1, err);
    if (!folder || !read_entry(reading, member, &folder->entry, err))
        return false;
    struct str name, link, bundled;
    const struct scan_field fields[] = { { "name", &name }, { "link", &link }, { "inBundle", &bundled } };
    scan_fields(member->value, fields, COUNT(fields));
    folder->path = folder->entry.name;
    folder->json = member->value;
    folder->children.arena = reading->scratch;
    folder->is_link = str_is(link, "true");
    folder->claims_bundled = str_is(bundled, "true");
    if (!is_normal_path(folder->path))
        return reading_fail(reading, folder->entry.line, err, "'" STR_FMT "' is not a plain relative path",
                            STR_ARG(folder->path));
    if (map_get(&lock->by_path, folder->path))
        return reading_fail(reading, folder->entry.line, err, "'" STR_FMT "' has two entries",
                            STR_ARG(folder->path));
    return read_text(reading, name, &folder->entry.name, err) &&
           map_put(&lock->by_path, folder->path, folder, err) &&
           LIST_PUSH(reading->scratch, &lock->folders, folder, err);
}

static bool attach(struct package_lock *lock, struct folder *folder, struct err *err)
{
    struct str parent, name;
    bool is_installed = split_path(folder->path, &parent, &name);
    if (folder->entry.name.len == 0)
        folder->entry.name = name;
    if (!is_installed)
        return true;
    folder->parent = map_get(&lock->by_path, parent);
    return lockfile_define(&lock->file, name, err) &&
           (!folder->parent || map_put(&folder->parent->children, name, folder, err));
}

/* A workspace, a linked folder or the project itself: its files are there before the install. */
static bool is_own(const struct folder *folder)
{
    struct str parent, name;
    return folder->path.len == 0 || (folder->entry.url.len == 0 && !split_path(folder->path, &parent, &name));
}

/* Finds a name as Node does from `from`, but no further up than the bundler. */
static bool claim(struct arena *arena, const struct folder *bundler, const struct folder *from,
                  struct str name, folder_list *queue, struct err *err)
{
    for (size_t i = 0; from && from != bundler->parent && i < NESTING_MAX; from = from->parent, i++) {
        struct folder *found = map_get(&from->children, name);
        if (found && (found->bundler || !found->claims_bundled))
            return true;
        if (found) {
            found->bundler = bundler;
            return LIST_PUSH(arena, queue, found, err);
        }
    }
    return true;
}

/* npm does not believe "inBundle": a bundle is what its package names, and what that needs. */
static bool mark_bundle(struct arena *arena, const struct folder *bundler, struct err *err)
{
    static const char *const groups[] = { "dependencies", "optionalDependencies", "peerDependencies" };
    folder_list queue = { 0 };
    struct str name;
    for (struct scan scan = scan_array(scan_get(bundler->json, "bundleDependencies"));
         scan_item(&scan, &name);)
        if (!scan_text(arena, name, &name, err) || !claim(arena, bundler, bundler, name, &queue, err))
            return false;
    struct scan_member member;
    for (size_t i = 0; i < queue.count; i++)
        for (size_t g = 0; g < COUNT(groups); g++)
            for (struct scan scan = scan_object(scan_get(queue.items[i]->json, groups[g]));
                 scan_member(&scan, &member);)
                if (!claim(arena, bundler, queue.items[i], member.name, &queue, err))
                    return false;
    return true;
}

static bool refer_to_group(struct package_lock *lock, struct str group, struct err *err)
{
    struct reading *reading = lock->file.reading;
    struct scan_member member;
    for (struct scan scan = scan_object(group); scan_member(&scan, &member);) {
        if (map_get(&lock->file.keys, member.name))
            continue;
        struct lock_reference reference = { .line = reading_line(reading, member.text.ptr) };
        if (!member_name(reading->scratch, &member, &reference.name, err) ||
            !read_text(reading, member.value, &reference.spec, err))
            return false;
        reference.key = reference.name;
        if (!lockfile_refer(&lock->file, reference, err))
            return false;
    }
    return true;
}

static bool add_folder(struct package_lock *lock, const struct folder *folder, struct err *err)
{
    struct lock_entry entry = folder->entry;
    if (folder->is_link) {
        entry.version = entry.url;
        return lockfile_add_place(&lock->file, &entry, FROM_FOLDER, err);
    }
    if (folder->bundler && entry.url.len == 0) {
        lock->bundled++;
        return true;
    }
    if (!is_own(folder))
        return lockfile_add(&lock->file, &entry, err) &&
               refer_to_group(lock, scan_get(folder->json, "dependencies"), err);
    /* npm installs nothing for a folder outside the project, or one that nothing links to any more. */
    if (str_is(str_before(folder->path, '/'), "..") || str_is(scan_get(folder->json, "extraneous"), "true"))
        return true;
    return refer_to_group(lock, scan_get(folder->json, "dependencies"), err) &&
           (folder->path.len > 0 || refer_to_group(lock, scan_get(folder->json, "devDependencies"), err));
}

static bool read_folders(struct package_lock *lock, struct str packages, struct err *err)
{
    struct scan_member member;
    for (struct scan scan = scan_object(packages); scan_member(&scan, &member);)
        if (!read_folder(lock, &member, err))
            return false;
    const folder_list folders = lock->folders;
    for (size_t i = 0; i < folders.count; i++)
        if (!attach(lock, folders.items[i], err))
            return false;
    for (size_t i = 0; i < folders.count; i++)
        if (!is_own(folders.items[i]) && !folders.items[i]->is_link &&
            !mark_bundle(lock->file.reading->scratch, folders.items[i], err))
            return false;
    for (size_t i = 0; i < folders.count; i++)
        if (!add_folder(lock, folders.items[i], err))
            return false;
    return true;
}

/* `in_archive`: an entry above is unpacked from one, which could hold these. What the project itself bundles
 * is marked alike, but is downloaded. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by NESTING_MAX */
static bool read_tree(struct package_lock *lock, struct str tree, size_t depth, bool in_archive,
                      struct err *err)
{
    struct reading *reading = lock->file.reading;
    struct scan_member member;
    for (struct scan scan = scan_object(tree); scan_member(&scan, &member);) {
        struct lock_entry entry;
        struct str flag, nested;
        const struct scan_field fields[] = { { "bundled", &flag }, { "dependencies", &nested } };
        scan_fields(member.value, fields, COUNT(fields));
        if (!read_entry(reading, &member, &entry, err))
            return false;
        if (depth > NESTING_MAX)
            return reading_fail(reading, entry.line, err, "packages are nested deeper than %d levels",
                                NESTING_MAX);
        bool is_bundled = str_is(flag, "true");
        if (is_bundled && in_archive && entry.url.len == 0)
            lock->bundled += lock->folders.count == 0;
        else if (!lockfile_add(&lock->file, &entry, err))
            return false;
        bool is_archive = !is_bundled && !str_starts(entry.version, "file:");
        if (!read_tree(lock, nested, depth + 1, in_archive || is_archive, err))
            return false;
    }
    return true;
}

static bool check_section(struct reading *reading, struct str section, struct err *err)
{
    return section.len == 0 || scan_is_object(section) ||
           reading_fail(reading, reading_line(reading, section.ptr), err, "expected an object");
}

static bool is_known_version(struct str value)
{
    static const char *const versions[] = { "1", "2", "3" };
    if (str_eat(&value, "\""))
        str_eat_suffix(&value, "\"");
    str_eat_suffix(&value, ".0");
    return str_is_any(value, versions, COUNT(versions));
}

static bool read_lock(struct reading *reading, struct err *err)
{
    struct package_lock lock = { .file.reading = reading, .by_path.arena = reading->scratch };
    struct str root, version, packages, tree;
    if (!reading_json(reading, &root, err))
        return false;
    const struct scan_field fields[] = { { "lockfileVersion", &version },
                                         { "packages", &packages },
                                         { "dependencies", &tree } };
    scan_fields(root, fields, COUNT(fields));
    if (version.len > 0 && !is_known_version(version))
        return lockfile_fail_version(&lock.file, reading_line(reading, version.ptr), version, "1, 2 and 3",
                                     err);
    if (version.len + packages.len + tree.len == 0)
        return reading_fail(reading, 1, err, "there is no lockfileVersion");
    if (!check_section(reading, packages, err) || !check_section(reading, tree, err) ||
        !read_folders(&lock, packages, err) || !read_tree(&lock, tree, 1, false, err) ||
        !lockfile_finish(&lock.file, err))
        return false;
    return lock.bundled == 0 ||
           reading_note(reading, err, "packages that come bundled inside others are left out (%zu).",
                        lock.bundled);
}

bool package_lock_read(struct arena *arena, const struct project_source *source, struct project_file *out,
                       struct err *err)
{
    return reading_run(arena, source, read_lock, out, err);
}
