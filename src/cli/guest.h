/* The command that `run` starts. */
#pragma once

#include "upstream/upstream.h"

#include <signal.h>
#include <sys/select.h>

/* Those that guest_run waits for; they must be blocked in every thread. */
sigset_t guest_signals(void);

/* This process's environment, less every variable that holds an upstream's credential. Null on failure. */
MUST_CHECK char **guest_environment(struct arena *, const upstream_list *, struct err *);

/* Which of the low descriptors are open. Taken before the gate starts, these are the user's own. */
fd_set guest_open_descriptors(void);

/* Runs it to its end, passing on the signals that are meant to end it. Gives its exit code as a shell would.
 */
int guest_run(char *const argv[], char *const environment[], const fd_set *inherited);
