#include "http/link.h"

#include "base/encoding.h"

#define LOGIN_MAX KIB

const char *const forwarding_headers[6] = {
    "Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP",
};

bool link_credential(const struct link *link, struct arena *arena, struct str authorization,
                     struct credential *out, struct err *err)
{
    struct str header = link->authority.len ? link->proxy_authorization : authorization;
    struct str scheme = STR_NONE, value = STR_NONE;
    *out = (struct credential){ .line = link->line,
                                .given = header.ptr,
                                .forwarded = link->forwarded,
                                .may_be_foreign = link->server_name.len };
    str_cut(header, ' ', &scheme, &value);
    if (str_is_nocase(scheme, "Bearer"))
        out->token = str_trim(value);
    if (!str_is_nocase(scheme, "Basic"))
        return true;

    char *login = arena_array(arena, LOGIN_MAX, 1, err);
    size_t size;
    if (login && base64_decode(str_trim(value), login, LOGIN_MAX, &size))
        str_cut((struct str){ login, size }, ':', &out->id, &out->token);
    return login;
}
