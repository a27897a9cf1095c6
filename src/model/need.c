#include "model/need.h"

/* npm fetches a required peer like any dependency. But many a release has one that names a folder or a
 * catalog of its authors' workspace, which leads nowhere, and is met by the project's own copy. */
static bool is_remote_peer(const struct need *need)
{
    return need->source == FROM_URL && !str_starts(need->range, "catalog:") &&
           !str_starts(need->range, "file:");
}

static bool is_fetched(const struct need *need)
{
    if (need->kind == NEED_PEER)
        return is_remote_peer(need);
    return need->kind != NEED_BUNDLED && need->kind != NEED_OPTIONAL_PEER &&
           marker_holds_with(need->marker, &(str_list){ 0 }) != TRUTH_NO;
}

const struct need *needs_find_url(const struct needs *needs)
{
    for (size_t i = 0; i < needs->list.count; i++) {
        const struct need *need = &needs->list.items[i];
        if ((need->source == FROM_URL || need->source == FROM_FOLDER) && is_fetched(need))
            return need;
    }
    return NULL;
}

const struct need *needs_find_bundled_url(const struct needs *needs)
{
    for (size_t i = 0; i < needs->list.count; i++)
        if (needs->list.items[i].kind == NEED_BUNDLED && needs->list.items[i].source == FROM_URL)
            return &needs->list.items[i];
    return NULL;
}

struct str need_version(const struct need *need)
{
    struct str version = need->exact ? str_trim(need->range) : STR_NONE;
    while (str_eat(&version, "="))
        continue;
    return str_trim(version);
}
