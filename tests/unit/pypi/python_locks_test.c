#include "pypi/project_formats.h"
#include "support/project_cases.h"

#define FILES "https://registry.example/files/"
#define UV "version = 1\n[[package]]\nname = 'A_b'\nversion = '1.0'\n"
#define UV_REGISTRY UV "source = { registry = 'https://registry.example/simple' }\n"
#define POETRY "metadata.lock-version = '2.1'\n[[package]]\nname = 'A_b'\nversion = '1.0'\n"
#define PYLOCK "lock-version = '1.0'\n[[packages]]\nname = 'a-b'\n"

TEST(uv_locks_releases_and_other_sources)
{
    static const struct project_case specs[] = {
        { UV_REGISTRY "sdist.url = '" FILES "A.b-1.0.tar.gz'\nwheels = [{ url = '" FILES
                      "a_b-1.0%2Bcpu-py3-none-any.whl' }]",
          "locked a-b==1.0" },
        { UV_REGISTRY
          "[[package]]\nname = 'a-b'\nversion = '2'\nsource.registry = 'https://registry.example'",
          "locked a-b==1.0 | locked a-b==2" },
        { UV "source.git = 'https://u:secret@git.example/a?tag=v1#00ff'",
          "locked url a-b https://git.example/a#00ff" },
        { UV "source = { url = '" FILES "a.zip', subdirectory = 'x' }", "locked url a-b " FILES "a.zip" },
        { UV "source.path = 'a.whl'", "locked url a-b a.whl" },
        { UV "source.registry = '../wheels'", "locked url a-b ../wheels" },
        { UV "source.editable = 'libs/a'", "locked folder a-b libs/a" },
        { UV "source.editable = '.'", "" },
        { UV "source.virtual = '.'", "" },
    };
    static const struct project_case errors[] = {
        { "version = 2", "uv.lock:1: format version 2 is unknown; the newest known is 1" },
        { "", "uv.lock:1: version is missing" },
        { "version = 1\n[[distribution]]", "run uv lock again" },
        { UV, "a-b has no source of a known kind" },
        { UV "source.teleport = 'x'", "uv.lock:5: a-b has no source of a known kind" },
        { UV_REGISTRY "wheels = [{ hash = 'sha256:00' }]", "uv.lock:6: a file has neither a url nor a path" },
        { "version = 1\n[[package]]\nversion = '1'", "uv.lock:2: a package has no name" },
    };
    assert_cases(uv_lock_read, "uv.lock", EXPECT_SPECS, specs);
    assert_cases(uv_lock_read, "uv.lock", EXPECT_ERROR, errors);
}

TEST(a_locked_release_is_exact)
{
    struct project_file file;
    assert_ok(read_text(uv_lock_read, "uv.lock", UV_REGISTRY, &file));
    assert_true(file.specs.items[0].need.exact);
    assert_ptr_equal(file.specs.items[0].dialect, &dialect_pypi);
}

TEST(a_file_cannot_hide_behind_another_release)
{
    static const struct project_case specs[] = {
        { UV_REGISTRY "sdist.url = '" FILES "other-1.0.tar.gz'", "locked url a-b " FILES "other-1.0.tar.gz" },
        { UV_REGISTRY "sdist.url = '" FILES "a_b-2.0.tar.gz'", "locked url a-b " FILES "a_b-2.0.tar.gz" },
        { UV_REGISTRY "sdist.path = 'a_b-1.0.tar.gz'", "locked url a-b a_b-1.0.tar.gz" },
    };
    static const struct project_case notes[] = {
        { UV_REGISTRY "sdist.url = '" FILES "other-1.0.tar.gz'",
          "uv.lock:2: The entry for a-b lists a file that is not" },
        { UV_REGISTRY "sdist.url = 'https://elsewhere.example/a_b-1.0.tar.gz'",
          "leads to https://elsewhere.example, and" },
        { "version = 1", "No package is locked." },
    };
    assert_cases(uv_lock_read, "uv.lock", EXPECT_SPECS, specs);
    assert_cases(uv_lock_read, "uv.lock", EXPECT_NOTE, notes);
}

TEST(poetry_locks_releases_and_other_sources)
{
    static const struct project_case specs[] = {
        { POETRY "files = [{ file = 'a_b-1.0.win32.exe', hash = 'sha256:00' }]", "locked a-b==1.0" },
        { POETRY "source = { type = 'legacy', url = 'https://registry.example/simple' }", "locked a-b==1.0" },
        { POETRY "source = { type = 'git', url = 'https://git.example/a' }",
          "locked url a-b https://git.example/a" },
        { POETRY "source = { type = 'file', url = 'a.whl' }", "locked url a-b a.whl" },
        { POETRY "source = { type = 'teleport', url = 'x' }", "locked url a-b x" },
        { POETRY "source = { type = 'directory', url = '../a' }", "locked folder a-b ../a" },
        { "package = []\nmetadata.lock-version = '1.1'", "" },
    };
    static const struct project_case errors[] = {
        { "[metadata]\nlock-version = '3.0'", "poetry.lock:2: format version 3.0 is unknown" },
        { "[[package]]\nname = 'a'\nversion = '1'", "metadata.lock-version is missing" },
        { POETRY "source.type = 'git'", "poetry.lock:2: the source of a-b has no location" },
        { POETRY "[[package]]\nname = 'c'\nversion = '>=1'", "poetry.lock:5: c has no PEP 440 version" },
    };
    static const struct project_case notes[] = {
        { POETRY "source = { type = 'legacy', url = 'https://registry.example/simple' }",
          "leads to https://registry.example, and" },
    };
    assert_cases(poetry_lock_read, "poetry.lock", EXPECT_SPECS, specs);
    assert_cases(poetry_lock_read, "poetry.lock", EXPECT_ERROR, errors);
    assert_cases(poetry_lock_read, "poetry.lock", EXPECT_NOTE, notes);
}

TEST(pylock_locks_releases_and_other_sources)
{
    static const struct project_case specs[] = {
        { PYLOCK "version = '1.0'\nmarker = \"os_name == 'nt'\"\nsdist.url = '" FILES "a_b-1.0.zip'",
          "locked a-b==1.0" },
        { PYLOCK "[[packages.wheels]]\nurl = '" FILES "a_b-2.0-py3-none-any.whl'", "locked a-b==2.0" },
        { PYLOCK "sdist = { name = 'a_b-1.0.zip', url = '" FILES "c-1.0.zip' }",
          "locked url a-b " FILES "c-1.0.zip" },
        { PYLOCK "vcs = { type = 'git', url = 'https://git.example/a' }",
          "locked url a-b https://git.example/a" },
        { PYLOCK "archive.path = 'a.zip'", "locked url a-b a.zip" },
        { PYLOCK "directory.path = 'libs/a'", "locked folder a-b libs/a" },
        { PYLOCK "directory.path = '.'", "" },
    };
    static const struct project_case errors[] = {
        { "lock-version = '2.0'", "pylock.toml:1: format version 2.0 is unknown" },
        { PYLOCK "version = '1'", "a-b needs exactly one source" },
        { PYLOCK "directory.path = '.'\nsdist.url = '" FILES "a_b-1.zip'", "a-b needs exactly one source" },
        { PYLOCK "vcs = 'x'", "pylock.toml:4: vcs must be a table" },
    };
    assert_cases(pylock_toml_read, "pylock.toml", EXPECT_SPECS, specs);
    assert_cases(pylock_toml_read, "pylock.toml", EXPECT_ERROR, errors);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(uv_locks_releases_and_other_sources),
        UNIT_TEST(a_locked_release_is_exact),
        UNIT_TEST(a_file_cannot_hide_behind_another_release),
        UNIT_TEST(poetry_locks_releases_and_other_sources),
        UNIT_TEST(pylock_locks_releases_and_other_sources),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
