#include "support/unit.h"

#include "audit/signer.h"
#include "base/encoding.h"
#include "base/fs.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *key_in_file(const char *path, bool create)
{
    AUTO(signer_free) struct signer *signer = signer_open(path, create, &test_err);
    if (!signer)
        return NULL;
    struct buf text = buf_start(test_arena, KIB);
    buf_add_verifier(&text, signer_verifier(signer));
    return text.ptr;
}

static struct str file_text(const char *path)
{
    struct str text = { 0 };
    assert_ok(fs_read(test_arena, path, KIB, &text, &test_err));
    return text;
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 0777;
}

TEST(a_key_is_made_only_on_request_and_then_kept)
{
    const char *path = test_path("a/b/log.key");
    assert_fails(key_in_file(path, false), ERR_NOT_FOUND, path);
    assert_false(fs_exists(test_path("a")));

    const char *first = key_in_file(path, true);
    assert_ok(first);
    assert_int_equal(mode_of(test_path("a")), 0700);
    assert_int_equal(mode_of(test_path("a/b")), 0700);
    assert_int_equal(mode_of(path), 0600);
    assert_true(str_glob(STR("PRIVATE+KEY+sandgate/*+*+A*\n"), file_text(path)));
    assert_int_equal(str_before(str_from(first), '+').len, strlen("sandgate/") + 16);

    assert_string_equal(key_in_file(path, true), first);
    assert_string_equal(key_in_file(path, false), first);
    assert_string_not_equal(key_in_file(test_path("other.key"), true), first);
}

TEST(racing_processes_agree_on_one_key)
{
    enum {
        RACERS = 8
    };
    const char *path = test_path("new/log.key");
    int start[2], results[2];
    assert_true(pipe(start) == 0 && pipe(results) == 0);
    for (int i = 0; i < RACERS; i++) {
        if (fork() == 0) {
            close(start[1]);
            const char *text = read(start[0], &(char){ 0 }, 1) == 0 ? key_in_file(path, true) : NULL;
            _exit(!fd_write(results[1], str_from(text), &test_err));
        }
    }
    close(start[0]), close(start[1]), close(results[1]);
    struct str said = { 0 };
    assert_ok(fd_read(test_arena, results[0], 8 * KIB, &said, &test_err));
    close(results[0]);
    for (int i = 0; i < RACERS; i++)
        assert_true(wait(NULL) > 0 && str_eat(&said, key_in_file(path, false)));
    assert_str(said, "");
}

TEST(a_key_that_others_can_reach_is_refused)
{
    static const mode_t fine[] = { 0400, 0600, 0440, 0640 }, exposed[] = { 0604, 0602, 0620, 0644, 0666 };
    const char *path = test_path("log.key");
    assert_ok(key_in_file(path, true));
    for (size_t i = 0; i < COUNT(fine); i++)
        assert_ok(chmod(path, fine[i]) == 0 && key_in_file(path, false));
    for (size_t i = 0; i < COUNT(exposed); i++) {
        assert_int_equal(chmod(path, exposed[i]), 0);
        assert_fails(key_in_file(path, true), ERR_INVALID, "chmod 600 /");
    }
}

TEST(a_key_survives_an_editor)
{
    static const struct {
        struct str start, before_each, after_each, end;
    } forms[] = {
        { .end = STR_INIT("") },
        { .start = STR_INIT("\xef\xbb\xbf"), .end = STR_INIT("\r\n") },
        { .start = STR_INIT("\xff\xfe"), .after_each = STR_INIT("\0"), .end = STR_INIT("\r\0\n\0") },
        { .start = STR_INIT("\xfe\xff"), .before_each = STR_INIT("\0") },
    };
    const char *path = test_path("log.key"), *expected = key_in_file(path, true);
    struct str line = str_trim(file_text(path));
    for (size_t i = 0; i < COUNT(forms); i++) {
        struct buf file = buf_start(test_arena, KIB);
        buf_add(&file, forms[i].start);
        for (size_t at = 0; at < line.len; at++) {
            buf_add(&file, forms[i].before_each);
            buf_addc(&file, line.ptr[at]);
            buf_add(&file, forms[i].after_each);
        }
        buf_add(&file, forms[i].end);
        assert_ok(fs_replace(path, buf_text(&file), 0600, &test_err));
        assert_ok(key_in_file(path, false));
        assert_string_equal(key_in_file(path, false), expected);
    }
}

/* The seed of RFC 8032's first example, after the algorithm's byte. */
#define SEED "AZ1hsZ3v/VpguoRK9JLsLMREScVpezJpGXA7rAMcrn9g"

TEST(a_key_made_elsewhere_is_read)
{
    const char *path = test_path("log.key");
    assert_ok(fs_replace(path, STR("PRIVATE+KEY+log.example+814a2008+" SEED "\n"), 0600, &test_err));
    assert_string_equal(key_in_file(path, false),
                        "log.example+814a2008+AddamAGCsQq31Uv+08lkBzoO4XLz2qYjJa8CGmj3B1Ea");
}

TEST(a_damaged_key_is_neither_quoted_nor_replaced)
{
    static const char *const files[] = {
        "",
        SEED,
        "log.example+814a2008+" SEED,
        "PRIVATE+KEY+log.example+00000000+" SEED,
        "PRIVATE+KEY+renamed.example+814a2008+" SEED,
        "PRIVATE+KEY+log.example+814a2008+" SEED "AAAA",
    };
    const char *path = test_path("log.key");
    for (size_t i = 0; i < COUNT(files); i++) {
        assert_ok(fs_replace(path, str_from(files[i]), 0600, &test_err));
        assert_fails(key_in_file(path, true), ERR_INVALID, path);
        assert_false(str_contains(str_from(test_err.text), test_cstr(str_head(STR(SEED), 8))));
        assert_str(file_text(path), files[i]);
    }
    assert_fails(key_in_file(test_path("."), true), ERR_INVALID, "not an Ed25519 signing key");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_key_is_made_only_on_request_and_then_kept),
        UNIT_TEST(racing_processes_agree_on_one_key),
        UNIT_TEST(a_key_that_others_can_reach_is_refused),
        UNIT_TEST(a_key_survives_an_editor),
        UNIT_TEST(a_key_made_elsewhere_is_read),
        UNIT_TEST(a_damaged_key_is_neither_quoted_nor_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
