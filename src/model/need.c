#include "model/need.h"

/* A bundled package is inside its parent, and a peer is left to the project. */
static bool is_fetched(const struct need *need)
{
    return need->kind != NEED_BUNDLED && need->kind != NEED_PEER && need->kind != NEED_OPTIONAL_PEER &&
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

struct str need_version(const struct need *need)
{
    struct str version = need->exact ? str_trim(need->range) : STR_NONE;
    while (str_eat(&version, "="))
        continue;
    return str_trim(version);
}

bool needs_have_url_peer(const struct needs *needs)
{
    for (size_t i = 0; i < needs->list.count; i++)
        if (needs->list.items[i].kind == NEED_PEER && needs->list.items[i].source == FROM_URL)
            return true;
    return false;
}
