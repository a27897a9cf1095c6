/* The yarn.lock of Yarn 1, which looks like YAML but is not:
 *
 *     ms@^2.1.1, "old-ms@npm:ms@2":
 *       version "2.1.3"
 *       resolved "https://registry.example/ms/-/ms-2.1.3.tgz#574c"
 *       dependencies:
 *         "@scope/name" "^1.0.0"
 */
#include "base/url.h"
#include "model/npm_spec.h"
#include "npm/declarations.h"
#include "npm/lockfile.h"
#include "npm/project_readers.h"

#define HEADER "# yarn lockfile v"
#define TAB_WIDTH 8

struct block {
    size_t line;
    str_list patterns;
    struct str version, url;
};

struct classic_lock {
    struct lockfile file;
    LIST(struct block) blocks;
    size_t line;
    size_t field_indent; /* of the current block; 0 before its first field */
    struct str group;    /* the field that deeper lines belong to */
};

/* The version that the comments at the top name, if they do. */
static struct str header_version(struct str text, size_t *line_number)
{
    struct str line;
    for (*line_number = 1; str_next(&text, '\n', &line); ++*line_number) {
        line = str_trim(line);
        if (str_eat(&line, HEADER))
            return str_before(line, ' ');
        if (line.len > 0 && !str_starts(line, "#"))
            break;
    }
    return STR_NONE;
}

bool yarn_classic_fits(struct str text)
{
    size_t line;
    struct str rest = text, first = lockfile_next_line(&rest), second = lockfile_next_line(&rest);
    bool has_patterns = str_contains(first, "@") && str_ends(first, ":");
    if (header_version(text, &line).len > 0)
        return first.len == 0 || str_contains(first, ":");
    return has_patterns && (str_starts(second, "version ") || str_starts(second, "\"version\" "));
}

static bool fail(const struct classic_lock *lock, const char *cause, struct err *err)
{
    return reading_fail(lock->file.reading, lock->line, err, "%s", cause);
}

static bool is_bare(char c)
{
    return !ascii_is_space(c) && !ascii_is_one_of(c, ":,\"");
}

static bool at_end(struct str rest)
{
    return rest.len == 0 || str_starts(rest, "#");
}

static bool eat_mark(struct str *rest, const char *mark)
{
    bool found = str_eat(rest, mark);
    str_eat_while(rest, ascii_is_space);
    return found;
}

/* A bare word or a JSON string, and the spaces after it. */
static bool eat_word(const struct classic_lock *lock, struct str *rest, struct str *out, struct err *err)
{
    if (scan_is_string(*rest)) {
        struct scan scan = { .rest = *rest };
        struct str quoted;
        if (!scan_item(&scan, &quoted))
            return fail(lock, "a quote is not closed; is the file cut short?", err);
        if (!string_text(lock->file.reading->scratch, quoted, out, err))
            return false;
        *rest = str_skip(*rest, quoted.len);
    } else if (at_end(*rest) || (*out = str_eat_while(rest, is_bare)).len == 0) {
        return fail(lock, "a word is missing; is the file cut short?", err);
    }
    str_eat_while(rest, ascii_is_space);
    return true;
}

static bool read_patterns(struct classic_lock *lock, struct str rest, struct err *err)
{
    struct arena *scratch = lock->file.reading->scratch;
    struct block block = { .line = lock->line };
    do {
        struct str pattern = STR_NONE;
        if (!eat_word(lock, &rest, &pattern, err) || !LIST_PUSH(scratch, &block.patterns, pattern, err))
            return false;
    } while (eat_mark(&rest, ","));
    if (!eat_mark(&rest, ":") || !at_end(rest))
        return fail(lock, "expected NAME@RANGE and a colon", err);
    /* The file is sorted by each block's first pattern, so that one is defined last. */
    for (size_t i = block.patterns.count; i > 0; i--)
        if (!lockfile_define(&lock->file, block.patterns.items[i - 1], err))
            return false;
    lock->field_indent = 0;
    lock->group = STR_NONE;
    return LIST_PUSH(scratch, &lock->blocks, block, err);
}

static bool read_reference(struct classic_lock *lock, struct str name, struct str range, struct err *err)
{
    struct lock_reference reference = { .line = lock->line, .name = name, .spec = range };
    reference.optional = str_is(lock->group, "optionalDependencies");
    if (!reference.optional && !str_is(lock->group, "dependencies"))
        return true;
    return arena_printf(lock->file.reading->scratch, &reference.key, err, STR_FMT "@" STR_FMT, STR_ARG(name),
                        STR_ARG(range)) &&
           lockfile_refer(&lock->file, reference, err);
}

static bool read_field(struct classic_lock *lock, size_t indent, struct str rest, struct err *err)
{
    lock->field_indent = lock->field_indent ? lock->field_indent : indent;
    bool is_nested = indent > lock->field_indent;
    if (lock->blocks.count == 0 || indent < lock->field_indent || (is_nested && lock->group.len == 0))
        return fail(lock, "the indentation is wrong", err);
    struct str key = STR_NONE, value = STR_NONE;
    if (!eat_word(lock, &rest, &key, err))
        return false;
    bool opens_group = eat_mark(&rest, ":") && at_end(rest) && !is_nested;
    if (!opens_group && !eat_word(lock, &rest, &value, err))
        return false;
    if (!at_end(rest))
        return fail(lock, "expected one key and one value", err);
    if (is_nested)
        return read_reference(lock, key, value, err);

    struct block *block = &lock->blocks.items[lock->blocks.count - 1];
    lock->group = opens_group ? key : STR_NONE;
    if (str_is(key, "version"))
        block->version = value;
    else if (str_is(key, "resolved"))
        block->url = value;
    return true;
}

static bool read_lines(struct classic_lock *lock, struct str text, struct err *err)
{
    struct str line;
    for (lock->line = 1; str_next(&text, '\n', &line); lock->line++) {
        struct str margin = str_eat_while(&line, ascii_is_space);
        size_t indent = 0;
        for (size_t i = 0; i < margin.len; i++)
            indent += margin.ptr[i] == '\t' ? TAB_WIDTH : 1;
        if (!at_end(line) && !(indent ? read_field(lock, indent, line, err) : read_patterns(lock, line, err)))
            return false;
    }
    return true;
}

/* From each pattern to its strongest reference. The project's own are not in the file. */
static bool index_references(const struct classic_lock *lock, struct map *index, struct err *err)
{
    for (size_t i = 0; i < lock->file.references.count; i++) {
        struct lock_reference *reference = &lock->file.references.items[i];
        if ((!reference->optional || !map_get(index, reference->key)) &&
            !map_put(index, reference->key, reference, err))
            return false;
    }
    return true;
}

static bool parse_pattern(const struct classic_lock *lock, struct str pattern, struct need *out,
                          struct err *err)
{
    struct str range, name = lockfile_split(pattern, &range);
    return npm_need_parse(lock->file.reading->scratch, name, range, out, err);
}

/* Only a folder has no URL. Ranges share its block when "resolutions" sends them there. */
static bool add_folder(struct classic_lock *lock, const struct block *block, struct err *err)
{
    bool found = false;
    for (size_t i = 0; i < block->patterns.count; i++) {
        struct need need;
        if (!parse_pattern(lock, block->patterns.items[i], &need, err))
            return false;
        if (need.source != FROM_FOLDER && need.source != FROM_URL)
            continue;
        found = true;
        struct lock_entry entry = { .line = block->line, .name = need.name, .version = need.range };
        if (!lockfile_add_place(&lock->file, &entry, need.source, err))
            return false;
    }
    return found || reading_fail(lock->file.reading, block->line, err,
                                 "'" STR_FMT "' is not resolved; is the file cut short?",
                                 STR_ARG(block->patterns.items[0]));
}

static bool add_block(struct classic_lock *lock, const struct block *block, const struct map *references,
                      struct err *err)
{
    /* They are read again for each pattern. */
    if (block->url.len + block->version.len > URL_MAX)
        return reading_fail(lock->file.reading, block->line, err, "the version and URL are over %zu bytes",
                            URL_MAX);
    if (block->url.len == 0)
        return add_folder(lock, block, err);
    for (size_t i = 0; i < block->patterns.count; i++) {
        const struct lock_reference *reference = map_get(references, block->patterns.items[i]);
        struct need need;
        if (!parse_pattern(lock, block->patterns.items[i], &need, err))
            return false;
        struct lock_entry entry = { .line = block->line, .name = need.name, .url = block->url };
        entry.version = need.source == FROM_REGISTRY ? block->version : STR_NONE;
        entry.optional = reference && reference->optional;
        if (!lockfile_add(&lock->file, &entry, err))
            return false;
    }
    return true;
}

static bool read_lock(struct reading *reading, struct err *err)
{
    struct classic_lock lock = { .file.reading = reading };
    struct map references = { .arena = reading->scratch };
    struct str version = header_version(reading->source->text, &lock.line);
    if (version.len > 0 && !str_is(version, "1"))
        return lockfile_fail_version(&lock.file, lock.line, version, "1", err);
    if (!read_lines(&lock, reading->source->text, err) || !index_references(&lock, &references, err))
        return false;
    if (version.len == 0 && lock.blocks.count == 0)
        return reading_fail(reading, lock.line - 1, err, "there are only comments; is the file cut short?");
    for (size_t i = 0; i < lock.blocks.count; i++)
        if (!add_block(&lock, &lock.blocks.items[i], &references, err))
            return false;
    return lockfile_check_end(&lock.file, err) && lockfile_finish(&lock.file, err);
}

bool yarn_classic_read(struct arena *arena, const struct project_source *source, struct project_file *out,
                       struct err *err)
{
    return reading_run(arena, source, read_lock, out, err);
}
