#include "policy/changes.h"

#include "base/clock.h"
#include "policy/allowlist.h"
#include "policy/entry_index.h"

bool changes_are_idle(const change_list *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        if (changes->items[i].kind != CHANGE_NONE)
            return false;
    return true;
}

static const struct entry *longest_lived(entry_list entries)
{
    const struct entry *longest = NULL;
    for (size_t i = 0; i < entries.count; i++)
        if (!longest || entries.items[i]->expires_ms > longest->expires_ms)
            longest = entries.items[i];
    return longest;
}

/* One entry for each subject, in the order of first mention. */
static bool distinct(struct arena *arena, entry_list entries, entry_list *out, struct err *err)
{
    struct entry_index index = { .groups.arena = arena };
    if (!entry_index_add_all(&index, entries, err))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        entry_list same = entry_index_same(&index, entries.items[i]);
        if (same.items[0] == entries.items[i] && !LIST_PUSH(arena, out, longest_lived(same), err))
            return false;
    }
    return true;
}

static struct change no_change(const struct entry *held)
{
    return (struct change){ CHANGE_NONE, held, *held };
}

static struct change update(const struct entry *held, const struct entry *wanted, int64_t now_ms)
{
    struct entry next = *held;
    if (!entry_is_grant(held)) {
        if (wanted->expires_ms <= held->expires_ms && wanted->since_ms >= held->since_ms)
            return no_change(held);
        next.expires_ms = MAX(held->expires_ms, wanted->expires_ms);
        next.since_ms = MIN(held->since_ms, wanted->since_ms);
    } else if (wanted->expires_ms != TIME_NEVER || held->expires_ms <= now_ms) {
        next.expires_ms = wanted->expires_ms;
    }
    next.by = wanted->by.len ? wanted->by : held->by;
    next.reason = wanted->reason.len ? wanted->reason : held->reason;
    bool is_same = next.expires_ms == held->expires_ms && next.since_ms == held->since_ms &&
                   str_eq(next.by, held->by) && str_eq(next.reason, held->reason);
    return (struct change){ is_same ? CHANGE_NONE : CHANGE_UPDATE, held, next };
}

bool changes_to_add(struct arena *arena, entry_list held, entry_list wanted, int64_t now_ms, change_list *out,
                    struct err *err)
{
    struct entry_index index = { .groups.arena = arena };
    entry_list each = { 0 };
    if (!entry_index_add_all(&index, held, err) || !distinct(arena, wanted, &each, err))
        return false;
    for (size_t i = 0; i < each.count; i++) {
        const struct entry *entry = each.items[i], *same = longest_lived(entry_index_same(&index, entry));
        struct change change =
            same ? update(same, entry, now_ms) : (struct change){ CHANGE_ADD, NULL, *entry };
        if (!LIST_PUSH(arena, out, change, err))
            return false;
    }
    return true;
}

/* The entries that can cover another. A glob cannot, since it is no root of the closure. */
static const struct allowlist *wide_allows(struct arena *arena, entry_list held, int64_t now_ms,
                                           struct err *err)
{
    entry_list wide = { 0 };
    for (size_t i = 0; i < held.count; i++) {
        const struct entry *entry = held.items[i];
        if (entry->verb == VERB_ALLOW && !entry->is_glob && entry->expires_ms > now_ms &&
            !entry_only_version(entry).len && !LIST_PUSH(arena, &wide, entry, err))
            return NULL;
    }
    return allowlist_of(arena, wide, err);
}

static bool find_cover(struct arena *arena, const struct allowlist *wide, const struct entry *entry,
                       const struct entry **out, struct err *err)
{
    entry_list named = { 0 };
    if (!entry->extras.count && !allowlist_match(arena, wide, entry->dialect, entry->name, &named, err))
        return false;
    for (size_t i = 0; i < named.count && !*out; i++)
        if (entry_includes(named.items[i], entry))
            *out = named.items[i];
    return true;
}

bool changes_to_import(struct arena *arena, entry_list held, entry_list wanted, int64_t now_ms,
                       change_list *out, struct err *err)
{
    const struct allowlist *wide = wide_allows(arena, held, now_ms, err);
    size_t start = out->count;
    if (!wide || !changes_to_add(arena, held, wanted, now_ms, out, err))
        return false;
    for (size_t i = start; i < out->count; i++) {
        struct change *change = &out->items[i];
        if (!change->held && !find_cover(arena, wide, &change->entry, &change->held, err))
            return false;
        if (change->held)
            *change = no_change(change->held);
    }
    return true;
}

static entry_list selected(struct entry_index *index, const struct selector *selector)
{
    entry_list same = entry_index_same(index, selector->entry);
    bool suffices = selector->reach == REACH_SAME || (selector->reach == REACH_NEAREST && same.count);
    return suffices ? same : entry_index_alike(index, selector->entry);
}

/* Several selectors may reach one entry, so the addresses of those that are removed are kept. */
static bool remove_once(struct map *removed, const struct entry *const *slot, change_list *out,
                        struct err *err)
{
    struct str address = { (const char *)slot, sizeof *slot };
    return map_get(removed, address) ||
           (map_put(removed, address, removed, err) &&
            LIST_PUSH(removed->arena, out, ((struct change){ CHANGE_REMOVE, *slot, **slot }), err));
}

bool changes_to_remove(struct arena *arena, entry_list held, selector_list selectors, change_list *out,
                       const struct entry **missed, struct err *err)
{
    struct entry_index index = { .groups.arena = arena };
    struct map removed = { .arena = arena };
    if (!entry_index_add_all(&index, held, err))
        return false;
    *missed = NULL;
    for (size_t i = 0; i < selectors.count; i++) {
        entry_list found = selected(&index, &selectors.items[i]);
        if (!found.count && !*missed)
            *missed = selectors.items[i].entry;
        for (size_t n = 0; n < found.count; n++)
            if (!remove_once(&removed, &found.items[n], out, err))
                return false;
    }
    return true;
}
