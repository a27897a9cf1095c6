#include "model/semver.h"

static bool is_identifier_char(char c)
{
    return ascii_is_alnum(c) || c == '-';
}

static bool is_prefix_char(char c)
{
    return c == 'v' || c == '=' || ascii_is_space(c);
}

static bool is_padded_number(struct str text)
{
    return text.len > 1 && text.ptr[0] == '0' && str_is_digits(text);
}

/* Takes the longest leading run of identifiers with single dots between them. */
static struct str eat_identifiers(struct str *rest)
{
    struct str start = *rest, ahead = *rest;
    while (str_eat_while(&ahead, is_identifier_char).len > 0) {
        *rest = ahead;
        if (!str_eat(&ahead, "."))
            break;
    }
    return str_head(start, start.len - rest->len);
}

/* A mark that no identifier follows stays where it is. */
static struct str eat_marked(struct str *rest, const char *mark)
{
    struct str ahead = *rest;
    struct str identifiers = str_eat(&ahead, mark) ? eat_identifiers(&ahead) : STR_NONE;
    if (identifiers.len > 0)
        *rest = ahead;
    return identifiers;
}

struct str semver_eat_build(struct str *rest)
{
    return eat_marked(rest, "+");
}

/* All that follows the third number. */
static bool parse_suffix(struct str rest, bool loose, struct semver *version)
{
    version->prerelease = eat_marked(&rest, "-");
    if (loose && version->prerelease.len == 0)
        version->prerelease = eat_identifiers(&rest);
    version->build = semver_eat_build(&rest);

    struct str identifiers = version->prerelease, identifier;
    while (!loose && str_next(&identifiers, '.', &identifier))
        if (is_padded_number(identifier))
            return false;
    return rest.len == 0;
}

static uint64_t number_from(struct str digits)
{
    uint64_t number = 0;
    for (size_t i = 0; i < digits.len; i++)
        number = MIN(number * 10 + (uint64_t)(digits.ptr[i] - '0'), SEMVER_NUMBER_MAX + 1);
    return number;
}

/* Takes the number at `place`, counted from 0, or the "x" that leaves it open. */
static bool eat_number(struct str *rest, size_t place, bool loose, struct semver_pattern *pattern)
{
    struct str ahead = *rest;
    struct str digits = str_eat_while(&ahead, ascii_is_digit);
    if (digits.len == 0)
        return str_eat(rest, "x") || str_eat(rest, "X") || str_eat(rest, "*");
    if (!loose && is_padded_number(digits))
        return false;
    if (loose && place == 2 && digits.len > 1 && str_starts(ahead, "."))
        digits.len--; /* npm reads 0.4.12.1 as 0.4.1-2.1, and installs it as that */
    *rest = str_skip(*rest, digits.len);

    uint64_t *numbers[] = { &pattern->lowest.major, &pattern->lowest.minor, &pattern->lowest.patch };
    if (pattern->fixed == place)
        *numbers[pattern->fixed++] = number_from(digits);
    else
        pattern->has_gap = true;
    return true;
}

bool semver_pattern_parse(struct str text, bool loose, struct semver_pattern *out)
{
    struct str prefix = str_eat_while(&text, is_prefix_char);
    struct semver_pattern pattern = { .has_odd_prefix = prefix.len > 0 && !str_is(prefix, "v") };
    if (!eat_number(&text, 0, loose, &pattern))
        return false;
    for (size_t place = 1; place < 3 && text.len > 0; place++)
        if (!str_eat(&text, ".") || !eat_number(&text, place, loose, &pattern))
            return false;
    if (!parse_suffix(text, loose, &pattern.lowest))
        return false;
    if (pattern.fixed < 3)
        pattern.lowest.prerelease = STR_NONE;
    *out = pattern;
    return true;
}

bool semver_fits(const struct semver *version)
{
    return version->major <= SEMVER_NUMBER_MAX && version->minor <= SEMVER_NUMBER_MAX &&
           version->patch <= SEMVER_NUMBER_MAX;
}

bool semver_parse(struct str text, bool loose, struct semver *out)
{
    struct semver_pattern pattern;
    if (text.len > SEMVER_TEXT_MAX || !semver_pattern_parse(str_trim(text), loose, &pattern))
        return false;
    if (pattern.fixed < 3 || (pattern.has_odd_prefix && !loose) || !semver_fits(&pattern.lowest))
        return false;
    *out = pattern.lowest;
    return true;
}

/* Numbers come before words. */
static int compare_identifiers(struct str a, struct str b)
{
    bool a_is_number = str_is_digits(a), b_is_number = str_is_digits(b);
    if (a_is_number != b_is_number)
        return a_is_number ? -1 : 1;
    int order = a_is_number ? str_compare_digits(a, b) : str_compare(a, b);
    return ORDER(order, 0);
}

static int compare_prereleases(struct str a, struct str b)
{
    if (a.len == 0 || b.len == 0)
        return ORDER(b.len, a.len); /* the release itself comes last */
    struct str left, right;
    while (b.len > 0 && str_next(&a, '.', &left) && str_next(&b, '.', &right)) {
        int order = compare_identifiers(left, right);
        if (order != 0)
            return order;
    }
    return ORDER(a.len, b.len);
}

int semver_compare(const struct semver *a, const struct semver *b)
{
    if (a->major != b->major)
        return ORDER(a->major, b->major);
    if (a->minor != b->minor)
        return ORDER(a->minor, b->minor);
    if (a->patch != b->patch)
        return ORDER(a->patch, b->patch);
    return compare_prereleases(a->prerelease, b->prerelease);
}

void buf_add_semver(struct buf *buf, const struct semver *version)
{
    buf_addf(buf, "%ju.%ju.%ju", (uintmax_t)version->major, (uintmax_t)version->minor,
             (uintmax_t)version->patch);
    struct str rest = version->prerelease, identifier;
    for (char mark = '-'; str_next(&rest, '.', &identifier); mark = '.') {
        buf_addc(buf, mark);
        buf_add(buf, str_is_digits(identifier) ? str_trim_zeros(identifier) : identifier);
    }
}
