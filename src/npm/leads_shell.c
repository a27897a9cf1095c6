#include "npm/leads.h"

#define SEPARATORS ";&|()`\n"

/* What the words before say of those that follow, up to the end of a simple command. */
enum verb {
    VERB_NONE, /* the next word is the program */
    VERB_OTHER,
    VERB_IDLE, /* runs none of its arguments */
    VERB_CD,
    VERB_RUN,     /* an interpreter */
    VERB_MANAGER, /* runs scripts by name, and programs */
};

static const char *const interpreters[] = {
    "node",
    "nodejs",
    "deno",
    "tsx",
    "ts-node",
    "babel-node",
    "zx",
    "electron",
    "coffee",
    "sh",
    "bash",
    "dash",
    "zsh",
    "ksh",
    "ash",
    "source",
    "perl",
    "ruby",
    "php",
    "cmd",
    "call",
    "py",
    "python",
    "python2",
    "python3",
    "import",
    "from",
    "pwsh",
    "powershell",
    "$NODE",
    "$npm_node_execpath",
};
static const char *const managers[] = {
    "npm",  "pnpm",  "yarn",  "yarnpkg",     "bun",          "npx",   "bunx",
    "pnpx", "run-s", "run-p", "npm-run-all", "concurrently", "--run", "$npm_execpath",
};
static const char *const idlers[] = {
    "echo", "printf", "rm", "rimraf", "mkdir", "touch", "test", "[", "exit"
};

static bool is_blank(char c)
{
    return c != '\n' && (ascii_is_space(c) || c == '<' || c == '>' || c == '\0');
}

/* One that is never closed takes the rest. */
static size_t quoted_length(struct str text)
{
    char quote = *text.ptr;
    for (size_t i = 1; i < text.len; i++) {
        if (text.ptr[i] == quote)
            return i + 1;
        if (text.ptr[i] == '\\' && quote == '"')
            i++;
    }
    return text.len;
}

/* With its quotes. What a stray one encloses is read all the same, as code within code. */
static struct str eat_word(struct str *rest)
{
    size_t length = 0;
    while (length < rest->len && !is_blank(rest->ptr[length]) &&
           !ascii_is_one_of(rest->ptr[length], SEPARATORS))
        if (ascii_is_one_of(rest->ptr[length], "'\""))
            length += quoted_length(str_skip(*rest, length));
        else
            length += rest->ptr[length] == '\\' ? 2 : 1;
    struct str word = str_head(*rest, length);
    *rest = str_skip(*rest, length);
    return word;
}

/* To Windows, a backslash separates folders. */
static struct str unquote(struct buf *out, struct str word, bool for_windows)
{
    char quote = 0;
    for (size_t i = 0; i < word.len; i++) {
        char c = word.ptr[i];
        if (c == '\\' && for_windows) {
            buf_addc(out, '/');
        } else if (c == '\\' && quote != '\'' && i + 1 < word.len) {
            if (word.ptr[++i] != '\n')
                buf_addc(out, word.ptr[i]);
        } else if (quote ? c == quote : c == '\'' || c == '"') {
            quote = (char)(quote ? 0 : c);
        } else {
            buf_addc(out, c);
        }
    }
    return buf_text(out);
}

/* "--require=./x" and "$(dirname $0)/x" both name x. */
static struct str path_in(struct str word)
{
    struct str before;
    word = str_after_last(word, '=');
    str_eat(&word, "%~dp0");
    for (size_t i = word.len; i-- > 0;)
        if (ascii_is_one_of(word.ptr[i], "$%)}"))
            return str_cut(str_skip(word, i), '/', &before, &word) ? word : STR_NONE;
    return word;
}

static enum verb verb_of(struct str word, enum verb before)
{
    struct str program = str_after_last(word, '/');
    str_eat_suffix(&program, ".exe");
    if (str_is_any(program, managers, COUNT(managers)))
        return VERB_MANAGER;
    if (str_is_any(program, interpreters, COUNT(interpreters)) || (before == VERB_NONE && str_is(word, ".")))
        return before == VERB_MANAGER ? before : VERB_RUN;
    if (str_is(word, "cd") || str_is(word, "pushd"))
        return VERB_CD;
    if (before != VERB_NONE)
        return before;
    return str_is_any(word, idlers, COUNT(idlers)) ? VERB_IDLE : VERB_OTHER;
}

/* Installing in a folder runs more of its scripts than installing it as a dependency does. */
static void follow_managed(struct trail *trail, struct str word)
{
    static const char *const installs[] = { "install", "i", "ci" };
    static const char *const stages[] = { "install", "prepare", "prepublish" };
    for (size_t i = 0; i < COUNT(stages) && str_is_any(word, installs, COUNT(installs)); i++)
        trail_add_script(trail, str_from(stages[i]));
    str_eat(&word, "npm:");
    trail_add_script(trail, word);
}

static enum reach reach_of(struct str word, enum verb verb)
{
    if (verb == VERB_RUN || (verb == VERB_NONE && str_contains(word, "/")))
        return REACH_LOADED;
    if (verb == VERB_MANAGER) /* `bun x` runs x.js */
        return str_is_word(word, "-_:") ? REACH_MODULE : REACH_LOADED;
    return REACH_NAMED;
}

static void follow_word(struct trail *trail, struct str word, enum verb verb)
{
    if (verb == VERB_CD) {
        trail_enter(trail, path_in(word));
        return;
    }
    if (verb == VERB_MANAGER)
        follow_managed(trail, word);
    if (str_is(word, "make"))
        trail_add_path(trail, STR("Makefile"), REACH_NAMED);
    if (str_is(word, "node-gyp"))
        trail_add_path(trail, STR("binding.gyp"), REACH_NAMED);
    trail_add_program(trail, str_after_last(word, '/'));
    trail_add_path(trail, path_in(word), reach_of(word, verb));
}

static bool may_be_code(struct str word)
{
    for (size_t i = 0; i < word.len; i++)
        if (ascii_is_one_of(word.ptr[i], " \t'\"" SEPARATORS))
            return true;
    return false;
}

/* A substitution runs wherever it stands. */
static bool is_idle(struct str written, enum verb verb)
{
    return verb == VERB_IDLE && !str_contains(written, "$(") && !str_contains(written, "`");
}

static enum verb read_word(struct trail *trail, struct str written, enum verb verb)
{
    if (is_idle(written, verb))
        return verb;
    if (str_contains(written, "\\") && verb != VERB_CD)
        follow_word(trail, unquote(trail_scratch(trail), written, true), verb);
    struct str word = unquote(trail_scratch(trail), written, false);
    follow_word(trail, word, verb);
    if (word.len < written.len && may_be_code(word)) {
        leads_in_shell(trail, word);
        leads_in_javascript(trail, word);
    }
    return verb == VERB_IDLE ? verb : verb_of(word, verb);
}

/* Up to a separator. */
static struct str eat_command(struct str *rest)
{
    struct str start = *rest;
    for (str_eat_while(rest, is_blank); eat_word(rest).len; str_eat_while(rest, is_blank))
        continue;
    return str_head(start, start.len - rest->len);
}

static void read_command(struct trail *trail, struct str command, bool is_piped)
{
    for (enum verb verb = VERB_NONE; command.len;) {
        str_eat_while(&command, is_blank);
        struct str word = eat_word(&command);
        if (!word.len || !trail_step(trail, word))
            return;
        verb = read_word(trail, word, verb);
        if (verb == VERB_IDLE && is_piped)
            verb = VERB_OTHER;
    }
}

void leads_in_shell(struct trail *trail, struct str text)
{
    if (!trail_descend(trail, text))
        return;
    for (; text.len && !trail->has_failed; text = str_skip(text, 1)) {
        struct str command = eat_command(&text);
        read_command(trail, command, str_starts(text, "|") && !str_starts(text, "||"));
    }
    trail_ascend(trail);
}
