#include "model/names.h"

#define NPM_PUNCTUATION "-_.!~*'()" /* what JavaScript leaves alone in a URL */
#define PYPI_PUNCTUATION "-_."

static bool check_length(struct str name, struct err *err)
{
    if (name.len == 0)
        return err_set(err, ERR_INVALID, "the package name is empty");
    if (name.len > PACKAGE_NAME_MAX)
        return err_set(err, ERR_INVALID, "the package name is longer than %d bytes", PACKAGE_NAME_MAX);
    return true;
}

static bool check_npm_segment(struct str segment, struct err *err)
{
    return str_is_word(segment, NPM_PUNCTUATION) ||
           err_set(err, ERR_INVALID,
                   "an npm name holds only letters, digits and the characters " NPM_PUNCTUATION);
}

static bool check_scoped(struct str after_at, struct err *err)
{
    struct str scope, name;
    if (!str_cut(after_at, '/', &scope, &name) || scope.len == 0 || name.len == 0)
        return err_set(err, ERR_INVALID, "a scoped npm name has the form @scope/name");
    if (str_is(scope, ".") || str_is(scope, ".."))
        return err_set(err, ERR_INVALID, "an npm scope cannot be \".\" or \"..\"");
    if (name.ptr[0] == '.')
        return err_set(err, ERR_INVALID, "an npm name cannot start with \".\"");
    return check_npm_segment(scope, err) && check_npm_segment(name, err);
}

bool npm_name_check(struct str name, struct err *err)
{
    if (!check_length(name, err))
        return false;
    if (str_eat(&name, "@"))
        return check_scoped(name, err);
    if (ascii_is_one_of(name.ptr[0], "._-"))
        return err_set(err, ERR_INVALID, "an npm name cannot start with \"%c\"", name.ptr[0]);
    if (str_is_nocase(name, "node_modules") || str_is_nocase(name, "favicon.ico"))
        return err_set(err, ERR_INVALID, "npm reserves this name");
    return check_npm_segment(name, err);
}

void buf_add_pypi_name(struct buf *buf, struct str name)
{
    for (size_t i = 0; i < name.len; i++) {
        if (!ascii_is_one_of(name.ptr[i], PYPI_PUNCTUATION))
            buf_addc(buf, ascii_lower(name.ptr[i]));
        else if (i == 0 || !ascii_is_one_of(name.ptr[i - 1], PYPI_PUNCTUATION))
            buf_addc(buf, '-');
    }
}

bool pypi_name_normalize(struct arena *arena, struct str name, struct str *out, struct err *err)
{
    if (!check_length(name, err))
        return false;
    if (!str_is_word(name, PYPI_PUNCTUATION))
        return err_set(
            err, ERR_INVALID,
            "a Python project's name holds only letters, digits and the characters " PYPI_PUNCTUATION);
    if (!ascii_is_alnum(name.ptr[0]) || !ascii_is_alnum(name.ptr[name.len - 1]))
        return err_set(err, ERR_INVALID, "a Python project's name starts and ends with a letter or a digit");
    struct buf normal = buf_start(arena, name.len);
    buf_add_pypi_name(&normal, name);
    return buf_finish(&normal, out, err);
}
