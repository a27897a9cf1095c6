#include "cli/help.h"

#include "command/terminal.h"

#include <unistd.h>

#define NAME_WIDTH 26

const char help_introduction[] =
    "Sandgate is the door through which a sandbox gets npm and PyPI packages: it holds back what is\n"
    "too new, verifies and caches the rest, and records every delivery in a tamper-evident log.\n";

static void add_heading(struct buf *out, const char *title)
{
    buf_addc(out, '\n');
    terminal_add(out, STDOUT_FILENO, TONE_STRONG, str_from(title), 0);
    buf_addc(out, '\n');
}

static void add_indented(struct buf *out, struct str lines)
{
    for (struct str line; str_next(&lines, '\n', &line);)
        buf_addf(out, "  " STR_FMT "\n", STR_ARG(line));
}

static void add_options(struct buf *out, const struct option_spec *spec)
{
    for (; spec && spec->name; spec++) {
        if (!spec->help)
            continue;
        struct buf name = BUF_ON_STACK(128);
        if (spec->letter)
            buf_addf(&name, "-%c, ", spec->letter);
        buf_addf(&name, "--%s %s", spec->name, spec->value ? spec->value : "");
        buf_addf(out, "  %-*s %s\n", NAME_WIDTH, name.ptr, spec->help);
    }
}

static void add_command_help(struct buf *out, const struct command *command)
{
    buf_addf(out, "sandgate %s: %s\n", command->name, command->summary);
    add_heading(out, "Usage");
    buf_addf(out, "  sandgate %s [OPTIONS]%s%s\n", command->name, command->operands ? " " : "",
             command->operands ? command->operands : "");
    if (command->details)
        buf_addf(out, "\n%s\n", command->details);
    add_heading(out, "Options");
    for (size_t i = 0; i < COUNT(command->options); i++)
        add_options(out, command->options[i]);
    add_options(out, common_options);
    add_heading(out, "Examples");
    add_indented(out, str_from(command->examples));
}

static bool belongs(const struct command *command, const char *group)
{
    return !group || str_is(str_before(str_from(command->name), ' '), group);
}

static void add_overview(struct buf *out, const char *group)
{
    const struct command *command;
    buf_adds(out, help_introduction);
    add_heading(out, "Commands");
    for (size_t i = 0; (command = command_at(i)); i++)
        if (belongs(command, group))
            buf_addf(out, "  %-*s %s\n", NAME_WIDTH, command->name, command->summary);
    add_heading(out, "Options");
    add_options(out, common_options);
    add_heading(out, "Examples");
    struct str previous = STR_NONE;
    for (size_t i = 0; (command = command_at(i)); i++) {
        struct str first_word = str_before(str_from(command->name), ' ');
        if (belongs(command, group) && (group || !str_eq(first_word, previous)))
            add_indented(out, str_before(str_from(command->examples), '\n'));
        previous = first_word;
    }
    buf_adds(out, "\nEach command has its own --help. Exit codes: 0 fine, 1 refused or failed verification,\n"
                  "2 usage or configuration, 3 fault.\n");
}

void help_add(struct buf *out, const struct invocation *invocation)
{
    if (invocation->command)
        add_command_help(out, invocation->command);
    else
        add_overview(out, invocation->group);
}
