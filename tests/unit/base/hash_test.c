#include "support/unit.h"

#include "base/fs.h"
#include "base/hash.h"

#include <sys/mman.h>
#include <unistd.h>

TEST(the_standard_digests_of_abc)
{
    static const char *const cases[][2] = {
        { "md5", "900150983cd24fb0d6963f7d28e17f72" },
        { "sha1", "a9993e364706816aba3e25717850c26c9cd0d89d" },
        { "sha224", "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7" },
        { "sha256", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" },
        { "sha384", "cb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed"
                    "8086072ba1e7cc2358baeca134c825a7" },
        { "sha512", "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a"
                    "2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        enum digest_kind kind = digest_kind_named(str_from(cases[i][0]));
        struct digest computed = digest_of(kind, STR("abc")), read;
        assert_string_equal(digest_name(kind), cases[i][0]);
        assert_string_equal(digest_hex(&computed).text, cases[i][1]);
        assert_true(digest_from_hex(kind, str_from(cases[i][1]), &read) && digest_eq(&read, &computed));
        read.bytes[digest_size(kind) - 1] ^= 1;
        assert_false(digest_eq(&read, &computed));
    }
}

TEST(a_digest_must_have_its_kinds_size)
{
    struct str base64 = STR("qZk+NkcGgWq6PiVxeFDCbJzQ2J0=");
    struct digest read, sha1 = digest_of(DIGEST_SHA1, STR("abc"));
    assert_true(digest_from_base64(DIGEST_SHA1, base64, &read) && digest_eq(&read, &sha1));
    assert_false(digest_from_base64(DIGEST_MD5, base64, &read) ||
                 digest_from_base64(DIGEST_SHA256, base64, &read));
    assert_false(digest_from_hex(DIGEST_SHA256, str_from(digest_hex(&sha1).text), &read));
    assert_false(digest_from_hex(DIGEST_NONE, STR(""), &read) ||
                 digest_from_base64(DIGEST_NONE, STR(""), &read));
    read.kind = DIGEST_MD5;
    assert_false(digest_eq(&read, &sha1));
    assert_int_equal(digest_kind_named(STR("SHA512")), DIGEST_SHA512);
    assert_int_equal(digest_kind_named(STR("blake2b")), DIGEST_NONE);
}

TEST(sha256_in_all_its_forms)
{
    struct sha256 whole = sha256_of(STR("abc")), read;
    struct sha256 parts = sha256_of_parts((struct str[]){ STR("a"), STR_NONE, STR("bc") }, 3);
    struct digest converted = digest_from_sha256(&whole), computed = digest_of(DIGEST_SHA256, STR("abc"));
    assert_true(sha256_eq(&whole, &parts) && digest_eq(&converted, &computed));
    assert_true(sha256_from_hex(str_from(sha256_hex(&whole).text), &read) && sha256_eq(&read, &whole));
    assert_false(sha256_from_hex(STR("ba78"), &read));
}

TEST(a_file_is_hashed_whole_wherever_its_position_is)
{
    struct buf bytes = buf_start(test_arena, MIB);
    for (int i = 0; i < 50000; i++)
        buf_add_int(&bytes, i);
    AUTO(fd_close) int fd = memfd_create("file", MFD_CLOEXEC);
    assert_ok(fd_write(fd, buf_text(&bytes), &test_err));
    lseek(fd, 5, SEEK_SET);
    struct sha256 hash, expected = sha256_of(buf_text(&bytes));
    assert_ok(sha256_of_file(fd, &hash, &test_err));
    assert_true(sha256_eq(&hash, &expected));
    assert_int_equal(lseek(fd, 0, SEEK_CUR), 5);
    assert_fails(sha256_of_file(-1, &hash, &test_err), ERR_SYSTEM, "read the file");
}

TEST(random_text_differs)
{
    struct buf a = BUF_ON_STACK(128), b = BUF_ON_STACK(128);
    buf_add_random_hex(&a, 64);
    buf_add_random_hex(&b, 64);
    assert_int_equal(strspn(a.ptr, "0123456789abcdef"), 128);
    assert_string_not_equal(a.ptr, b.ptr);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_standard_digests_of_abc), UNIT_TEST(a_digest_must_have_its_kinds_size),
        UNIT_TEST(sha256_in_all_its_forms),     UNIT_TEST(a_file_is_hashed_whole_wherever_its_position_is),
        UNIT_TEST(random_text_differs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
