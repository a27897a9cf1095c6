#include "audit/origin.h"

#include "base/emit.h"
#include "base/text.h"
#include "model/source.h"

static bool is_blank(uint32_t c)
{
    return c <= ' ' || (c >= 0x7f && c <= 0xa0) || c == 0x1680 || (c >= 0x2000 && c <= 0x2018) ||
           (c >= 0x2028 && c <= 0x206f) || c == 0x3000 || c == 0xfeff;
}

/* On one line, and without the signs that set an address apart. */
static void add_name(struct buf *name, struct str text)
{
    text = utf8_head(str_before(str_before(text, '<'), '('), CONTACT_TEXT_MAX);
    for (bool gap = false; text.len && !str_contains(str_before(text, ' '), "://");) {
        uint32_t c;
        if (!utf8_next(&text, &c) || is_blank(c) || c == '"' || c == ')' || c == '>') {
            gap = name->len > 0;
            continue;
        }
        buf_adds(name, gap ? " " : "");
        buf_add_utf8(name, c);
        gap = false;
    }
}

static bool is_host(struct str host)
{
    struct str last = str_after_last(host, '.');
    for (size_t i = 0; i < host.len; i++)
        if (!ascii_is_alnum(host.ptr[i]) &&
            !(i && ascii_is_alnum(host.ptr[i - 1]) && ascii_is_one_of(host.ptr[i], ".-")))
            return false;
    return last.len < host.len && str_eat_while(&last, ascii_is_alpha).len >= 2 && !last.len;
}

/* The first of "ui@acme.example, ..." or "Acme <ui@acme.example>, ...". */
static struct str first_email(struct str text)
{
    struct str before, inner, host;
    bool is_bare = str_contains(str_before(text, ','), "@") && !str_contains(str_before(text, ','), "<");
    text = str_trim(!is_bare && str_cut(text, '<', &before, &inner) ? str_before(inner, '>')
                                                                    : str_before(text, ','));
    bool is_email = text.len <= CONTACT_TEXT_MAX && str_cut(text, '@', &before, &host) && before.len &&
                    str_is_word(before, "._+-") && is_host(host);
    return is_email ? text : STR_NONE;
}

static void emit_contact(struct buf *json, const char *role, struct contact contact)
{
    static const char *const nobody[] = { "UNKNOWN", "NOASSERTION", "NONE", "None" };
    struct str email = first_email(contact.email.len ? contact.email : contact.name);
    struct buf name = BUF_ON_STACK(CONTACT_TEXT_MAX);
    add_name(&name, contact.name);
    if (!name.len && email.len && !str_contains(str_before(contact.email, '<'), "@"))
        add_name(&name, contact.email);
    if (!name.len)
        add_name(&name, email);
    if (!name.len || str_is_any(buf_text(&name), nobody, COUNT(nobody)))
        return;
    emit_object(json, role);
    emit_str(json, "name", buf_text(&name));
    emit_optional(json, "email", email);
    emit_object_end(json);
}

static void emit_homepage(struct buf *json, struct str link, struct str upstream_host)
{
    struct str rest = str_before(str_before(str_trim(link), '#'), '?');
    const char *scheme = str_eat(&rest, "https://") ? "https" : str_eat(&rest, "http://") ? "http" : NULL;
    struct str authority = str_before(rest, '/'), path = str_skip(rest, authority.len);
    struct str host = str_after_last(authority, '@');
    struct buf url = BUF_ON_STACK(HOMEPAGE_MAX);
    if (!scheme || rest.len > HOMEPAGE_MAX || !is_host(host) || str_eq_nocase(host, upstream_host) ||
        !str_is_word(path, "/._~+-"))
        return;
    buf_addf(&url, "%s://" STR_FMT STR_FMT, scheme, STR_ARG(host), STR_ARG(path));
    if (!url.failure)
        emit_str(json, "homepage", buf_text(&url));
}

/* Many Python projects give their repository only as their home page. */
static bool find_repository(struct arena *arena, const struct declared *declared, struct str *out,
                            struct err *err)
{
    static const char *const forges[] = { "github.com", "gitlab.com", "bitbucket.org", "codeberg.org" };
    if (!source_normalize(arena, declared->repository, out, err))
        return false;
    if (out->len || !str_contains(declared->homepage, "://"))
        return true;
    if (!source_normalize(arena, declared->homepage, out, err))
        return false;
    if (!str_is_any(str_before(*out, '/'), forges, COUNT(forges)))
        *out = STR_NONE;
    return true;
}

bool origin_emit(struct buf *json, const struct declared *declared, struct str upstream_host, struct err *err)
{
    struct str repository;
    if (!find_repository(json->arena, declared, &repository, err))
        return false;
    emit_contact(json, "author", declared->author);
    emit_contact(json, "maintainer", declared->maintainer);
    emit_contact(json, "publisher", declared->publisher);
    if (!str_eq_nocase(str_before(repository, '/'), upstream_host))
        emit_optional(json, "repository", repository);
    emit_homepage(json, declared->homepage, upstream_host);
    return true;
}
