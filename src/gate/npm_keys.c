#include "gate/npm_keys.h"

#include "base/emit.h"
#include "base/scan.h"
#include "gate/evidence.h"
#include "npm/npm.h"

#define KEYS_TEXT_MAX (16 * MIB)

static bool read_keys_of(struct gate *gate, struct arena *arena, const struct upstream *upstream,
                         int64_t deadline_ms, struct str *keys, struct err *err)
{
    struct str url, document, root = STR_NONE;
    if (!arena_printf(arena, &url, err, STR_FMT "%s", STR_ARG(upstream->url.text), &NPM_KEYS_PATH[1]) ||
        !evidence_at(gate, arena, upstream, url, deadline_ms, &document, err))
        return false;
    if (document.len && !scan_document(document, &root, err))
        return upstream_blame(upstream, err);
    *keys = scan_get(root, "keys");
    return true;
}

/* Each once, since mirrors of one registry have the same. */
static bool emit_keys(struct buf *json, struct map *seen, struct str keys, struct err *err)
{
    struct str key;
    for (struct scan scan = scan_array(keys); scan_item(&scan, &key);) {
        struct str id = scan_get(key, "keyid");
        if (!map_get(seen, id))
            emit_json(json, NULL, key);
        if (!map_put(seen, id, seen, err))
            return false;
    }
    return true;
}

bool gate_npm_keys(struct gate *gate, struct arena *arena, const struct ask *ask, struct str *out,
                   struct err *err)
{
    const upstream_list *upstreams = &gate->config.upstreams;
    struct buf trusted = buf_start(arena, KEYS_TEXT_MAX), json = buf_start(arena, KEYS_TEXT_MAX);
    struct map seen = { .arena = arena };
    struct str fallback;
    trust_emit_npm_keys(&trusted, ask->caller->mandate->trust);
    if (!buf_finish(&trusted, &fallback, err))
        return false;
    emit_object(&json, NULL);
    emit_array(&json, "keys");
    for (size_t i = 0; i < upstreams->count; i++) {
        struct str keys = STR_NONE;
        if (strcmp(upstreams->items[i].ecosystem, ask->ecosystem->id) == 0 &&
            (!read_keys_of(gate, arena, &upstreams->items[i], ask->deadline_ms, &keys, err) ||
             !emit_keys(&json, &seen, keys.len ? keys : scan_get(fallback, "keys"), err)))
            return false;
    }
    emit_array_end(&json);
    emit_object_end(&json);
    return buf_finish(&json, out, err);
}
