#include "command/command.h"

#include "base/fs.h"
#include "base/units.h"
#include "command/terminal.h"
#include "command/visit.h"

#include <assert.h>
#include <inttypes.h>
#include <pwd.h>
#include <unistd.h>

int exit_code_for(enum err_kind kind)
{
    switch (kind) {
    case ERR_DENIED:
    case ERR_MISMATCH:
        return EXIT_REFUSED;
    case ERR_INVALID:
    case ERR_TOO_BIG:
    case ERR_NOT_FOUND:
    case ERR_TAKEN:
        return EXIT_USAGE;
    default:
        return EXIT_FAULT;
    }
}

struct str option_choices(const struct option_spec *spec)
{
    struct str choices = str_from(spec->value);
    bool is_optional = str_eat(&choices, "[") && str_eat_suffix(&choices, "]");
    bool is_one_word =
        is_optional && ascii_lower(*choices.ptr) == *choices.ptr; /* "[pinned]", not "[FILE]" */
    return is_one_word || str_contains(choices, "|") ? choices : STR_NONE;
}

bool option_has_choice(const struct option_spec *spec, const char *word)
{
    struct str choices = option_choices(spec), choice;
    while (word && str_next(&choices, '|', &choice))
        if (str_is(choice, word))
            return true;
    return false;
}

bool option_check(const struct option_spec *spec, const char *value, struct err *err)
{
    return !option_choices(spec).len || option_has_choice(spec, value) ||
           err_set(err, ERR_INVALID, "--%s takes %s, not \"%s\"", spec->name, spec->value, value);
}

const struct command *command_named(const struct command list[], const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    assert(list->name);
    return list;
}

const struct option_spec *command_option(const struct command *command, struct str name)
{
    for (size_t list = 0; list < COUNT(command->options); list++)
        for (const struct option_spec *spec = command->options[list]; spec && spec->name; spec++)
            if (str_is(name, spec->name))
                return spec;
    return NULL;
}

bool invocation_add_operand(struct invocation *invocation, const char *word, struct err *err)
{
    struct str usage = str_from(invocation->command->operands);
    if (!usage.len || (invocation->operand && !str_contains(usage, "...")))
        return err_set(err, ERR_INVALID, "\"%s\" is one argument too many", word);
    if (!invocation->operand)
        invocation->operand = word;
    return LIST_PUSH(invocation->arena, &invocation->operands, word, err);
}

bool invocation_add_option(struct invocation *invocation, const char *name, const char *value,
                           struct err *err)
{
    struct given_option given = { command_option(invocation->command, str_from(name)), value };
    return LIST_PUSH(invocation->arena, &invocation->options, given, err);
}

bool invocation_add_number(struct invocation *invocation, const char *name, int64_t value, struct err *err)
{
    struct str text;
    return arena_printf(invocation->arena, &text, err, "%" PRId64, value) &&
           invocation_add_option(invocation, name, text.ptr, err);
}

bool invocation_check_complete(const struct invocation *invocation, struct err *err)
{
    const struct command *command = invocation->command;
    if (!command)
        return err_set(err, ERR_INVALID, "a command is missing");
    bool needs_operand = command->operands && command->operands[0] != '[';
    return !needs_operand || invocation->operand || invocation->rest ||
           err_set(err, ERR_INVALID, "%s is missing", command->operands);
}

const char *invocation_next(const struct invocation *invocation, const char *name, size_t *cursor)
{
    while (*cursor < invocation->options.count) {
        const struct given_option *given = &invocation->options.items[(*cursor)++];
        if (strcmp(given->spec->name, name) == 0)
            return given->value;
    }
    return NULL;
}

const char *invocation_option(const struct invocation *invocation, const char *name)
{
    const char *last = NULL, *value;
    for (size_t at = 0; (value = invocation_next(invocation, name, &at));)
        last = value;
    return last;
}

bool invocation_duration(const struct invocation *invocation, const char *name, int64_t *ms, struct err *err)
{
    const char *text = invocation_option(invocation, name);
    if (text && !duration_parse(str_from(text), ms, err))
        return err_wrap(err, "--%s", name);
    return !text || *ms > 0 || err_set(err, ERR_INVALID, "--%s must be longer than 0", name);
}

struct str invocation_operator(const struct invocation *invocation)
{
    if (visit_current())
        return visit_current()->caller;
    const char *by = invocation_option(invocation, "by");
    const struct passwd *account = by ? NULL : getpwuid(getuid());
    return str_from(account ? account->pw_name : by);
}

/* JSON may hold marks that turn text around. Their printable form is JSON too, and means the same. */
static bool show_json(struct str text, struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
    if (!scratch)
        return false;
    struct buf shown = buf_start(scratch, 4 * text.len);
    terminal_add_lines(&shown, text);
    return buf_finish(&shown, &text, err) && fd_write(STDOUT_FILENO, text, err);
}

bool invocation_flush(struct invocation *invocation, struct err *err)
{
    struct str text;
    if (!buf_finish(&invocation->out, &text, err))
        return false;
    if (visit_current())
        return true;
    invocation->out.len = 0;
    bool is_json_on_screen = invocation->json && terminal_is_screen(STDOUT_FILENO);
    return (is_json_on_screen ? show_json(text, err) : fd_write(STDOUT_FILENO, text, err)) ||
           err_wrap(err, "standard output");
}

bool invocation_flush_part(struct invocation *invocation, struct err *err)
{
    struct buf *out = &invocation->out;
    if (!out->len || visit_current())
        return true;
    char last = out->ptr[--out->len];
    if (!invocation_flush(invocation, err))
        return false;
    buf_addc(out, last);
    return true;
}
