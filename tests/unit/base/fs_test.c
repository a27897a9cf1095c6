#include "support/unit.h"

#include "base/fs.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct str content(const char *path)
{
    struct str bytes = { 0 };
    assert_ok(fs_read(test_arena, path, MIB, &bytes, &test_err));
    return bytes;
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

static size_t files_in_scratch(void)
{
    DIR *dir = opendir(test_path("."));
    size_t count = 0;
    while (readdir(dir))
        count++;
    closedir(dir);
    return count - 2;
}

TEST(paths)
{
    static const char *const parents[][2] = { { "a/b/c", "a/b" }, { "a", "." }, { "/a", "/" }, { "/", "/" } };
    for (size_t i = 0; i < COUNT(parents); i++)
        assert_string_equal(path_parent(test_arena, parents[i][0], &test_err), parents[i][1]);
    assert_string_equal(path_join(test_arena, "a", "b", &test_err), "a/b");
    assert_string_equal(path_join(test_arena, "/", "b", &test_err), "/b");
    assert_string_equal(path_absolute(test_arena, "/a", &test_err), "/a");
    assert_true(str_glob(STR("/*no/such"), str_from(path_absolute(test_arena, "no/such", &test_err))));
}

TEST(reading_has_an_exact_limit_and_names_the_path)
{
    const char *path = test_path("file");
    struct str bytes, written = { ARENA_NEW(test_arena, char, 40000, &test_err), 40000 };
    assert_fails(fs_read(test_arena, path, MIB, &bytes, &test_err), ERR_NOT_FOUND, path);
    assert_ok(fs_replace(path, written, 0600, &test_err));
    assert_ok(fs_read(test_arena, path, written.len, &bytes, &test_err));
    assert_true(str_eq(bytes, written));
    assert_fails(fs_read(test_arena, path, written.len - 1, &bytes, &test_err), ERR_TOO_BIG, path);
    assert_fails(fs_read(test_arena, "/dev/zero", KIB, &bytes, &test_err), ERR_TOO_BIG, "/dev/zero");
    assert_fails(fs_read(test_arena, test_path("."), KIB, &bytes, &test_err), ERR_SYSTEM, "directory");
}

TEST(reading_at_an_offset_is_all_or_nothing)
{
    assert_ok(fs_replace(test_path("file"), STR("abcdef"), 0600, &test_err));
    AUTO(fd_close) int fd = open(test_path("file"), O_RDONLY | O_CLOEXEC);
    char bytes[3];
    assert_ok(fd_read_at(fd, 3, bytes, sizeof bytes, &test_err));
    assert_memory_equal(bytes, "def", 3);
    assert_fails(fd_read_at(fd, 4, bytes, sizeof bytes, &test_err), ERR_SYSTEM, "ends early");
}

TEST(create_keeps_what_replace_replaces)
{
    const char *path = test_path("file");
    bool created;
    assert_ok(fs_create(path, STR("first"), 0600, &created, &test_err) && created);
    assert_int_equal(mode_of(path), S_IFREG | 0600);
    assert_ok(fs_create(path, STR("second"), 0600, &created, &test_err) && !created);
    assert_str(content(path), "first");

    AUTO(fd_close) int reader = open(path, O_RDONLY | O_CLOEXEC);
    struct str old;
    assert_ok(fs_replace(path, STR("third"), 0600, &test_err));
    assert_str(content(path), "third");
    assert_ok(fd_read(test_arena, reader, KIB, &old, &test_err));
    assert_str(old, "first");
    assert_int_equal(files_in_scratch(), 1);
}

TEST(a_failed_write_leaves_nothing_behind)
{
    assert_ok(fs_make_dirs(test_path("folder"), 0700, &test_err));
    assert_fails(fs_replace(test_path("folder"), STR("x"), 0600, &test_err), ERR_SYSTEM, "folder");
    assert_fails(fs_replace(test_path("absent/file"), STR("x"), 0600, &test_err), ERR_NOT_FOUND,
                 "absent/file");
    assert_int_equal(files_in_scratch(), 1);
}

TEST(output_keeps_a_files_mode_and_writes_through_links)
{
    const char *file = test_path("file"), *link = test_path("link");
    umask(022);
    assert_ok(fs_write_output(file, STR("first"), &test_err));
    assert_int_equal(mode_of(file), S_IFREG | 0644);
    static const mode_t modes[] = { 0600, 0664 };
    for (size_t i = 0; i < COUNT(modes); i++) {
        assert_ok(chmod(file, modes[i]) == 0 && fs_write_output(file, STR("second"), &test_err));
        assert_int_equal(mode_of(file), S_IFREG | modes[i]);
    }
    assert_ok(symlink(file, link) == 0 && fs_write_output(link, STR("3rd"), &test_err));
    assert_true(S_ISLNK(mode_of(link)));
    assert_str(content(file), "3rd");
}

TEST(folders_are_made_with_their_parents)
{
    assert_ok(fs_make_dirs(test_path("a//b/c/"), 0700, &test_err));
    assert_ok(fs_make_dirs(test_path("a/b/c"), 0700, &test_err));
    assert_int_equal(mode_of(test_path("a/b")), S_IFDIR | 0700);
    assert_ok(fs_replace(test_path("file"), STR(""), 0600, &test_err));
    assert_fails(fs_make_dirs(test_path("file"), 0700, &test_err), ERR_SYSTEM, "file: Not a directory");
    assert_fails(fs_make_dirs(test_path("file/a"), 0700, &test_err), ERR_SYSTEM, "Not a directory");
    assert_fails(fs_make_dirs("", 0700, &test_err), ERR_INVALID, "empty");
}

TEST(removing_a_tree_follows_no_links)
{
    assert_ok(fs_make_dirs(test_path("tree/inner"), 0700, &test_err));
    assert_ok(fs_make_dirs(test_path("outside/kept"), 0700, &test_err));
    assert_int_equal(symlink(test_path("outside"), test_path("tree/inner/link")), 0);
    assert_ok(fs_remove_tree(test_path("tree"), &test_err));
    assert_ok(fs_remove_tree(test_path("tree"), &test_err));
    assert_false(fs_exists(test_path("tree")));
    assert_true(fs_exists(test_path("outside/kept")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(paths),
        UNIT_TEST(reading_has_an_exact_limit_and_names_the_path),
        UNIT_TEST(reading_at_an_offset_is_all_or_nothing),
        UNIT_TEST(create_keeps_what_replace_replaces),
        UNIT_TEST(a_failed_write_leaves_nothing_behind),
        UNIT_TEST(output_keeps_a_files_mode_and_writes_through_links),
        UNIT_TEST(folders_are_made_with_their_parents),
        UNIT_TEST(removing_a_tree_follows_no_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
