#include "audit/release_key.h"

#include "base/encoding.h"

bool release_of_key(struct arena *arena, struct str key, struct indexed_release *out, struct err *err)
{
    struct str type, name, version;
    *out = (struct indexed_release){ .key = key };
    if (!str_cut(key, '@', &out->stem, &version) || !str_cut(out->stem, '/', &type, &name) ||
        !str_eat(&type, "pkg:") || !(out->dialect = dialect_named(type)))
        return err_set(err, ERR_MISMATCH, "the index of deliveries is damaged; run `sandgate log verify`");
    return percent_decode(arena, name, &out->name, err) && percent_decode(arena, version, &out->version, err);
}
