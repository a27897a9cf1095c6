#include "pypi/setuptools.h"

static struct str without_comment(struct str line)
{
    for (size_t i = 0; i < line.len; i++)
        if (line.ptr[i] == '#' && (i == 0 || ascii_is_space(line.ptr[i - 1])))
            return str_trim(str_head(line, i));
    return str_trim(line);
}

static bool add(struct arena *arena, struct mention mention, struct str line, mention_list *list,
                struct err *err)
{
    mention.requirement = without_comment(line);
    if (mention.requirement.len == 0)
        return true;
    if (list->count == MENTIONS_MAX)
        return err_set(err, ERR_TOO_BIG, "there are over %d requirements", MENTIONS_MAX);
    return LIST_PUSH(arena, list, mention, err);
}

/* Sections are headed [EXTRA], [:MARKER] or [EXTRA:MARKER]. */
bool setuptools_read_egg_info(struct arena *arena, struct str text, mention_list *list, struct err *err)
{
    struct mention section = { 0 };
    for (struct str line; str_next(&text, '\n', &line);) {
        line = str_trim(line);
        if (str_eat(&line, "[")) {
            str_eat_suffix(&line, "]");
            section = (struct mention){ .extra = line };
            str_cut(line, ':', &section.extra, &section.marker);
        } else if (!add(arena, section, line, list, err)) {
            return false;
        }
    }
    return true;
}

struct option {
    struct str section, key, value;
};

static bool is_config_filler(struct str line)
{
    line = str_trim(line);
    return line.len == 0 || ascii_is_one_of(*line.ptr, "#;");
}

static bool is_key_char(char c)
{
    return c != '=' && c != ':';
}

static size_t indent_of(struct str line)
{
    return str_eat_while(&line, ascii_is_space).len;
}

/* A value goes on over lines that are indented further than its key, and past comments between them. */
static void extend_value(struct str *rest, size_t indent, struct str *value)
{
    for (struct str ahead = *rest, line; str_next(&ahead, '\n', &line); *rest = ahead) {
        if (is_config_filler(line))
            continue;
        if (indent_of(line) <= indent)
            return;
        value->len = (size_t)(line.ptr + line.len - value->ptr);
    }
}

/* The section carries over from the last call. */
static bool next_option(struct str *rest, struct option *option)
{
    for (struct str line; str_next(rest, '\n', &line);) {
        size_t indent = str_eat_while(&line, ascii_is_space).len;
        if (str_eat(&line, "[")) {
            option->section = str_before(line, ']');
        } else if (!is_config_filler(line)) {
            option->key = str_trim(str_eat_while(&line, is_key_char));
            option->value = str_skip(line, 1);
            extend_value(rest, indent, &option->value);
            return true;
        }
    }
    return false;
}

static bool is_option(const struct option *option, const char *key, const char *older_key)
{
    return str_is(option->section, "options") &&
           (str_is_nocase(option->key, key) || str_is_nocase(option->key, older_key));
}

/* On one line, a semicolon parts requirements, unless a marker with its quotes was meant. */
static bool add_value(struct arena *arena, struct mention mention, struct str value, mention_list *list,
                      struct err *err)
{
    if (str_starts(str_trim(value), "file:")) /* stands for the lines of another file */
        return true;
    bool by_line = str_contains(value, "\n") || str_contains(value, "\"") || str_contains(value, "'");
    for (struct str line; str_next(&value, by_line ? '\n' : ';', &line);)
        if (!is_config_filler(line) && !add(arena, mention, line, list, err))
            return false;
    return true;
}

bool setuptools_read_config(struct arena *arena, struct str text, mention_list *list, struct err *err)
{
    for (struct option option = { 0 }; next_option(&text, &option);) {
        struct mention mention = { .is_for_build = is_option(&option, "setup_requires", "setup-requires") };
        if (str_is(option.section, "options.extras_require"))
            mention.extra = option.key;
        else if (!mention.is_for_build && !is_option(&option, "install_requires", "install-requires"))
            continue;
        if (!add_value(arena, mention, option.value, list, err))
            return false;
    }
    return true;
}

static void skip_python_filler(struct str *rest)
{
    struct str comment;
    do
        str_eat_while(rest, ascii_is_space);
    while (str_starts(*rest, "#") && str_next(rest, '\n', &comment));
}

static bool eat_python_sign(struct str *rest, const char *signs)
{
    skip_python_filler(rest);
    bool found = rest->len > 0 && ascii_is_one_of(*rest->ptr, signs);
    *rest = str_skip(*rest, found);
    return found;
}

/* A string without escapes that is a whole value, and no part of an expression. */
static bool eat_plain_string(struct str *rest, struct str *out)
{
    if (!eat_python_sign(rest, "'\"") || !str_cut(*rest, rest->ptr[-1], out, rest))
        return false;
    skip_python_filler(rest);
    return rest->len > 0 && ascii_is_one_of(*rest->ptr, ",])}") && !str_contains(*out, "\\") &&
           !str_has_control(*out);
}

/* What follows the name in `setup_requires=["a", "b"]` or `"setup_requires": "a"`. */
static bool add_assigned(struct arena *arena, struct str *rest, mention_list *list, struct err *err)
{
    eat_python_sign(rest, "'\"");
    if (!eat_python_sign(rest, "=:"))
        return true;
    bool is_sequence = eat_python_sign(rest, "[(");
    for (struct str string; eat_plain_string(rest, &string);) {
        if (!add(arena, (struct mention){ .is_for_build = true }, string, list, err))
            return false;
        if (!is_sequence || !eat_python_sign(rest, ","))
            break;
    }
    return true;
}

static bool is_identifier_char(char c)
{
    return ascii_is_alnum(c) || c == '_';
}

bool setuptools_read_script(struct arena *arena, struct str text, mention_list *list, struct err *err)
{
    for (skip_python_filler(&text); text.len > 0; skip_python_filler(&text)) {
        struct str word = str_eat_while(&text, is_identifier_char);
        if (word.len == 0)
            text = str_skip(text, 1);
        else if (str_is_nocase(word, "setup_requires") && !add_assigned(arena, &text, list, err))
            return false;
    }
    return true;
}
