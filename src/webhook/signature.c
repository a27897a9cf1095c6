#include "webhook/signature.h"

#include "base/encoding.h"
#include "base/hash.h"

#include <openssl/hmac.h>

static bool is_visible(char c)
{
    return !ascii_is_space(c);
}

static bool parse_key(struct str word, struct signing_key *out)
{
    return str_eat(&word, SIGNING_KEY_PREFIX) &&
           base64_decode(word, out->bytes, sizeof out->bytes, &out->size) && out->size >= SIGNING_KEY_MIN;
}

bool signing_keys_parse(struct str text, struct signing_keys *out, struct err *err)
{
    struct signing_keys keys = { 0 };
    do {
        text = str_trim(text);
        if (keys.count == SIGNING_KEYS_MAX)
            return err_set(err, ERR_INVALID, "expected one secret, or two during a rotation");
        if (!parse_key(str_eat_while(&text, is_visible), &keys.items[keys.count++]))
            return err_set(err, ERR_INVALID,
                           "expected whsec_ and %d to %d bytes in base64, as from "
                           "`echo whsec_$(openssl rand -base64 32)`",
                           SIGNING_KEY_MIN, SIGNING_KEY_MAX);
    } while (text.len);
    *out = keys;
    return true;
}

bool signature_make(struct arena *arena, const struct signing_keys *keys, struct str id, struct str timestamp,
                    struct str body, struct str *out, struct err *err)
{
    struct buf header = buf_start(arena, KIB);
    struct str content;
    if (!arena_printf(arena, &content, err, STR_FMT "." STR_FMT "." STR_FMT, STR_ARG(id), STR_ARG(timestamp),
                      STR_ARG(body)))
        return false;
    for (const struct signing_key *key = keys->items; key < keys->items + keys->count; key++) {
        uint8_t mac[SHA256_SIZE];
        if (!HMAC(EVP_sha256(), key->bytes, (int)key->size, (const uint8_t *)content.ptr, content.len, mac,
                  NULL))
            return err_no_memory(err);
        buf_adds(&header, header.len ? " v1," : "v1,");
        buf_add_base64(&header, mac, sizeof mac);
    }
    return buf_finish(&header, out, err);
}
