#include "trust/inquest.h"

#include <assert.h>

void inquest_add_time(struct inquest *inquest, int64_t ms)
{
    assert(inquest->time_count < COUNT(inquest->times_ms));
    inquest->times_ms[inquest->time_count++] = ms;
}

void inquest_note_unknown(struct inquest *inquest, enum anchor_kind kind, const char *name)
{
    if (!inquest->unknown_kinds) {
        struct buf reason = buf_fixed(inquest->unknown, sizeof inquest->unknown);
        buf_addf(&reason,
                 "the %s %.128s is not in the trust root, which may be stale (see `sandgate trust import`)",
                 anchor_kind_noun(kind), name);
    }
    inquest->unknown_kinds |= 1U << kind;
}

bool inquest_find(struct inquest *inquest, enum anchor_kind kind, struct str id, material_list *out,
                  struct err *err)
{
    assert(id.len);
    if (!trust_find(inquest->arena, inquest->trust, kind, id, out, err))
        return false;
    if (!out->count)
        inquest_note_unknown(inquest, kind, anchor_id_text(kind, id).text);
    return true;
}

const struct material *material_valid_at(const material_list *candidates, const int64_t times_ms[],
                                         size_t count, struct err *err)
{
    for (size_t i = 0; i < candidates->count; i++) {
        const struct material *material = candidates->items[i];
        const struct trust_anchor *anchor = material->anchor;
        size_t held = 0;
        while (held < count && window_has(material->valid, times_ms[held]))
            held++;
        if (held == count)
            return material;
        err_set(err, ERR_MISMATCH, "the %s %s was not valid at %s", anchor_kind_noun(anchor->kind),
                anchor_id_text(anchor->kind, anchor->id).text, time_text(times_ms[held]).text);
    }
    return NULL;
}
