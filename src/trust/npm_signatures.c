#include "trust/npm_signatures.h"

#include "base/scan.h"

/* Whether it has a hash function in common with the artifact, and yet no digest. */
static bool contradicts(struct str integrity, const struct artifact *artifact)
{
    bool is_comparable = false;
    for (struct str item, name, base64; str_next(&integrity, ' ', &item);) {
        struct digest stated;
        if (!str_cut(str_before(item, '?'), '-', &name, &base64) || !digest_kind_named(name) ||
            !digest_from_base64(digest_kind_named(name), base64, &stated))
            continue;
        for (size_t i = 0; i < COUNT(artifact->digests); i++) {
            if (digest_eq(&stated, &artifact->digests[i]))
                return false;
            is_comparable = is_comparable || stated.kind == artifact->digests[i].kind;
        }
    }
    return is_comparable;
}

/* Only a key's end counts, since a registry signs old releases anew when it changes its key. */
static bool is_in_time(const struct material *key, struct date published)
{
    return published.source != DATE_PUBLISHED || published.ms < key->valid.end_ms;
}

static bool check_one(const material_list *keys, struct str message, struct str signature,
                      struct date published, struct err *err)
{
    bool is_right = false;
    for (size_t i = 0; i < keys->count; i++) {
        if (!key_signed(keys->items[i]->key, message, signature))
            continue;
        if (is_in_time(keys->items[i], published))
            return true;
        is_right = true;
    }
    struct id_text id = anchor_id_text(ANCHOR_NPM_SIGNATURES, keys->items[0]->anchor->id);
    return is_right
               ? err_set(
                     err, ERR_MISMATCH,
                     "the key %s had expired at the release's listed date, unless a mirror has changed that",
                     id.text)
               : err_set(err, ERR_MISMATCH, "it is not what the key %s gives for this release", id.text);
}

bool npm_signatures_verify(struct inquest *inquest, const struct artifact *artifact, struct str signatures,
                           struct str integrity, size_t *verified, struct err *err)
{
    struct fields fields = { .arena = inquest->arena, .err = err };
    struct str list = STR_NONE, message;
    if ((signatures.len && !scan_document(signatures, &list, err)) ||
        !arena_printf(inquest->arena, &message, err, STR_FMT "@" STR_FMT ":" STR_FMT, STR_ARG(artifact->name),
                      STR_ARG(artifact->version), STR_ARG(integrity)))
        return false;
    str_list items = fields_items(&fields, str_is(list, "null") ? STR_NONE : list, "", NPM_SIGNATURES_MAX);
    if (items.count && !integrity.len)
        return err_set(err, ERR_MISMATCH, "the listing lacks the dist.integrity that it covers");
    if (items.count && (str_has_control(integrity) || contradicts(integrity, artifact)))
        return err_set(err, ERR_MISMATCH,
                       "it is about other bytes: dist.integrity is not this file's digest");
    for (size_t i = 0; i < items.count; i++) {
        struct str id = fields_text(&fields, items.items[i], "keyid");
        struct str signature = fields_bytes(&fields, items.items[i], "sig");
        material_list keys;
        if (fields.failed || !inquest_find(inquest, ANCHOR_NPM_SIGNATURES, id, &keys, err) ||
            (keys.count && !check_one(&keys, message, signature, artifact->published, err)))
            return false;
        *verified += keys.count > 0;
    }
    return !fields.failed;
}
