#include "gate/npm_keys.h"

#include "base/emit.h"
#include "base/scan.h"
#include "gate/evidence.h"
#include "npm/npm.h"

#define KEYS_TEXT_MAX (16 * MIB)

static bool add_keys_of(struct gate *gate, struct arena *arena, const struct upstream *upstream,
                        int64_t deadline_ms, str_list *keys, struct err *err)
{
    struct str url, document, root, key;
    if (!arena_printf(arena, &url, err, STR_FMT "%s", STR_ARG(upstream->url.text), &NPM_KEYS_PATH[1]) ||
        !evidence_at(gate, arena, upstream, url, deadline_ms, &document, err))
        return false;
    if (!document.len)
        return true;
    if (!scan_document(document, &root, err))
        return upstream_blame(upstream, err);
    for (struct scan scan = scan_array(scan_get(root, "keys")); scan_item(&scan, &key);)
        if (!LIST_PUSH(arena, keys, key, err))
            return false;
    return true;
}

bool gate_npm_keys(struct gate *gate, struct arena *arena, const struct ask *ask, struct str *out,
                   struct err *err)
{
    const upstream_list *upstreams = &gate->config.upstreams;
    str_list keys = { 0 };
    for (size_t i = 0; i < upstreams->count; i++)
        if (strcmp(upstreams->items[i].ecosystem, ask->ecosystem->id) == 0 &&
            !add_keys_of(gate, arena, &upstreams->items[i], ask->deadline_ms, &keys, err))
            return false;
    struct buf json = buf_start(arena, KEYS_TEXT_MAX);
    if (!keys.count) {
        trust_emit_npm_keys(&json, ask->caller->mandate->trust);
        return buf_finish(&json, out, err);
    }
    emit_object(&json, NULL);
    emit_array(&json, "keys");
    for (size_t i = 0; i < keys.count; i++)
        emit_json(&json, NULL, keys.items[i]);
    emit_array_end(&json);
    emit_object_end(&json);
    return buf_finish(&json, out, err);
}
