#include "gate/memo.h"

#include <stdlib.h>

#define MEMO_MEMORY_MAX (32 * MIB)
#define RANGE_TEXT_MAX 256

struct memo {
    pthread_mutex_t mutex;
    struct arena *arena; /* null while nothing is kept */
    struct map trees, names;
    int64_t revision;
};

/* A new listing starts afresh, since it may give an old version other dependencies. */
struct tree_key {
    struct sha256 package, listing;
    size_t position;
};

struct tree_entry {
    struct tree_key key;
    struct clean_tree tree;
};

struct name_entry {
    struct sha256 key;
    int64_t revision;
    str_list ranges; /* oldest first */
    bool is_tested;
    struct imitation imitation;
};

struct memo *memo_new(struct err *err)
{
    struct memo *memo = malloc(sizeof *memo);
    if (memo)
        *memo = (struct memo){ .mutex = PTHREAD_MUTEX_INITIALIZER };
    else
        err_no_memory(err);
    return memo;
}

static void forget(struct memo *memo)
{
    arena_free(TAKE(memo->arena));
    memo->trees = memo->names = (struct map){ 0 };
}

void memo_free(struct memo *memo)
{
    if (memo)
        forget(memo);
    free(memo);
}

static void *add_entry(struct memo *memo, struct map *map, struct str key, size_t size, struct err *err)
{
    if (!memo->arena)
        memo->arena = memo->trees.arena = memo->names.arena = arena_new(MEMO_MEMORY_MAX, err);
    char *entry = memo->arena ? arena_array(memo->arena, 1, size, err) : NULL;
    if (!entry)
        return NULL;
    memcpy(entry, key.ptr, key.len);
    return map_put(map, (struct str){ entry, key.len }, entry, err) ? entry : NULL;
}

/* An entry starts with its key. Null means that all has been forgotten. */
static void *entry_for(struct memo *memo, struct map *map, struct str key, size_t size)
{
    struct err full;
    void *entry = map_get(map, key);
    if (!entry && !(entry = add_entry(memo, map, key, size, &full)))
        forget(memo);
    return entry;
}

static struct tree_key key_of(const struct package *package, const struct listed_file *file)
{
    return (struct tree_key){ package->key, package->document.sha256,
                              listing_position(&package->listing, file) };
}

bool memo_recall(struct memo *memo, const struct package *package, const struct listed_file *file,
                 struct clean_tree *out)
{
    struct tree_key key = key_of(package, file);
    LOCK(&memo->mutex);
    const struct tree_entry *entry = map_get(&memo->trees, (struct str){ (const char *)&key, sizeof key });
    if (entry)
        *out = entry->tree;
    return entry;
}

void memo_keep(struct memo *memo, const struct package *package, const struct listed_file *file,
               const struct clean_tree *tree)
{
    struct tree_key key = key_of(package, file);
    LOCK(&memo->mutex);
    struct tree_entry *entry =
        entry_for(memo, &memo->trees, (struct str){ (const char *)&key, sizeof key }, sizeof *entry);
    if (!entry)
        return;
    bool knows_more = entry->tree.is_bounded && !tree->is_bounded &&
                      term_holds(&entry->tree.term, tree->term.from_ms, tree->term.epoch);
    if (!knows_more)
        entry->tree = *tree;
}

static bool has_range(const struct name_entry *entry, struct str range)
{
    for (size_t i = 0; i < entry->ranges.count; i++)
        if (str_eq(entry->ranges.items[i], range))
            return true;
    return false;
}

void memo_add_range(struct memo *memo, const struct package *package, struct str range)
{
    if (!range.len || range.len > RANGE_TEXT_MAX)
        return;
    LOCK(&memo->mutex);
    struct name_entry *entry = entry_for(memo, &memo->names, sha256_bytes(&package->key), sizeof *entry);
    if (!entry || has_range(entry, range))
        return;
    str_list *ranges = &entry->ranges;
    if (ranges->count == REACHED_RANGES_MAX)
        memmove(ranges->items, ranges->items + 1, --ranges->count * sizeof *ranges->items);
    entry->revision = ++memo->revision;
    struct err full;
    if (!arena_copy(memo->arena, range, &range, &full) || !LIST_PUSH(memo->arena, ranges, range, &full))
        forget(memo);
}

int64_t memo_ranges_revision(struct memo *memo, const struct package *package)
{
    LOCK(&memo->mutex);
    const struct name_entry *entry = map_get(&memo->names, sha256_bytes(&package->key));
    return entry ? entry->revision : 0;
}

bool memo_ranges(struct memo *memo, struct arena *arena, const struct package *package, str_list *out,
                 struct err *err)
{
    LOCK(&memo->mutex);
    const struct name_entry *entry = map_get(&memo->names, sha256_bytes(&package->key));
    struct str range;
    for (size_t i = 0; entry && i < entry->ranges.count; i++)
        if (!arena_copy(arena, entry->ranges.items[i], &range, err) || !LIST_PUSH(arena, out, range, err))
            return false;
    return true;
}

bool memo_recall_imitation(struct memo *memo, const struct package *package, struct imitation *out)
{
    LOCK(&memo->mutex);
    const struct name_entry *entry = map_get(&memo->names, sha256_bytes(&package->key));
    if (entry)
        *out = entry->imitation;
    return entry && entry->is_tested;
}

void memo_keep_imitation(struct memo *memo, const struct package *package, const struct imitation *imitation)
{
    LOCK(&memo->mutex);
    struct name_entry *entry = entry_for(memo, &memo->names, sha256_bytes(&package->key), sizeof *entry);
    if (entry) {
        entry->imitation = *imitation;
        entry->is_tested = true;
    }
}
