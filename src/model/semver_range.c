/* A range is a choice of alternatives, and an alternative a list of bounds that must all hold. Every
 * shorthand is turned into bounds as it is read. */
#include "model/semver_range.h"

#include "base/text.h"

/* The outcomes of a comparison that meet a bound. */
enum relation {
    BELOW = 1,
    EQUAL = 2,
    AT_MOST = BELOW | EQUAL,
    ABOVE = 4,
    AT_LEAST = ABOVE | EQUAL,
};

struct bound {
    enum relation relation;
    struct semver version;
};

struct alternative {
    const struct bound *bounds; /* none for "*" */
    size_t count;
};

struct semver_range {
    LIST(struct alternative) alternatives; /* only those that can match */
    bool include_prerelease;
};

/* Collects the bounds of one alternative. */
struct reader {
    struct semver_options options;
    struct bound bounds[SEMVER_RANGE_BOUNDS_MAX];
    size_t count;
    bool impossible;       /* a bound is "<0.0.0-0" */
    const char *too_large; /* what went over its limit */
};

/* Longer signs come first. */
static const struct {
    const char *sign;
    enum relation relation;
} signs[] = { { "<=", AT_MOST }, { ">=", AT_LEAST }, { "<", BELOW }, { ">", ABOVE }, { "=", EQUAL } };

static const struct semver least_version = { .prerelease = STR_INIT("0") };

/* The first prerelease of a version's release; a prerelease stays as it is. */
static struct semver earliest(struct semver version)
{
    if (version.prerelease.len == 0)
        version.prerelease = STR("0");
    return version;
}

/* The next release that differs within the first `kept` numbers: for 1.2.3 and 2, 1.3.0. */
static struct semver next_release(struct semver version, size_t kept)
{
    if (kept == 1)
        return (struct semver){ .major = version.major + 1 };
    if (kept == 2)
        return (struct semver){ .major = version.major, .minor = version.minor + 1 };
    return (struct semver){ .major = version.major, .minor = version.minor, .patch = version.patch + 1 };
}

/* Where a release starts, given whether its prereleases are wanted. */
static struct semver start_of(const struct reader *reader, struct semver version)
{
    return reader->options.include_prerelease ? earliest(version) : version;
}

static bool bound_is(const struct bound *bound, enum relation relation, struct semver version)
{
    return bound->relation == relation && semver_compare(&bound->version, &version) == 0;
}

static void add_bound(struct reader *reader, enum relation relation, struct semver version)
{
    struct bound bound = { relation, version };
    if (bound_is(&bound, AT_LEAST, start_of(reader, (struct semver){ 0 })))
        return;
    for (size_t i = 0; i < reader->count; i++)
        if (bound_is(&reader->bounds[i], relation, version))
            return;

    if (!semver_fits(&version))
        reader->too_large = "a number";
    else if (version.prerelease.len > SEMVER_TEXT_MAX)
        reader->too_large = "a prerelease";
    else if (bound_is(&bound, BELOW, least_version))
        reader->impossible = true;
    else if (reader->count == COUNT(reader->bounds))
        reader->too_large = "the count of comparisons";
    else
        reader->bounds[reader->count++] = bound;
}

/* From the pattern's lowest version for as long as the first `kept` numbers stay the same. */
static void add_span(struct reader *reader, const struct semver_pattern *pattern, size_t kept)
{
    if (kept == 0)
        return;
    add_bound(reader, AT_LEAST, pattern->fixed == 3 ? pattern->lowest : start_of(reader, pattern->lowest));
    add_bound(reader, BELOW, earliest(next_release(pattern->lowest, kept)));
}

/* A pattern with open numbers compares as the whole run of versions that it stands for. */
static void add_comparison(struct reader *reader, enum relation relation,
                           const struct semver_pattern *pattern)
{
    struct semver lowest = pattern->lowest;
    if (pattern->fixed == 3)
        add_bound(reader, relation, lowest);
    else if (pattern->fixed == 0)
        reader->impossible |= relation == BELOW || relation == ABOVE;
    else if (relation == BELOW)
        add_bound(reader, BELOW, earliest(lowest));
    else if (relation == AT_MOST)
        add_bound(reader, BELOW, earliest(next_release(lowest, pattern->fixed)));
    else if (relation == AT_LEAST)
        add_bound(reader, AT_LEAST, start_of(reader, lowest));
    else if (relation == ABOVE)
        add_bound(reader, AT_LEAST, start_of(reader, next_release(lowest, pattern->fixed)));
    else
        add_span(reader, pattern, pattern->fixed);
}

static bool read_tilde(struct reader *reader, struct str text)
{
    struct semver_pattern pattern;
    if (!semver_pattern_parse(text, reader->options.loose, &pattern))
        return false;
    add_span(reader, &pattern, MIN(pattern.fixed, 2));
    return true;
}

/* A caret keeps the numbers up to the first that is not zero. */
static bool read_caret(struct reader *reader, struct str text)
{
    struct semver_pattern pattern;
    if (!semver_pattern_parse(text, reader->options.loose, &pattern))
        return false;
    size_t zeros = pattern.lowest.major > 0 ? 0 : 1 + (size_t)(pattern.lowest.minor == 0);
    add_span(reader, &pattern, MIN(pattern.fixed, zeros + 1));
    return true;
}

static enum relation eat_relation(struct str *word)
{
    for (size_t i = 0; i < COUNT(signs); i++)
        if (str_eat(word, signs[i].sign))
            return signs[i].relation;
    return EQUAL;
}

static bool read_comparison(struct reader *reader, struct str word)
{
    bool loose = reader->options.loose;
    enum relation relation = eat_relation(&word);
    struct semver_pattern pattern;
    if (!semver_pattern_parse(word, loose, &pattern)) {
        /* npm overlooks the star of "1.2.3*". */
        if (!str_eat_suffix(&word, "*") || !semver_pattern_parse(word, loose, &pattern) || pattern.fixed < 3)
            return false;
    }
    if (pattern.has_gap || (pattern.fixed == 3 && pattern.has_odd_prefix && !loose))
        return false;
    add_comparison(reader, relation, &pattern);
    return true;
}

static bool read_word(struct reader *reader, struct str word)
{
    if (str_eat(&word, "^"))
        return read_caret(reader, word);
    if (str_eat(&word, "~>") || str_eat(&word, "~"))
        return read_tilde(reader, word);
    return read_comparison(reader, word);
}

/* "1.2 - 3.4.5", which must be the whole alternative. */
static bool read_hyphen_range(struct reader *reader, struct str text)
{
    struct str first, last;
    struct semver_pattern from, to;
    if (!str_cut(text, ' ', &first, &last) || !str_eat(&last, "- ") ||
        !semver_pattern_parse(first, reader->options.loose, &from) ||
        !semver_pattern_parse(last, reader->options.loose, &to))
        return false;

    add_bound(reader, AT_LEAST, start_of(reader, from.lowest));
    if (reader->options.include_prerelease && to.fixed == 3 && to.lowest.prerelease.len == 0)
        add_bound(reader, BELOW, earliest(next_release(to.lowest, 3)));
    else
        add_comparison(reader, AT_MOST, &to);
    return true;
}

/* False if the text has no meaning: for a loose reader, if none of its words has. */
static bool read_alternative(struct reader *reader, struct str text)
{
    reader->count = 0;
    reader->impossible = false;
    if (text.len == 0 || read_hyphen_range(reader, text))
        return true;

    bool understood = false;
    for (struct str word; str_next(&text, ' ', &word);) {
        if (read_word(reader, word))
            understood = true;
        else if (!reader->options.loose)
            return false;
    }
    return understood;
}

/* As JavaScript has it: ranges are pasted into manifests with no-break spaces and the like. */
static bool is_space(uint32_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r') || c == 0xa0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200a) ||
           c == 0x2028 || c == 0x2029 || c == 0x202f || c == 0x205f || c == 0x3000 || c == 0xfeff;
}

static bool eat_spaces(struct str *rest)
{
    size_t len = rest->len;
    uint32_t c;
    for (struct str ahead = *rest; ahead.len > 0 && utf8_next(&ahead, &c) && is_space(c);)
        *rest = ahead;
    return rest->len < len;
}

/* Whether the space between these two only parts a sign from its version. */
static bool space_is_idle(struct str before, struct str after)
{
    if (before.len == 0 || after.len == 0 || str_ends(before, "^") || str_ends(before, "~") ||
        str_ends(before, "~>"))
        return true;
    if (str_starts(after, "= "))
        return false; /* to npm, "> = 1.0" is not ">=1.0" */
    return ascii_is_one_of(before.ptr[before.len - 1], "<>=") &&
           ascii_is_one_of(after.ptr[0], "0123456789xX*v=");
}

/* Adds one alternative without builds, and with a space between its words and nowhere else. */
static void buf_add_tidied(struct buf *buf, struct str text)
{
    while (text.len > 0) {
        if (eat_spaces(&text)) {
            if (!str_ends(buf_text(buf), " ") && !space_is_idle(buf_text(buf), text))
                buf_addc(buf, ' ');
        } else if (semver_eat_build(&text).len == 0) {
            buf_addc(buf, text.ptr[0]);
            text = str_skip(text, 1);
        }
    }
}

/* Takes the text up to the next "||", and says whether there was one. */
static bool eat_alternative(struct str *rest, struct str *alternative)
{
    const char *bars = rest->len > 0 ? memmem(rest->ptr, rest->len, "||", 2) : NULL;
    *alternative = bars ? str_head(*rest, (size_t)(bars - rest->ptr)) : *rest;
    *rest = str_skip(*rest, alternative->len + 2);
    return bars != NULL;
}

/* "*" swallows every other alternative, even the prereleases that they name. */
static bool keep_alternative(struct arena *arena, struct semver_range *range, const struct reader *reader,
                             struct err *err)
{
    if (reader->impossible || (range->alternatives.count == 1 && range->alternatives.items[0].count == 0))
        return true;
    struct alternative alternative = { .count = reader->count };
    if (reader->count == 0) {
        range->alternatives.count = 0;
    } else {
        struct bound *bounds = ARENA_NEW(arena, struct bound, reader->count, err);
        if (!bounds)
            return false;
        alternative.bounds = memcpy(bounds, reader->bounds, reader->count * sizeof *bounds);
    }
    return LIST_PUSH(arena, &range->alternatives, alternative, err);
}

static bool read_range(struct arena *arena, struct str text, struct reader *reader,
                       struct semver_range *range, struct err *err)
{
    bool understood = false;
    for (bool more = true; more;) {
        struct str alternative;
        more = eat_alternative(&text, &alternative);
        struct buf tidied = buf_start(arena, alternative.len);
        buf_add_tidied(&tidied, alternative);
        if (!buf_finish(&tidied, &alternative, err))
            return false;

        bool readable = read_alternative(reader, alternative);
        if (reader->too_large)
            return err_set(err, ERR_TOO_BIG, "%s in the version range is too large", reader->too_large);
        if (!readable && !reader->options.loose)
            return err_set(err, ERR_INVALID, "not an npm version range");
        if (readable && !keep_alternative(arena, range, reader, err))
            return false;
        understood |= readable;
    }
    return understood || err_set(err, ERR_INVALID, "not an npm version range");
}

const struct semver_range *semver_range_parse(struct arena *arena, struct str text,
                                              struct semver_options options, struct err *err)
{
    if (text.len > SEMVER_RANGE_TEXT_MAX) {
        err_set(err, ERR_TOO_BIG, "the version range is longer than %zu bytes", SEMVER_RANGE_TEXT_MAX);
        return NULL;
    }
    struct semver_range *range = ARENA_NEW(arena, struct semver_range, 1, err);
    if (!range)
        return NULL;
    range->include_prerelease = options.include_prerelease;
    struct reader reader = { .options = options };
    return read_range(arena, text, &reader, range, err) ? range : NULL;
}

static bool bound_holds(const struct bound *bound, const struct semver *version)
{
    static const enum relation outcomes[] = { BELOW, EQUAL, ABOVE };
    return (bound->relation & outcomes[semver_compare(version, &bound->version) + 1]) != 0;
}

static bool is_prerelease_of_same_release(const struct semver *a, const struct semver *b)
{
    return a->prerelease.len > 0 && a->major == b->major && a->minor == b->minor && a->patch == b->patch;
}

/* A prerelease is wanted only where a bound names a prerelease of the same release. */
static bool alternative_holds(const struct alternative *alternative, const struct semver *version,
                              bool wanted)
{
    for (size_t i = 0; i < alternative->count; i++) {
        if (!bound_holds(&alternative->bounds[i], version))
            return false;
        wanted |= is_prerelease_of_same_release(&alternative->bounds[i].version, version);
    }
    return wanted;
}

bool semver_range_satisfies(const struct semver_range *range, const struct semver *version)
{
    bool wanted = version->prerelease.len == 0 || range->include_prerelease;
    for (size_t i = 0; i < range->alternatives.count; i++)
        if (alternative_holds(&range->alternatives.items[i], version, wanted))
            return true;
    return false;
}

static void buf_add_bound(struct buf *buf, const struct bound *bound)
{
    for (size_t i = 0; i < COUNT(signs); i++)
        if (signs[i].relation == bound->relation && bound->relation != EQUAL)
            buf_adds(buf, signs[i].sign);
    buf_add_semver(buf, &bound->version);
}

void buf_add_semver_range(struct buf *buf, const struct semver_range *range)
{
    if (range->alternatives.count == 0)
        buf_add_bound(buf, &(struct bound){ BELOW, least_version });
    for (size_t i = 0; i < range->alternatives.count; i++) {
        const struct alternative *alternative = &range->alternatives.items[i];
        buf_adds(buf, i > 0 ? "||" : "");
        buf_adds(buf, alternative->count == 0 ? "*" : "");
        for (size_t j = 0; j < alternative->count; j++) {
            buf_adds(buf, j > 0 ? " " : "");
            buf_add_bound(buf, &alternative->bounds[j]);
        }
    }
}
