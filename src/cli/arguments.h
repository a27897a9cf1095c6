/* The command line: which commands there are, and what a list of words asks for. */
#pragma once

#include "command/command.h"

extern const struct option_spec common_options[];
/* Those that are about this machine, so that no gate runs them for a caller. */
extern const struct command serve_commands[], run_commands[], init_commands[], backup_commands[],
    migrate_commands[], watch_commands[], verify_commands[], completion_commands[], manual_commands[];

/* Null at the end of the list of all commands. */
const struct command *command_at(size_t position);

/* The option that a word such as "--data" or "-f" names. `command` may be null. */
MUST_CHECK const struct option_spec *option_find(const struct command *, struct str word, struct err *);

MUST_CHECK bool invocation_parse(struct invocation *, char **argv, struct err *);

int cli_main(char **argv);
