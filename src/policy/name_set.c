#include "policy/name_set.h"

#include "base/thread.h"
#include "policy/name_index.h"

#define NAME_SET_MEMORY_MAX ((size_t)GIB)

struct name_set {
    struct arena *arena;
    str_list names;
    struct map by_name, by_scope; /* to places in `names` */
    pthread_mutex_t indexing;
    struct name_index *_Atomic index;
};

/* "@acme" of "@acme/ui"; empty if there is none. */
static struct str scope_of(struct str name)
{
    return str_starts(name, "@") ? str_before(name, '/') : STR_NONE;
}

struct name_set *name_set_new(str_list names, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(NAME_SET_MEMORY_MAX, err);
    struct name_set *set = arena ? ARENA_NEW(arena, struct name_set, 1, err) : NULL;
    if (!set)
        return NULL;
    set->names = names;
    set->by_name.arena = set->by_scope.arena = arena;
    if (!map_reserve(&set->by_name, names.count, err))
        return NULL;
    for (size_t i = names.count; i-- > 0;) { /* backwards, so that a repeated name keeps its best rank */
        struct str *name = &names.items[i], scope = scope_of(*name);
        if (!map_put(&set->by_name, *name, name, err) ||
            (scope.len && !map_put(&set->by_scope, scope, name, err)))
            return NULL;
    }
    pthread_mutex_init(&set->indexing, NULL);
    set->arena = TAKE(arena);
    return set;
}

void name_set_free(struct name_set *set)
{
    if (!set)
        return;
    name_index_free(set->index);
    pthread_mutex_destroy(&set->indexing);
    arena_free(set->arena);
}

size_t name_set_rank(const struct name_set *set, struct str name)
{
    const struct str *place = map_get(&set->by_name, name);
    return place ? (size_t)(place - set->names.items) + 1 : 0;
}

bool name_set_owns_scope(const struct name_set *set, struct str name)
{
    struct str scope = scope_of(name);
    return scope.len && map_get(&set->by_scope, scope);
}

struct str name_set_at(const struct name_set *set, size_t rank)
{
    return set->names.items[rank - 1];
}

const struct name_index *name_set_index(const struct name_set *shared, struct err *err)
{
    struct name_set *set = (struct name_set *)shared; /* the index changes nothing that can be seen */
    if (set->index)
        return set->index;
    LOCK(&set->indexing);
    if (!set->index)
        set->index = name_index_new(set->names, err);
    return set->index;
}
