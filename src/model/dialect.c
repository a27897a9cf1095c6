#include "model/dialect.h"

#include "model/names.h"
#include "model/pep440_specifier.h"
#include "model/semver_range.h"

struct range {
    union {
        const struct semver_range *npm;
        struct pep440_specifiers pypi;
    };
    enum range_reading reading;
};

static const struct range *keep_range(struct arena *arena, struct range range, struct err *err)
{
    struct range *kept = ARENA_NEW(arena, struct range, 1, err);
    if (kept)
        *kept = range;
    return kept;
}

static bool npm_normalize(struct arena *arena, struct str name, struct str *out, struct err *err)
{
    return npm_name_check(name, err) && arena_copy(arena, name, out, err);
}

/* Checks a pattern by a name that it stands for. A star may also stand for the "@" or the "/" of a scope. */
static bool npm_normalize_glob(struct arena *arena, struct str glob, struct str *out, struct err *err)
{
    bool has_slash = str_contains(glob, "/");
    struct buf sample = BUF_ON_STACK(PACKAGE_NAME_MAX + 1);
    buf_adds(&sample, has_slash && str_starts(glob, "*") ? "@" : "");
    buf_add(&sample, str_head(glob, PACKAGE_NAME_MAX + 1 - sample.len));
    buf_adds(&sample, !has_slash && str_starts(glob, "@") ? "/*" : "");
    return npm_name_check(buf_text(&sample), err) && arena_copy(arena, glob, out, err);
}

/* npm reads "1.0.0 1.0.1" as no version, and "^1 ||" as every one. Nobody means either. */
static bool check_npm_alternative(struct str text, struct err *err)
{
    if (str_trim(text).len == 0)
        return err_set(err, ERR_INVALID, "\"||\" needs a range on each side");
    size_t exact = 0;
    struct semver version;
    for (struct str word; str_next(&text, ' ', &word);) {
        if (word.len && !semver_parse(word, true, &version))
            return true;
        exact += word.len > 0;
    }
    return exact < 2 || err_set(err, ERR_INVALID, "several versions need \"||\" between them");
}

static bool check_npm_alternatives(struct str text, struct err *err)
{
    for (struct str first; str_cut(text, '|', &first, &text); str_eat(&text, "|"))
        if (!check_npm_alternative(first, err))
            return false;
    return check_npm_alternative(text, err);
}

static const struct range *npm_parse_range(struct arena *arena, struct str text, enum range_reading reading,
                                           struct err *err)
{
    struct semver_options options = { .include_prerelease = reading == RANGE_WITH_PRERELEASES };
    struct range range = { .npm = semver_range_parse(arena, text, options, err), .reading = reading };
    if (!range.npm || (str_trim(text).len && !check_npm_alternatives(text, err)))
        return NULL;
    return keep_range(arena, range, err);
}

static bool npm_contains(const struct range *range, struct str text)
{
    struct semver version;
    return semver_parse(text, true, &version) && semver_range_satisfies(range->npm, &version);
}

static bool pypi_normalize_glob(struct arena *arena, struct str glob, struct str *out, struct err *err)
{
    struct buf sample = BUF_ON_STACK(PACKAGE_NAME_MAX + 1), normal = buf_start(arena, glob.len);
    for (size_t i = 0; i < MIN(glob.len, PACKAGE_NAME_MAX + 1); i++)
        buf_addc(&sample, (char)(glob.ptr[i] == '*' ? 'x' : glob.ptr[i]));
    struct str checked;
    if (!pypi_name_normalize(arena, buf_text(&sample), &checked, err))
        return false;
    buf_add_pypi_name(&normal, glob);
    return buf_finish(&normal, out, err);
}

/* PEP 440 reads "," as every version, and "==1.0,==1.1" as none. Nobody means either. */
static bool check_clauses(const struct pep440_specifiers *set, struct err *err)
{
    const struct pep440 *exact = NULL;
    for (size_t i = 0; i < set->count; i++) {
        const struct pep440_specifier *clause = &set->items[i];
        if (clause->operand.len == 0)
            return err_set(err, ERR_INVALID, "=== is not followed by a version");
        if (clause->op != PEP440_EQUAL || clause->wildcard)
            continue;
        if (exact && pep440_compare(exact, &clause->version) != 0)
            return err_set(err, ERR_INVALID, "a comma means \"and\", so several versions need a line each");
        exact = &clause->version;
    }
    return set->count > 0 || err_set(err, ERR_INVALID, "there is no specifier between the commas");
}

static const struct range *pypi_parse_range(struct arena *arena, struct str text, enum range_reading reading,
                                            struct err *err)
{
    struct range range = { .reading = reading };
    text = str_trim(text);
    if (text.len == 0 || str_is(text, "*"))
        return keep_range(arena, range, err);
    if (ascii_is_alnum(text.ptr[0]) && !arena_printf(arena, &text, err, "==" STR_FMT, STR_ARG(text)))
        return NULL;
    if (!pep440_specifiers_parse(arena, text, &range.pypi, err) || !check_clauses(&range.pypi, err))
        return NULL;
    return keep_range(arena, range, err);
}

static bool asks_for_prereleases(const struct pep440_specifiers *set)
{
    for (size_t i = 0; i < set->count; i++) {
        const struct pep440_specifier *clause = &set->items[i];
        if (clause->op == PEP440_ARBITRARY ||
            (clause->op != PEP440_NOT_EQUAL && pep440_is_prerelease(&clause->version)))
            return true;
    }
    return false;
}

/* What PEP 440 leaves out at a clause's edge: 2.0rc1 from "<2.0", and 1.0.post1 from ">1.0" and "==1.0". */
static bool is_at_edge(const struct pep440_specifier *clause, struct str text)
{
    struct pep440 version;
    if (!pep440_parse(text, &version))
        return false;
    if (clause->op == PEP440_BELOW || clause->op == PEP440_ABOVE)
        return pep440_compare(&version, &clause->version) == (clause->op == PEP440_BELOW ? -1 : 1);
    if (version.post.len == 0 || (clause->op != PEP440_EQUAL && clause->op != PEP440_AT_MOST))
        return false;
    version.post = version.dev = version.local = STR_NONE;
    return pep440_compare(&version, &clause->version) == 0;
}

static bool pypi_contains(const struct range *range, struct str version)
{
    const struct pep440_specifiers *set = &range->pypi;
    if (range->reading == RANGE_AS_INSTALLERS_DO)
        return pep440_specifiers_contain(
            set, version, asks_for_prereleases(set) ? PEP440_PRERELEASES_ALLOW : PEP440_PRERELEASES_REFUSE);
    for (size_t i = 0; i < set->count; i++) {
        struct pep440_specifiers clause = { &set->items[i], 1 };
        if (!pep440_specifiers_contain(&clause, version, PEP440_PRERELEASES_ALLOW) &&
            !is_at_edge(clause.items, version))
            return false;
    }
    return true;
}

const struct dialect dialect_npm = {
    .id = "npm",
    .version_marker = "@",
    .exact_operator = "",
    .name_ends = "@<>=^",
    .normalize = npm_normalize,
    .normalize_glob = npm_normalize_glob,
    .parse_range = npm_parse_range,
    .contains = npm_contains,
};

const struct dialect dialect_pypi = {
    .id = "pypi",
    .version_marker = "==",
    .exact_operator = "==",
    .name_ends = "@<>=^~![(;",
    .has_extras = true,
    .normalize = pypi_name_normalize,
    .normalize_glob = pypi_normalize_glob,
    .parse_range = pypi_parse_range,
    .contains = pypi_contains,
};

const struct dialect *dialect_named(struct str id)
{
    static const struct dialect *const dialects[] = { &dialect_npm, &dialect_pypi };
    for (size_t i = 0; i < COUNT(dialects); i++)
        if (str_is_nocase(id, dialects[i]->id))
            return dialects[i];
    return NULL;
}
