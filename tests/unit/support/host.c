#include "support/host.h"

#include "base/fs.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define TEXT_MAX (64 * KIB)

const char *host_file(const char *name, const char *text)
{
    const char *path = test_path(name);
    assert_ok(fs_make_dirs(path_parent(test_arena, path, &test_err), 0700, &test_err));
    assert_ok(fs_replace(path, str_from(text), 0600, &test_err));
    return path;
}

void host_program(const char *name, const char *script)
{
    const char *path = host_file(test_format("bin/%s", name), test_format("#!/bin/sh\n%s\n", script));
    assert_int_equal(chmod(path, 0700), 0);
}

void host_reset(void)
{
    const char *home = test_path("home"), *temporary = test_cstr(str_from(getenv("TMPDIR")));
    assert_int_equal(clearenv(), 0);
    setenv("HOME", home, 1);
    setenv("PATH", test_path("bin"), 1);
    if (*temporary)
        setenv("TMPDIR", temporary, 1);
}

const char *test_read(const char *path)
{
    struct str text = { 0 };
    assert_ok(fs_read(test_arena, path, TEXT_MAX, &text, &test_err));
    return test_cstr(text);
}
