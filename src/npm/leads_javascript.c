/* Whatever stands between two quotes of a kind is taken for a string, so comments and regular expressions
 * need no understanding. What the string looks like, and the words before it, say where it leads. */
#include "npm/leads.h"
#include "npm/scripts.h"

#define QUOTES "'\"`"
#define CODE_EXTENSIONS ".js.cjs.mjs.ts.cts.mts.sh.bash.py.ps1.bat.cmd.gyp.gypi"
#define CALL_MAX ((size_t)100)   /* how far before a string the name of its function is looked for */
#define JOINED_MAX ((size_t)512) /* how far after `__dirname` the rest of its path is */

static const char *const loaders[] = { "require", "import", "from", "fork", "Worker" };
static const char *const starters[] = { "exec", "spawn", "system" };

/* The code before `at`, back to where the expression must have begun. */
static struct str call_before(struct str text, const char *at)
{
    size_t end = (size_t)(at - text.ptr), start = end;
    while (start > 0 && end - start < CALL_MAX && !ascii_is_one_of(text.ptr[start - 1], ");={}:"))
        start--;
    return (struct str){ text.ptr + start, end - start };
}

static bool mentions(struct str call, const char *const words[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_contains(call, words[i]))
            return true;
    return false;
}

static bool is_relative(struct str path)
{
    return str_starts(path, "./") || str_starts(path, "../") || str_is(path, ".") || str_is(path, "..");
}

static bool starts_like_command(struct str string)
{
    static const char *const programs[] = { "node", "sh", "bash", "python", "python3", "bun" };
    return str_is_any(str_before(string, ' '), programs, COUNT(programs));
}

static void follow_string(struct trail *trail, struct str string, struct str call)
{
    bool is_started = mentions(call, starters, COUNT(starters));
    struct str path = str_before(str_after_last(str_after_last(string, '}'), ')'), ':');
    if (str_contains(call, "dirname")) /* one step of a path, which follow_joins sees whole */
        call = STR_NONE;
    if (str_contains(call, "fork") || str_contains(call, "Worker"))
        trail_add_path(trail, path, REACH_LOADED);
    else if (is_relative(string) && mentions(call, loaders, COUNT(loaders)))
        trail_add_neighbour(trail, str_before(string, '?'), REACH_LOADED);
    else if (is_relative(string) || is_started)
        trail_add_path(trail, path, REACH_MODULE);
    else if (has_extension(path, CODE_EXTENSIONS))
        trail_add_path(trail, path, REACH_NAMED);
    if (is_started || starts_like_command(string))
        leads_in_shell(trail, string);
}

static size_t length_to_quote(struct str text, char quote)
{
    size_t length = 0;
    while (length < text.len && text.ptr[length] != quote)
        length += text.ptr[length] == '\\' ? 2 : 1;
    return MIN(length, text.len);
}

static void follow_strings(struct trail *trail, struct str text, char quote)
{
    for (struct str rest = str_skip(text, length_to_quote(text, quote)); rest.len && !trail->has_failed;) {
        const char *opening = rest.ptr;
        struct str literal = str_head(str_skip(rest, 1), length_to_quote(str_skip(rest, 1), quote));
        struct buf *string = trail_scratch(trail);
        rest = str_skip(rest, literal.len + 1);
        if (!rest.len || !trail_step(trail, literal) || (quote != '`' && str_contains(literal, "\n")))
            continue;
        buf_add_unescaped(string, literal);
        follow_string(trail, buf_text(string), call_before(text, opening));
    }
}

static bool is_joint(char c)
{
    return ascii_is_space(c) || c == ',' || c == '+';
}

/* What follows `__dirname` in `, "a", "b")`, in `+ "/a/b"` or in a template. */
static void add_joined(struct buf *path, struct str rest)
{
    if (str_eat(&rest, "}")) {
        buf_add(path, str_before(str_before(rest, '`'), ' '));
        return;
    }
    for (;;) {
        bool is_argument = str_contains(str_eat_while(&rest, is_joint), ",");
        if (!rest.len || !ascii_is_one_of(*rest.ptr, QUOTES))
            return;
        size_t length = length_to_quote(str_skip(rest, 1), *rest.ptr);
        buf_adds(path, is_argument ? "/" : "");
        buf_add_unescaped(path, str_head(str_skip(rest, 1), length));
        rest = str_skip(rest, length + 2);
    }
}

static void follow_joins(struct trail *trail, struct str text, const char *base)
{
    struct str rest = text;
    for (const char *at;
         rest.len && !trail->has_failed && (at = memmem(rest.ptr, rest.len, base, strlen(base)));) {
        struct buf *path = trail_scratch(trail);
        struct str before = str_head(text, (size_t)(at - text.ptr));
        rest = str_skip(text, before.len + strlen(base));
        str_eat_suffix(&before, "${");
        bool is_loaded = mentions(call_before(text, before.ptr + before.len), loaders, COUNT(loaders));
        add_joined(path, str_head(rest, JOINED_MAX));
        enum reach reach = is_loaded ? REACH_LOADED : REACH_MODULE;
        if (str_contains(str_from(base), "dirname"))
            trail_add_neighbour(trail, buf_text(path), reach);
        else
            trail_add_path(trail, buf_text(path), reach);
    }
}

void leads_in_javascript(struct trail *trail, struct str text)
{
    static const char *const bases[] = { "__dirname", "import.meta.dirname", "process.cwd()" };
    if (!trail_descend(trail, text))
        return;
    for (const char *quote = QUOTES; *quote; quote++)
        follow_strings(trail, text, *quote);
    for (size_t i = 0; i < COUNT(bases); i++)
        follow_joins(trail, text, bases[i]);
    trail_ascend(trail);
}
