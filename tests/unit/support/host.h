/* A made-up host for tests of code that reads files, variables and programs. */
#pragma once

#include "support/unit.h"

/* Writes a file under test_path, with its folders, and gives its path. */
const char *host_file(const char *name, const char *text);
/* A shell script in the folder that host_reset puts on PATH. */
void host_program(const char *name, const char *script);
/* Leaves only HOME, which is test_path("home"), and a PATH without programs. */
void host_reset(void);

const char *test_read(const char *path);
