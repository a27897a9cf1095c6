/* From arguments to an exit code. */
#include "cli/help.h"
#include "command/terminal.h"

#include <signal.h>

#define COMMAND_MEMORY_MAX (SIZE_MAX / 2)
#define OUTPUT_MAX (1024 * MIB)

static int exit_code_of(const struct invocation *invocation, enum err_kind kind)
{
    if (invocation->command && invocation->command->failure_code)
        return invocation->command->failure_code;
    switch (kind) {
    case ERR_DENIED:
    case ERR_MISMATCH:
        return EXIT_REFUSED;
    case ERR_INVALID:
    case ERR_TOO_BIG:
    case ERR_NOT_FOUND:
        return EXIT_USAGE;
    default:
        return EXIT_FAULT;
    }
}

static bool check_complete(const struct invocation *invocation, struct err *err)
{
    const struct command *command = invocation->command;
    if (!command)
        return err_set(err, ERR_INVALID, "a command is missing");
    bool needs_operand = command->operands && command->operands[0] != '[';
    return !needs_operand || invocation->operand || invocation->rest ||
           err_set(err, ERR_INVALID, "%s is missing", command->operands);
}

static bool point_to_help(const struct invocation *invocation, struct err *err)
{
    const char *topic = invocation->command ? invocation->command->name : invocation->group;
    return err_set(err, err->kind, "%s (see `sandgate %s%s--help`)", err->text, topic ? topic : "",
                   topic ? " " : "");
}

static bool execute(struct invocation *invocation, char **argv, struct err *err)
{
    if (str_is(str_from(*argv), "help"))
        *argv = "--help";
    if (!invocation_parse(invocation, argv, err))
        return point_to_help(invocation, err);
    if (invocation_option(invocation, "version")) {
        buf_adds(&invocation->out, "sandgate " SANDGATE_VERSION "\n");
        return true;
    }
    if (invocation_option(invocation, "help") || !*argv) {
        help_add(&invocation->out, invocation);
        invocation->exit_code = *argv ? 0 : EXIT_USAGE;
        return true;
    }
    if (!check_complete(invocation, err))
        return point_to_help(invocation, err);
    return (invocation->command->ignores_settings ||
            settings_load(invocation->arena, invocation_option(invocation, "config"),
                          invocation->setting_flags.items, invocation->setting_flags.count,
                          &invocation->settings, err)) &&
           invocation->command->run(invocation, err);
}

int cli_main(char **argv)
{
    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is one more kind of full disk */
    (void)signal(SIGCHLD, SIG_DFL); /* ignored, it would hide our children's exit codes */

    struct err err, output_err;
    AUTO(arena_free) struct arena *arena = arena_new(COMMAND_MEMORY_MAX, &err);
    struct invocation invocation = { .arena = arena, .out = buf_start(arena, OUTPUT_MAX) };
    bool ok = arena && execute(&invocation, argv, &err);
    if (arena && !invocation_flush(&invocation, ok ? &err : &output_err))
        ok = false;
    if (ok)
        return invocation.exit_code;
    terminal_say(TONE_BAD, "error", err.text);
    return exit_code_of(&invocation, err.kind);
}
