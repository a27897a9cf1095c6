#include "pypi/project_formats.h"

static bool has_line(struct str text, const char *start)
{
    for (struct str line; str_next(&text, '\n', &line);)
        if (str_starts(str_trim(line), start))
            return true;
    return false;
}

static bool names_uv_lock(struct str name)
{
    return str_is(name, "uv.lock");
}

static bool is_uv_lock(struct str text)
{
    return has_line(text, "[[package]]") && has_line(text, "source = {");
}

static bool names_poetry_lock(struct str name)
{
    return str_is(name, "poetry.lock");
}

static bool is_poetry_lock(struct str text)
{
    return has_line(text, "[metadata]") && has_line(text, "content-hash");
}

static bool names_pylock(struct str name)
{
    return str_starts(name, "pylock.") && str_ends(name, ".toml");
}

static bool is_pylock(struct str text)
{
    return has_line(text, "lock-version") && has_line(text, "created-by");
}

static bool names_pyproject(struct str name)
{
    return str_is(name, "pyproject.toml");
}

static bool is_pyproject(struct str text)
{
    return has_line(text, "[project]") || has_line(text, "[build-system]") ||
           has_line(text, "[dependency-groups]") || has_line(text, "[tool.poetry");
}

static bool names_requirements(struct str name)
{
    return str_ends(name, ".txt") || str_ends(name, ".in");
}

static bool is_name_character(char c)
{
    return ascii_is_alnum(c) || ascii_is_one_of(c, "-_.");
}

static bool starts_like_requirement(struct str line)
{
    struct str word = str_eat_while(&line, is_name_character);
    if (str_starts(word, "-"))
        return ascii_is_alpha(word.ptr[word.len - 1]);
    line = str_trim(line);
    return word.len && (!line.len || ascii_is_one_of(line.ptr[0], "<>!~;@[(#+/") || str_starts(line, "==") ||
                        str_starts(line, "://"));
}

static bool is_requirements(struct str text)
{
    for (struct str line; str_next(&text, '\n', &line);) {
        line = str_trim(line);
        if (line.len && line.ptr[0] != '#')
            return starts_like_requirement(line);
    }
    return false;
}

const struct project_format pypi_project_formats[] = {
    { "uv.lock", names_uv_lock, is_uv_lock, uv_lock_read },
    { "poetry.lock", names_poetry_lock, is_poetry_lock, poetry_lock_read },
    { "pylock.toml", names_pylock, is_pylock, pylock_toml_read },
    { "pyproject.toml", names_pyproject, is_pyproject, pyproject_toml_read },
    { "requirements.txt", names_requirements, is_requirements, requirements_txt_read },
    { 0 },
};
