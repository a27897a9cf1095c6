#include "model/purl.h"

#include "base/encoding.h"
#include "base/text.h"

#include <stdlib.h>

#define UNENCODED ":"
#define UNENCODED_IN_PATH ":/"

static bool is_slash(char c)
{
    return c == '/';
}

static bool is_label(struct str text, const char *punctuation)
{
    return text.len > 0 && ascii_is_alpha(text.ptr[0]) && str_is_word(text, punctuation);
}

static bool check_text(struct str text, struct err *err)
{
    return (utf8_is_valid(text) && !str_has_control(text)) ||
           err_set(err, ERR_INVALID, "a purl holds only UTF-8 without control characters");
}

/* Replaces the text with a copy in lower case, in which `underscore` stands for each "_". */
static bool fold(struct arena *arena, struct str *text, char underscore, struct err *err)
{
    struct buf folded = buf_start(arena, text->len);
    for (size_t i = 0; i < text->len; i++)
        buf_addc(&folded, (char)(text->ptr[i] == '_' ? underscore : ascii_lower(text->ptr[i])));
    return buf_finish(&folded, text, err);
}

/* Replaces the path with a copy that has no empty segments and, unless they are kept, no "." or "..". */
static bool tidy_path(struct arena *arena, struct str *path, bool keep_dots, struct err *err)
{
    struct buf tidied = buf_start(arena, path->len);
    for (struct str rest = *path, segment; str_next(&rest, '/', &segment);) {
        if (segment.len == 0 || (!keep_dots && (str_is(segment, ".") || str_is(segment, ".."))))
            continue;
        buf_adds(&tidied, tidied.len > 0 ? "/" : "");
        buf_add(&tidied, segment);
    }
    return check_text(*path, err) && buf_finish(&tidied, path, err);
}

static int compare_keys(const void *a, const void *b)
{
    const struct purl_qualifier *left = a, *right = b;
    return str_compare(left->key, right->key);
}

/* Sorts them by key, and drops those without a value. */
static bool tidy_qualifiers(struct arena *arena, struct purl *purl, struct err *err)
{
    if (purl->qualifier_count > PURL_QUALIFIERS_MAX)
        return err_set(err, ERR_TOO_BIG, "a purl has at most %d qualifiers", PURL_QUALIFIERS_MAX);
    LIST(struct purl_qualifier) kept = { 0 };
    for (size_t i = 0; i < purl->qualifier_count; i++) {
        struct purl_qualifier qualifier = purl->qualifiers[i];
        if (!is_label(qualifier.key, ".-_"))
            return err_set(err, ERR_INVALID, "a qualifier's key is a letter, then letters, digits and .-_");
        if (!check_text(qualifier.value, err) || !fold(arena, &qualifier.key, '_', err) ||
            (qualifier.value.len > 0 && !LIST_PUSH(arena, &kept, qualifier, err)))
            return false;
    }
    if (kept.count > 1)
        qsort(kept.items, kept.count, sizeof *kept.items, compare_keys);
    for (size_t i = 1; i < kept.count; i++)
        if (str_eq(kept.items[i - 1].key, kept.items[i].key))
            return err_set(err, ERR_INVALID, "a purl has the same qualifier twice");
    purl->qualifiers = kept.items;
    purl->qualifier_count = kept.count;
    return true;
}

static bool apply_type_rules(struct arena *arena, struct purl *purl, struct err *err)
{
    if (!str_is(purl->type, "pypi"))
        return true;
    if (purl->namespace.len > 0)
        return err_set(err, ERR_INVALID, "a pypi purl has no namespace");
    return fold(arena, &purl->name, '-', err);
}

/* Checks decoded parts and brings them into their canonical form. */
static bool make_canonical(struct arena *arena, struct purl *purl, struct err *err)
{
    if (!is_label(purl->type, ".-"))
        return err_set(err, ERR_INVALID, "a purl's type is a letter, then letters, digits and .-");
    if (purl->name.len == 0)
        return err_set(err, ERR_INVALID, "the purl has no name");
    return check_text(purl->name, err) && check_text(purl->version, err) &&
           fold(arena, &purl->type, '_', err) && tidy_path(arena, &purl->namespace, true, err) &&
           tidy_path(arena, &purl->subpath, false, err) && tidy_qualifiers(arena, purl, err) &&
           apply_type_rules(arena, purl, err);
}

static bool decode_qualifiers(struct arena *arena, struct str text, struct purl *purl, struct err *err)
{
    LIST(struct purl_qualifier) qualifiers = { 0 };
    for (struct str pair; str_next(&text, '&', &pair);) {
        struct purl_qualifier qualifier;
        if (!str_cut(pair, '=', &qualifier.key, &qualifier.value))
            return err_set(err, ERR_INVALID, "a qualifier has the form key=value");
        if (!percent_decode(arena, qualifier.value, &qualifier.value, err) ||
            !LIST_PUSH(arena, &qualifiers, qualifier, err))
            return false;
    }
    purl->qualifiers = qualifiers.items;
    purl->qualifier_count = qualifiers.count;
    return true;
}

/* Once decoded, a slash within a segment could not be told from one between two. */
static bool decode_path(struct arena *arena, struct str *path, struct err *err)
{
    if (str_contains(*path, "%2F") || str_contains(*path, "%2f"))
        return err_set(err, ERR_INVALID, "a segment of a purl's namespace or subpath holds a slash");
    return percent_decode(arena, *path, path, err);
}

/* Cuts NAMESPACE/NAME@VERSION. People leave the "@" of an npm scope unencoded, and that starts no version. */
static void split_package(struct str text, struct purl *purl)
{
    struct str package, version;
    if (str_cut_last(text, '@', &package, &version) && (package.len > 0 || !str_contains(version, "/"))) {
        purl->version = version;
        text = package;
    }
    if (!str_cut_last(text, '/', &purl->namespace, &purl->name))
        purl->name = text;
}

bool purl_parse(struct arena *arena, struct str text, struct purl *out, struct err *err)
{
    if (text.len > PURL_TEXT_MAX)
        return err_set(err, ERR_TOO_BIG, "the purl is longer than %zu bytes", PURL_TEXT_MAX);
    struct purl purl = { 0 };
    struct str scheme, qualifiers = { 0 };
    if (!str_cut(text, ':', &scheme, &text) || !str_is_nocase(scheme, "pkg"))
        return err_set(err, ERR_INVALID, "a purl starts with \"pkg:\"");
    str_cut_last(text, '#', &text, &purl.subpath);
    str_cut_last(text, '?', &text, &qualifiers);
    str_eat_while(&text, is_slash);
    while (str_ends(text, "/"))
        text.len--;
    if (!str_cut(text, '/', &purl.type, &text))
        return err_set(err, ERR_INVALID, "a purl has the form pkg:TYPE/NAME");
    split_package(text, &purl);

    if (!decode_path(arena, &purl.namespace, err) || !percent_decode(arena, purl.name, &purl.name, err) ||
        !percent_decode(arena, purl.version, &purl.version, err) ||
        !decode_qualifiers(arena, qualifiers, &purl, err) || !decode_path(arena, &purl.subpath, err) ||
        !make_canonical(arena, &purl, err))
        return false;
    *out = purl;
    return true;
}

/* Adds nothing for a part that is absent. */
static void buf_add_part(struct buf *buf, char mark, struct str part, const char *unencoded)
{
    if (part.len == 0)
        return;
    buf_addc(buf, mark);
    buf_add_percent(buf, part, unencoded);
}

bool purl_build(struct arena *arena, const struct purl *parts, struct str *out, struct err *err)
{
    struct purl purl = *parts;
    if (!make_canonical(arena, &purl, err))
        return false;
    struct buf text = buf_start(arena, PURL_TEXT_MAX);
    buf_adds(&text, "pkg:");
    buf_add(&text, purl.type);
    buf_add_part(&text, '/', purl.namespace, UNENCODED_IN_PATH);
    buf_add_part(&text, '/', purl.name, UNENCODED);
    buf_add_part(&text, '@', purl.version, UNENCODED);
    for (size_t i = 0; i < purl.qualifier_count; i++) {
        buf_add_part(&text, i == 0 ? '?' : '&', purl.qualifiers[i].key, UNENCODED);
        buf_add_part(&text, '=', purl.qualifiers[i].value, UNENCODED);
    }
    buf_add_part(&text, '#', purl.subpath, UNENCODED_IN_PATH);
    return buf_finish(&text, out, err);
}

void buf_add_purl(struct buf *buf, const char *type, struct str name, struct str version)
{
    buf_adds(buf, "pkg:");
    buf_adds(buf, type);
    buf_add_part(buf, '/', name, UNENCODED_IN_PATH);
    buf_add_part(buf, '@', version, UNENCODED);
}
