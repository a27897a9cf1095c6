#include "trust/roots.h"

#include "trust/material.h"

#include <openssl/err.h>

bool roots_check(const struct roots *roots, const char *path, struct err *err)
{
    for (size_t i = 0; i < roots->anchors.count; i++) {
        AUTO(material_free) struct material *material = material_new(&roots->anchors.items[i], err);
        ERR_clear_error();
        if (!material)
            return err_wrap(err, "%s:%zu", path, roots->anchors.items[i].line);
    }
    return true;
}

static bool has_same(const struct roots *roots, const struct trust_anchor *anchor)
{
    for (size_t i = 0; i < roots->anchors.count; i++)
        if (roots->anchors.items[i].kind == anchor->kind && str_eq(roots->anchors.items[i].id, anchor->id))
            return true;
    return false;
}

void roots_remove(struct roots *roots, const struct roots *unwanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < roots->anchors.count; i++)
        if (!has_same(unwanted, &roots->anchors.items[i]))
            roots->anchors.items[kept++] = roots->anchors.items[i];
    roots->anchors.count = kept;
}

void roots_remove_part(struct roots *roots, bool npm_keys)
{
    size_t kept = 0;
    for (size_t i = 0; i < roots->anchors.count; i++)
        if (anchor_is_npm_key(roots->anchors.items[i].kind) != npm_keys)
            roots->anchors.items[kept++] = roots->anchors.items[i];
    roots->anchors.count = kept;
}

bool roots_add(struct arena *arena, struct roots *roots, const struct roots *newer, struct err *err)
{
    size_t counts[ANCHOR_KINDS] = { 0 };
    roots_remove(roots, newer);
    for (size_t i = 0; i < newer->anchors.count; i++)
        if (!LIST_PUSH(arena, &roots->anchors, newer->anchors.items[i], err))
            return false;
    for (size_t i = 0; i < roots->anchors.count; i++) {
        enum anchor_kind kind = roots->anchors.items[i].kind;
        if (++counts[kind] > ROOTS_OF_A_KIND_MAX)
            return err_set(err, ERR_TOO_BIG, "over %d of the kind %s would be trusted", ROOTS_OF_A_KIND_MAX,
                           anchor_kind_word(kind));
    }
    return true;
}
