/* What is wrong in allowlists, and what is likely a mistake. No I/O. */
#pragma once

#include "policy/profile.h"

#define LINT_ERROR "error"

struct finding {
    const char *kind; /* LINT_ERROR, or for a warning: duplicate, shadowed, expired, wide-glob or unnamed */
    struct str file;  /* empty if the cause names it */
    int64_t line;     /* 0 for a whole file */
    struct str cause;
};

typedef LIST(struct finding) finding_list;
typedef LIST(struct allowlist_source) source_list;

struct lint_input {
    source_list sources;
    const profile_list *profiles; /* or null, and then each list is judged alone */
    entry_list orders;
    int64_t now_ms;
};

/* Adds findings in the order of lists and lines. A line that does not load is one too, and no failure. */
MUST_CHECK bool lint(struct arena *, const struct lint_input *, finding_list *out, struct err *);

/* Adds an error that may start with "PATH:LINE: ", unless it was found already. */
MUST_CHECK bool lint_add_error(struct arena *, const struct err *error, finding_list *out, struct err *);
