#include "model/marker.h"

#include "model/names.h"
#include "model/pep440_specifier.h"

struct operand {
    struct str text; /* a variable's current name, or what stands between the quotes */
    bool is_variable;
};

struct comparison {
    struct operand left, right;
    struct str sign;
};

enum shape {
    SHAPE_COMPARISON,
    SHAPE_AND,
    SHAPE_OR,
};

/* The terms of an "and" or "or" form a list, so only parentheses make the tree deeper. */
struct marker {
    enum shape shape;
    struct comparison comparison;
    const struct marker *first_term, *next_term;
};

static const char *const conjunctions[] = { [SHAPE_AND] = "and", [SHAPE_OR] = "or" };

/* In the order in which they are tried. */
static const char *const signs[] = { "===", "==", "~=", "!=", "<=", ">=", "<", ">" };

static const char *const version_variables[] = {
    "implementation_version",
    "platform_release",
    "python_full_version",
    "python_version",
};

/* Their values are names of extras or groups. */
static const char *const name_variables[] = { "dependency_groups", "extra", "extras" };

static const char *const text_variables[] = {
    "implementation_name", "os_name",          "platform_machine", "platform_python_implementation",
    "platform_system",     "platform_version", "sys_platform",
};

static const struct {
    const char *old, *current;
} renamed_variables[] = {
    { "os.name", "os_name" },
    { "platform.machine", "platform_machine" },
    { "platform.python_implementation", "platform_python_implementation" },
    { "platform.version", "platform_version" },
    { "python_implementation", "platform_python_implementation" },
    { "sys.platform", "sys_platform" },
};

struct parser {
    struct arena *arena;
    struct str rest;
    int depth;
    struct err *err;
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_word_char(char c)
{
    return ascii_is_alnum(c) || c == '_' || c == '.';
}

static bool is_hex_digit(char c)
{
    return ascii_is_digit(c) || ascii_is_one_of(ascii_lower(c), "abcdef");
}

static bool eat_sign(struct parser *parser, const char *sign)
{
    str_eat_while(&parser->rest, is_blank);
    return str_eat(&parser->rest, sign);
}

static bool eat_keyword(struct parser *parser, const char *keyword)
{
    struct str rest = parser->rest;
    str_eat_while(&rest, is_blank);
    if (!str_is(str_eat_while(&rest, is_word_char), keyword))
        return false;
    parser->rest = rest;
    return true;
}

/* pip reads a quoted text as Python would. */
static bool is_python_string(struct str text)
{
    if (memchr(text.ptr, '\0', text.len) || str_contains(text, "\n") || str_contains(text, "\r"))
        return false;
    for (struct str plain; str_cut(text, '\\', &plain, &text); text = str_skip(text, 1)) {
        if (text.len == 0)
            return false;
        char kind = text.ptr[0];
        size_t wanted = kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
        struct str digits = str_head(str_skip(text, 1), wanted);
        if (str_eat_while(&digits, is_hex_digit).len < wanted)
            return false;
    }
    return true;
}

static bool parse_string(struct parser *parser, char quote, struct operand *out)
{
    if (!str_cut(parser->rest, quote, &out->text, &parser->rest))
        return err_set(parser->err, ERR_INVALID, "a marker lacks a closing quote");
    return is_python_string(out->text) ||
           err_set(parser->err, ERR_INVALID, "a marker's quoted text has a line break or a broken escape");
}

static bool parse_variable(struct parser *parser, struct operand *out)
{
    struct str name = str_eat_while(&parser->rest, is_word_char);
    for (size_t i = 0; i < COUNT(renamed_variables); i++)
        if (str_is(name, renamed_variables[i].old))
            name = str_from(renamed_variables[i].current);
    *out = (struct operand){ name, .is_variable = true };
    return str_is_any(name, version_variables, COUNT(version_variables)) ||
           str_is_any(name, name_variables, COUNT(name_variables)) ||
           str_is_any(name, text_variables, COUNT(text_variables)) ||
           err_set(parser->err, ERR_INVALID,
                   "a marker compares quoted text and variables such as python_version, not \"" STR_FMT "\"",
                   STR_ARG(name));
}

static bool parse_operand(struct parser *parser, struct operand *out)
{
    if (eat_sign(parser, "'"))
        return parse_string(parser, '\'', out);
    if (eat_sign(parser, "\""))
        return parse_string(parser, '"', out);
    return parse_variable(parser, out);
}

static bool parse_sign(struct parser *parser, struct str *out)
{
    for (size_t i = 0; i < COUNT(signs); i++) {
        if (eat_sign(parser, signs[i])) {
            *out = str_from(signs[i]);
            return true;
        }
    }
    *out = eat_keyword(parser, "not") ? STR("not in") : STR("in");
    return eat_keyword(parser, "in") ||
           err_set(parser->err, ERR_INVALID, "a marker lacks an operator, such as == or \"in\"");
}

/* PEP 685: what is compared with an extra is a name. */
static bool normalize_operand(struct parser *parser, struct operand *operand, const struct operand *other)
{
    if (operand->is_variable || !other->is_variable ||
        !str_is_any(other->text, name_variables, COUNT(name_variables)))
        return true;
    struct buf name = buf_start(parser->arena, operand->text.len);
    buf_add_pypi_name(&name, operand->text);
    return buf_finish(&name, &operand->text, parser->err);
}

static struct marker *parse_comparison(struct parser *parser)
{
    struct marker *marker = ARENA_NEW(parser->arena, struct marker, 1, parser->err);
    if (!marker)
        return NULL;
    struct operand *left = &marker->comparison.left, *right = &marker->comparison.right;
    bool parsed = parse_operand(parser, left) && parse_sign(parser, &marker->comparison.sign) &&
                  parse_operand(parser, right) && normalize_operand(parser, left, right) &&
                  normalize_operand(parser, right, left);
    return parsed ? marker : NULL;
}

typedef struct marker *term_parser(struct parser *);

static struct marker *parse_terms(struct parser *parser, enum shape shape, term_parser *parse_term)
{
    struct marker *first = parse_term(parser), *last = first;
    while (last && eat_keyword(parser, conjunctions[shape])) {
        struct marker *term = parse_term(parser);
        last->next_term = term;
        last = term;
    }
    if (!last || last == first)
        return last;
    struct marker *group = ARENA_NEW(parser->arena, struct marker, 1, parser->err);
    if (group)
        *group = (struct marker){ .shape = shape, .first_term = first };
    return group;
}

static struct marker *parse_or(struct parser *);

static struct marker *parse_atom(struct parser *parser)
{
    if (!eat_sign(parser, "("))
        return parse_comparison(parser);
    if (++parser->depth > MARKER_DEPTH_MAX) {
        err_set(parser->err, ERR_INVALID, "a marker is nested more than %d deep", MARKER_DEPTH_MAX);
        return NULL;
    }
    struct marker *inner = parse_or(parser);
    parser->depth--;
    if (inner && !eat_sign(parser, ")")) {
        err_set(parser->err, ERR_INVALID, "a marker lacks a closing parenthesis");
        return NULL;
    }
    return inner;
}

static struct marker *parse_and(struct parser *parser)
{
    return parse_terms(parser, SHAPE_AND, parse_atom);
}

static struct marker *parse_or(struct parser *parser)
{
    return parse_terms(parser, SHAPE_OR, parse_and);
}

const struct marker *marker_parse(struct arena *arena, struct str text, struct err *err)
{
    struct parser parser = { .arena = arena, .rest = text, .err = err };
    const struct marker *marker = parse_or(&parser);
    str_eat_while(&parser.rest, is_blank);
    if (marker && parser.rest.len > 0) {
        err_set(err, ERR_INVALID, "a marker goes on after a comparison without \"and\" or \"or\"");
        return NULL;
    }
    return marker;
}

struct environment {
    const struct marker_binding *bindings;
    size_t count;
    bool any_installer;
};

static enum truth truth_of(bool holds)
{
    return holds ? TRUTH_YES : TRUTH_NO;
}

/* Texts have no order. */
static enum truth compare_texts(struct str left, struct str sign, struct str right)
{
    if (str_is(sign, "~=") || str_is(sign, "==="))
        return TRUTH_MAYBE;
    if (str_ends(sign, "in")) {
        bool found = left.len == 0 || (right.len > 0 && memmem(right.ptr, right.len, left.ptr, left.len));
        return truth_of(found == str_is(sign, "in"));
    }
    if (str_is(sign, "!="))
        return truth_of(!str_eq(left, right));
    return truth_of(str_ends(sign, "=") && str_eq(left, right));
}

static enum truth compare_versions(struct str left, struct str sign, struct str right)
{
    struct buf text = BUF_ON_STACK(PEP440_TEXT_MAX);
    buf_add(&text, sign);
    buf_add(&text, right);
    struct pep440_specifier clause;
    struct err ignored;
    if (text.failure || !pep440_specifier_parse(buf_text(&text), &clause, &ignored))
        return compare_texts(left, sign, right);
    struct pep440_specifiers set = { &clause, 1 };
    return truth_of(pep440_specifiers_contain(&set, left, PEP440_PRERELEASES_ALLOW));
}

/* uv skips a comparison that is not between a variable and a text, or that tests an extra for more than
 * equality, and it knows no escapes. It may then install what pip would not. */
static bool installers_agree(const struct comparison *comparison)
{
    const struct operand *left = &comparison->left, *right = &comparison->right;
    return left->is_variable != right->is_variable &&
           (str_is(comparison->sign, "==") || str_is(comparison->sign, "!=")) &&
           !str_contains(left->is_variable ? right->text : left->text, "\\");
}

static const struct str *look_up(const struct environment *environment, struct str variable)
{
    for (size_t i = 0; i < environment->count; i++)
        if (str_eq(environment->bindings[i].variable, variable))
            return &environment->bindings[i].value;
    return NULL;
}

/* To pip, just one side is a variable: the right one, unless the left one is. */
static enum truth compare(const struct comparison *comparison, const struct environment *environment)
{
    struct str left = comparison->left.text, right = comparison->right.text;
    struct str *side = comparison->left.is_variable ? &left : &right, variable = *side;
    const struct str *value = look_up(environment, variable);
    if (!value || (environment->any_installer && !installers_agree(comparison)))
        return TRUTH_MAYBE;
    *side = *value;
    return str_is_any(variable, version_variables, COUNT(version_variables))
               ? compare_versions(left, comparison->sign, right)
               : compare_texts(left, comparison->sign, right);
}

static enum truth evaluate(const struct marker *marker, const struct environment *environment)
{
    if (marker->shape == SHAPE_COMPARISON)
        return compare(&marker->comparison, environment);
    enum truth least = TRUTH_YES, most = TRUTH_NO;
    for (const struct marker *term = marker->first_term; term; term = term->next_term) {
        enum truth truth = evaluate(term, environment);
        least = MIN(least, truth);
        most = MAX(most, truth);
    }
    return marker->shape == SHAPE_AND ? least : most;
}

enum truth marker_evaluate(const struct marker *marker, const struct marker_binding bindings[], size_t count)
{
    return evaluate(marker, &(struct environment){ .bindings = bindings, .count = count });
}

static enum truth holds_with_extra(const struct marker *marker, struct str extra)
{
    struct marker_binding binding = { STR("extra"), extra };
    return evaluate(marker, &(struct environment){ &binding, 1, .any_installer = true });
}

enum truth marker_holds_with(const struct marker *marker, const str_list *extras)
{
    if (!marker)
        return TRUTH_YES;
    enum truth most = holds_with_extra(marker, STR(""));
    for (size_t i = 0; extras && i < extras->count; i++) {
        enum truth truth = holds_with_extra(marker, extras->items[i]);
        most = MAX(most, truth);
    }
    return most;
}

static void add_operand(struct buf *buf, const struct operand *operand)
{
    const char *quote = operand->is_variable ? "" : str_contains(operand->text, "\"") ? "'" : "\"";
    buf_addf(buf, "%s" STR_FMT "%s", quote, STR_ARG(operand->text), quote);
}

void buf_add_marker(struct buf *buf, const struct marker *marker)
{
    if (marker->shape == SHAPE_COMPARISON) {
        add_operand(buf, &marker->comparison.left);
        buf_addf(buf, " " STR_FMT " ", STR_ARG(marker->comparison.sign));
        add_operand(buf, &marker->comparison.right);
    }
    for (const struct marker *term = marker->first_term; term; term = term->next_term) {
        bool binds_weaker = marker->shape == SHAPE_AND && term->shape == SHAPE_OR;
        buf_adds(buf, binds_weaker ? "(" : "");
        buf_add_marker(buf, term);
        buf_adds(buf, binds_weaker ? ")" : "");
        if (term->next_term)
            buf_addf(buf, " %s ", conjunctions[marker->shape]);
    }
}
