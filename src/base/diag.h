/* The operator's log on standard error: one event a line, as JSON or as text. Not the audit log. */
#pragma once

#include "base/str.h"

enum diag_level {
    DIAG_INFO,
    DIAG_WARNING,
    DIAG_ERROR,
};

struct diag_field {
    const char *name;
    struct str value; /* a field with an empty value is left out */
};

/* Call before any thread starts. Until then, everything is written as text. */
void diag_configure(bool json, enum diag_level lowest);

void diag_write(enum diag_level, const char *event, const struct diag_field fields[], size_t count);

/* DIAG(DIAG_WARNING, "stale", { "package", name }, { "error", str_from(err.text) }) */
#define DIAG(level, event, ...)                                              \
    diag_write((level), (event), (const struct diag_field[]){ __VA_ARGS__ }, \
               COUNT(((const struct diag_field[]){ __VA_ARGS__ })))
