#include "npm/leads.h"

#include "npm/scripts.h"

#define FIRST_LINE_MAX ((size_t)80)

/* The text up to the parenthesis that closes one just opened. */
static struct str eat_enclosed(struct str *rest)
{
    size_t length = 0;
    for (int depth = 1; length < rest->len; length++) {
        depth += (rest->ptr[length] == '(') - (rest->ptr[length] == ')');
        if (!depth)
            break;
    }
    struct str enclosed = str_head(*rest, length);
    *rest = str_skip(*rest, length);
    return enclosed;
}

static bool is_expansion_mark(char c)
{
    return ascii_is_alpha(c) || c == '_' || c == '@';
}

/* gyp runs the commands in "<!(...)", "<!@(...)" and ">!(...)", and imports "<!pymod_do_main(MODULE)". */
static void leads_in_gyp(struct trail *trail, struct str text)
{
    struct str before;
    if (!trail_descend(trail, text))
        return;
    while (str_cut(text, '!', &before, &text)) {
        bool is_module = str_contains(str_eat_while(&text, is_expansion_mark), "pymod");
        if (!str_eat(&text, "("))
            continue;
        struct buf *command = trail_scratch(trail);
        buf_adds(command, is_module ? "import " : "");
        buf_add_unescaped(command, eat_enclosed(&text));
        leads_in_shell(trail, buf_text(command));
    }
    trail_ascend(trail);
}

static bool is_javascript(struct str path, struct str text)
{
    struct str first_line = str_before(str_head(text, FIRST_LINE_MAX), '\n');
    if (str_starts(first_line, "#!"))
        return str_contains(first_line, "node") || str_contains(first_line, "bun");
    return has_extension(path, ".js.cjs.mjs.jsx.ts.cts.mts.json");
}

/* Shells refuse a file with a NUL in its first line. */
static bool is_data(struct str text)
{
    struct str first_line = str_before(str_head(text, FIRST_LINE_MAX), '\n');
    return str_before(first_line, '\0').len < first_line.len;
}

void leads_in_file(struct trail *trail, struct str path, struct str text)
{
    static const char *const programs[] = { "\177ELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90" };
    for (size_t i = 0; i < COUNT(programs); i++)
        if (str_starts(text, programs[i]))
            return;
    enum part part = layout_locate(path).part;
    if (part == PART_SHRINKWRAP || part == PART_LOCKFILE)
        return; /* its paths are other packages' */
    leads_in_javascript(trail, text);
    if (has_extension(path, ".gyp.gypi"))
        leads_in_gyp(trail, text);
    else if (!is_javascript(path, text) && !is_data(text))
        leads_in_shell(trail, text);
}
