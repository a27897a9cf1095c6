/* The `log` commands, which cmd_log.c lists. */
#pragma once

#include "base/signed_note.h"
#include "command/command.h"

MUST_CHECK bool log_show_run(struct invocation *, struct err *);
MUST_CHECK bool log_key_run(struct invocation *, struct err *);
MUST_CHECK bool log_rotate_run(struct invocation *, struct err *);
MUST_CHECK bool log_verify_run(struct invocation *, struct err *);
MUST_CHECK bool log_export_run(struct invocation *, struct err *);
MUST_CHECK bool log_proof_run(struct invocation *, struct err *);
MUST_CHECK bool log_sandboxes_run(struct invocation *, struct err *);

/* The members `size` and `root`. */
void emit_checkpoint(struct buf *json, const struct checkpoint *);
