#include "npm/tarball_url.h"

#include "base/encoding.h"
#include "base/url.h"

bool tarball_url_split(struct str url, struct str *host, struct str *path)
{
    struct str rest = str_before(url, '#'), authority;
    if ((!str_eat(&rest, "https://") && !str_eat(&rest, "http://")) || str_contains(rest, "?") ||
        str_contains(rest, "\\") || !str_cut(rest, '/', &authority, path))
        return false;
    *host = str_after_last(authority, '@');
    return host->len > 0 && str_is_word(*host, "-._:[]");
}

/* Decodes once. What a server could take for anything but a segment's text gives false. */
static bool decode(struct str path, struct buf *out)
{
    for (size_t i = 0; i < path.len; i++) {
        uint8_t byte = (uint8_t)path.ptr[i];
        if (byte == '%') {
            if (!hex_decode(str_head(str_skip(path, i + 1), 2), &byte, 1))
                return false;
            i += 2;
        }
        if (ascii_is_control((char)byte) || ascii_is_one_of((char)byte, "%?#;\\"))
            return false;
        buf_addc(out, (char)byte);
    }
    return !out->failure;
}

static bool eat_tail(struct str *path, struct str tail)
{
    if (tail.len > path->len || !str_eq(str_skip(*path, path->len - tail.len), tail))
        return false;
    path->len -= tail.len;
    return true;
}

/* "/-/NAME-VERSION.tgz", where some registries repeat the scope and some say "download". */
static bool eat_file(struct str *path, struct str name, struct str version)
{
    if (!str_eat_suffix(path, ".tgz") || !eat_tail(path, version) || !str_eat_suffix(path, "-"))
        return false;
    return (eat_tail(path, name) || eat_tail(path, str_after_last(name, '/'))) &&
           (str_eat_suffix(path, "/-/") || str_eat_suffix(path, "/download/"));
}

/* A prefix must not make "ms" of "@evil/ms", hold another tarball's path, or climb. */
static bool is_plain_prefix(struct str prefix)
{
    struct str rest = prefix, segment = STR_NONE;
    while (str_next(&rest, '/', &segment))
        if (str_starts(segment, "@") || str_is(segment, ".") || str_is(segment, "..") ||
            str_ends(segment, ".tgz"))
            return false;
    return prefix.len == 0 || str_ends(prefix, "/");
}

/* GitHub Packages: "download/@SCOPE/NAME/VERSION/HASH" */
static bool is_hashed_path(struct str path, struct str name, struct str version)
{
    struct str hash;
    return str_starts(name, "@") && str_cut_last(path, '/', &path, &hash) && hash.len > 0 &&
           str_is_word(hash, "") && eat_tail(&path, version) && str_eat_suffix(&path, "/") &&
           eat_tail(&path, name) && str_eat_suffix(&path, "download/") && is_plain_prefix(path);
}

bool tarball_path_is_of(struct str path, struct str name, struct str version)
{
    struct buf plain = BUF_ON_STACK(URL_MAX);
    if (!decode(path, &plain))
        return false;
    struct str rest = buf_text(&plain);
    return is_hashed_path(rest, name, version) ||
           (eat_file(&rest, name, version) && eat_tail(&rest, name) && is_plain_prefix(rest));
}
