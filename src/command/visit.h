/* A command that a serving gate runs for a caller of its API. While one is in progress, the thread's notes go
 * to that caller, its input files are those that the caller sent, and its data folder and gate are the
 * serving ones. That is kept by thread, so that no command can forget it. */
#pragma once

#include "command/command.h"

struct station;

struct upload {
    const char *name;
    struct str bytes;
};

struct visit {
    const struct station *station;
    struct invocation *invocation;
    struct str caller; /* for the log */
    LIST(struct upload) uploads;
    const int *body_fd; /* if the request's body is the file that the operand names */
    str_list notes;     /* "warning: TEXT" */
};

/* Null in a command that was given on this machine. */
struct visit *visit_current(void);
/* Fails once the gate that is visited is stopping; never for null. For long work, in any thread. */
MUST_CHECK bool visit_goes_on(const struct visit *, struct err *);
MUST_CHECK bool visit_run(struct visit *, struct err *);

/* Null if the caller sent no such file. */
const struct upload *visit_upload(const struct visit *, const char *name);
void visit_note(struct visit *, const char *label, const char *text);
