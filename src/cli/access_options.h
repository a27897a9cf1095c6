/* How a command that talks to an admin listener is given its token. */
#pragma once

#include "command/command.h"

#define ADMIN_TOKEN_VARIABLE "SANDGATE_ADMIN_TOKEN"

extern const struct option_spec access_options[];

/* Empty if there is none. With `has_login`, as from a URL, the variable is not looked at. */
MUST_CHECK bool access_read_token(struct invocation *, bool has_login, struct str *out, struct err *);
/* Null if none was given. */
MUST_CHECK bool access_read_ca_file(const struct invocation *, const char **out, struct err *);
