#include "model/license_name.h"

#include "base/buf.h"
#include "model/spdx.h"

#define ID_MAX 128

/* Words, whatever stands between them, and the identifier or family that they mean. The first to fit counts.
 * Names that start with their family, such as "Apache Software License", need no row. */
static const struct alias {
    const char *words, *id;
} aliases[] = {
    { "affero gnu general public", "AGPL" },
    { "affero general public", "AGPL" },
    { "affero gpl", "AGPL" },
    { "affero", "AGPL" },
    { "lesser gnu general public", "LGPL" },
    { "lesser general public", "LGPL" },
    { "lesser gnu public", "LGPL" },
    { "lesser gnu gpl", "LGPL" },
    { "lesser gpl", "LGPL" },
    { "lesser public", "LGPL" },
    { "library general public", "LGPL" },
    { "library gpl", "LGPL" },
    { "nethack general public", "NGPL" },
    { "general public", "GPL" },
    { "gnu public", "GPL" },
    { "gnu free documentation", "GFDL" },
    { "fdl", "GFDL" },
    { "academic free", "AFL" },
    { "aladdin free public", "Aladdin" },
    { "apple public source", "APSL" },
    { "attribution assurance", "AAL" },
    { "blue oak model", "BlueOak" },
    { "boost software", "BSL" },
    { "business source", "BUSL" },
    { "cnri python", "CNRI-Python" },
    { "common development and distribution", "CDDL" },
    { "common public attribution", "CPAL" },
    { "common public", "CPL" },
    { "eclipse public", "EPL" },
    { "educational community", "ECL" },
    { "eiffel forum", "EFL" },
    { "european union public", "EUPL" },
    { "ibm public", "IPL" },
    { "mit no attribution", "MIT-0" },
    { "mozilla public", "MPL" },
    { "netscape public", "NPL" },
    { "nokia open source", "Nokia" },
    { "ncsa open source", "NCSA" },
    { "open font", "OFL" },
    { "open group test suite", "OGTSL" },
    { "open software", "OSL" },
    { "python software foundation", "PSF" },
    { "qt public", "QPL" },
    { "ricoh source code", "RSCPL" },
    { "server side public", "SSPL" },
    { "sun public", "SPL" },
    { "universal permissive", "UPL" },
    { "vovida software", "VSL" },
    { "zope public", "ZPL" },
    { "w 3 c", "W3C" },
    { "zero clause bsd", "0BSD" },
    { "2 clause bsd", "BSD-2-Clause" },
    { "simplified bsd", "BSD-2-Clause" },
    { "3 clause bsd", "BSD-3-Clause" },
    { "new bsd", "BSD-3-Clause" },
    { "modified bsd", "BSD-3-Clause" },
    { "revised bsd", "BSD-3-Clause" },
    { "cc 0", "CC0" },
    { "cc by nc nd", "CC-BY-NC-ND" },
    { "cc by nc sa", "CC-BY-NC-SA" },
    { "cc by nc", "CC-BY-NC" },
    { "cc by nd", "CC-BY-ND" },
    { "cc by sa", "CC-BY-SA" },
    { "cc by", "CC-BY" },
    { "attribution noncommercial noderivatives", "CC-BY-NC-ND" },
    { "attribution noncommercial sharealike", "CC-BY-NC-SA" },
    { "attribution noncommercial", "CC-BY-NC" },
    { "attribution noderivatives", "CC-BY-ND" },
    { "attribution sharealike", "CC-BY-SA" },
    { "attribution 4.0", "CC-BY-4.0" },
    /* Texts that have no title. */
    { "permission is hereby granted free of charge", "MIT" },
    { "permission to use copy modify and or distribute", "ISC" },
    { "redistribution and use in source and binary forms", "BSD" },
    { "free and unencumbered software", "Unlicense" },
};

/* Unlike "Fair" or "JSON", these identifiers mean nothing else. */
static const char *const unmistakable[] = { "0BSD", "HPND", "ISC", "Unlicense", "WTFPL", "X11", "Zlib" };

static bool is_gap(char c)
{
    return !ascii_is_alnum(c);
}

static bool in_id(char c)
{
    return ascii_is_alnum(c) || c == '.' || c == '-';
}

static bool in_number(char c)
{
    return ascii_is_digit(c) || c == '.';
}

static struct str without_full_stop(struct str word)
{
    str_eat_suffix(&word, ".");
    return word;
}

static struct str peek_id(struct str text)
{
    text = str_head(text, ID_MAX);
    return without_full_stop(str_eat_while(&text, in_id));
}

/* Letters or a number. "GPLv3" is "GPL" and "3". */
static struct str next_word(struct str *rest)
{
    str_eat_while(rest, is_gap);
    struct str word = str_eat_while(rest, ascii_is_alpha);
    if (!word.len)
        return without_full_stop(str_eat_while(rest, in_number));
    if (word.len > 1 && ascii_lower(word.ptr[word.len - 1]) == 'v' && rest->len && ascii_is_digit(*rest->ptr))
        word.len--;
    return word;
}

/* Takes all of the words off, or none. */
static bool eat_words(struct str *rest, struct str words)
{
    struct str after = *rest;
    for (struct str word; str_next(&words, ' ', &word);)
        if (!str_eq_nocase(next_word(&after), word))
            return false;
    *rest = after;
    return true;
}

static bool eat_one_of(struct str *rest, struct str words)
{
    for (struct str word; str_next(&words, ' ', &word);)
        if (eat_words(rest, word))
            return true;
    return false;
}

static bool is_followed_by(struct str rest, struct str words)
{
    return eat_one_of(&rest, words);
}

static bool eat_or_later(struct str *rest)
{
    struct str after = *rest;
    while (eat_one_of(&after, STR("of the license licence or and at your option any")))
        continue;
    if (!eat_one_of(&after, STR("later newer greater higher above")))
        return str_eat(rest, "+");
    *rest = after;
    return true;
}

/* "LGPL" and "2" stay a family, as people write that for 2.1 too. */
static struct str find_version(struct str family, struct str number)
{
    static const char *const endings[] = { "", "-Clause", ".1", ".0", ".0.0" };
    for (size_t i = 0; i < COUNT(endings); i++) {
        struct buf guess = BUF_ON_STACK(ID_MAX);
        buf_addf(&guess, STR_FMT "-" STR_FMT "%s", STR_ARG(family), STR_ARG(number), endings[i]);
        struct str id = guess.failure ? STR_NONE : spdx_find_id(buf_text(&guess));
        if (id.len)
            return strcmp(endings[i], ".1") == 0 ? str_head(id, id.len - 2) : id;
    }
    return STR_NONE;
}

/* The identifier, if one of the family's versions is next. */
static struct str eat_version(struct str *rest, struct str family)
{
    struct str after = *rest;
    while (eat_words(&after, family) ||
           eat_words(&after, STR("as published by the free software foundation")) ||
           eat_one_of(&after, STR("license licence licenses software public either version ver v")))
        continue;
    struct str number = next_word(&after);
    struct str id = number.len && ascii_is_digit(*number.ptr) ? find_version(family, number) : STR_NONE;
    if (id.len)
        *rest = after;
    return id;
}

static bool has_version(struct str id)
{
    for (size_t i = 1; i < id.len; i++)
        if (ascii_is_one_of(id.ptr[i - 1], "-.") && ascii_is_digit(id.ptr[i]))
            return true;
    return false;
}

bool license_is_reference(struct str id)
{
    struct str prefix = STR("LicenseRef-");
    return str_eq_nocase(str_head(id, prefix.len), prefix);
}

/* Each of the next three takes off what it has read, even if that is no name. */

static struct str read_identifier(struct str *rest, bool in_prose)
{
    struct str word = peek_id(*rest), id = spdx_find_id(word);
    *rest = str_skip(*rest, word.len);
    if (license_is_reference(word))
        return word;
    if (!id.len || has_version(id))
        return id;
    if (spdx_find_family(id).len)
        return STR_NONE; /* a version may follow */
    bool is_clear = str_contains(id, "-") || str_is_any(id, unmistakable, COUNT(unmistakable));
    return (is_clear && !in_prose) || is_followed_by(*rest, STR("license licence")) ? id : STR_NONE;
}

static struct str read_alias(struct str *rest, bool in_prose)
{
    (void)in_prose;
    for (size_t i = 0; i < COUNT(aliases); i++) {
        if (ascii_lower(*rest->ptr) != aliases[i].words[0] || !eat_words(rest, str_from(aliases[i].words)))
            continue;
        struct str family = str_from(aliases[i].id), id = eat_version(rest, family);
        return id.len ? id : family;
    }
    return STR_NONE;
}

static struct str read_family(struct str *rest, bool in_prose)
{
    if (!in_prose && eat_one_of(rest, STR("unlicensed proprietary")))
        return STR(LICENSE_PROPRIETARY);
    struct str family = spdx_find_family(next_word(rest));
    struct str id = family.len ? eat_version(rest, family) : STR_NONE;
    if (id.len)
        return id;
    return !in_prose || is_followed_by(*rest, STR("license licence")) ? family : STR_NONE;
}

static bool read_name(struct str *rest, bool in_prose, struct license_name *out)
{
    static struct str (*const readers[])(struct str *, bool) = { read_identifier, read_alias, read_family };
    for (size_t i = 0; i < COUNT(readers); i++) {
        struct str after = *rest, id = readers[i](&after, in_prose);
        if (id.len && !is_followed_by(after, STR("compatible"))) {
            *out = (struct license_name){ .id = id, .or_later = has_version(id) && eat_or_later(&after) };
            *rest = after;
            return true;
        }
    }
    return false;
}

bool license_name_next(struct str *rest, bool in_prose, struct license_name *out)
{
    for (str_eat_while(rest, is_gap); rest->len; str_eat_while(rest, is_gap)) {
        struct str exception = spdx_find_exception(peek_id(*rest)); /* some have a licence's name in theirs */
        if (exception.len)
            *rest = str_skip(*rest, exception.len);
        else if (read_name(rest, in_prose, out))
            return true;
        else
            next_word(rest);
    }
    return false;
}
