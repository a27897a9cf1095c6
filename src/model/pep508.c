#include "model/pep508.h"

#include "model/names.h"

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_name_char(char c)
{
    return ascii_is_alnum(c) || ascii_is_one_of(c, "-_.");
}

static bool is_range_char(char c)
{
    return c == '\t' || (!ascii_is_control(c) && c != ';' && c != ')');
}

static bool is_url_char(char c)
{
    return !ascii_is_space(c);
}

static bool eat_sign(struct str *rest, const char *sign)
{
    str_eat_while(rest, is_blank);
    return str_eat(rest, sign);
}

static bool eat_name(struct str *rest, struct str *out)
{
    str_eat_while(rest, is_blank);
    *out = str_eat_while(rest, is_name_char);
    return out->len > 0 && ascii_is_alnum(out->ptr[0]) && ascii_is_alnum(out->ptr[out->len - 1]);
}

static bool parse_extras(struct arena *arena, struct str *rest, str_list *out, struct err *err)
{
    if (!eat_sign(rest, "[") || eat_sign(rest, "]"))
        return true;
    for (struct str extra; eat_name(rest, &extra);) {
        if (!LIST_PUSH(arena, out, extra, err))
            return false;
        if (eat_sign(rest, "]"))
            return true;
        if (!eat_sign(rest, ","))
            break;
    }
    return err_set(err, ERR_INVALID, "extras are names between brackets and commas, as in [socks,test]");
}

/* A set of specifiers on its own may have gaps, but in a requirement only the end may be one. */
static bool check_clauses(struct str range, struct err *err)
{
    for (struct str clause; str_next(&range, ',', &clause);) {
        clause = str_trim(clause);
        if (clause.len == 0 || str_is(clause, "==="))
            return err_set(err, ERR_INVALID, "a specifier is empty");
    }
    return true;
}

static bool parse_range(struct arena *arena, struct str *rest, struct pep508 *out, struct err *err)
{
    bool enclosed = eat_sign(rest, "(");
    out->range = str_trim(str_eat_while(rest, is_range_char));
    if (enclosed && !eat_sign(rest, ")"))
        return err_set(err, ERR_INVALID, "the specifiers lack a closing parenthesis");
    return check_clauses(out->range, err) &&
           pep440_specifiers_parse(arena, out->range, &out->specifiers, err);
}

/* A ";" without a space before it is part of the URL. */
static bool parse_url(struct str *rest, struct str *out, struct err *err)
{
    str_eat_while(rest, is_blank);
    *out = str_eat_while(rest, is_url_char);
    return out->len > 0 || err_set(err, ERR_INVALID, "no URL follows the \"@\"");
}

static bool parse_ending(struct arena *arena, struct str rest, const struct marker **out, struct err *err)
{
    if (!eat_sign(&rest, ";"))
        return rest.len == 0 || err_set(err, ERR_INVALID, "only \";\" and a marker can end a requirement");
    *out = marker_parse(arena, rest, err);
    return *out != NULL;
}

bool pep508_parse(struct arena *arena, struct str text, struct pep508 *out, struct err *err)
{
    if (text.len > PEP508_TEXT_MAX)
        return err_set(err, ERR_TOO_BIG, "the requirement is longer than %zu bytes", PEP508_TEXT_MAX);
    struct pep508 parts = { 0 };
    if (!eat_name(&text, &parts.name))
        return err_set(err, ERR_INVALID, "a requirement starts with a project's name");
    if (!parse_extras(arena, &text, &parts.extras, err))
        return false;
    bool parsed =
        eat_sign(&text, "@") ? parse_url(&text, &parts.url, err) : parse_range(arena, &text, &parts, err);
    if (!parsed || !parse_ending(arena, text, &parts.marker, err))
        return false;
    *out = parts;
    return true;
}

static bool is_one_version(const struct pep440_specifiers *set)
{
    return set->count == 1 && !set->items[0].wildcard &&
           (set->items[0].op == PEP440_EQUAL || set->items[0].op == PEP440_ARBITRARY);
}

bool pep508_need(struct arena *arena, struct str text, struct need *out, struct err *err)
{
    struct pep508 parts = { 0 };
    if (!pep508_parse(arena, text, &parts, err))
        return false;
    struct need need = {
        .kind = parts.marker ? NEED_CONDITIONAL : NEED_REQUIRED,
        .source = parts.url.len > 0 ? FROM_URL : FROM_REGISTRY,
        .range = parts.url.len > 0 ? parts.url : parts.range,
        .exact = is_one_version(&parts.specifiers),
        .extras = parts.extras,
        .marker = parts.marker,
    };
    if (!pypi_name_normalize(arena, parts.name, &need.name, err))
        return false;
    for (size_t i = 0; i < need.extras.count; i++)
        if (!pypi_name_normalize(arena, need.extras.items[i], &need.extras.items[i], err))
            return false;
    *out = need;
    return true;
}
