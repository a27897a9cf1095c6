#include "pypi/needs.h"

#include "model/pep508.h"
#include "support/needs.h"

#define HEAD "Metadata-Version: 2.1\nName: demo\n"

static struct needs needs;

static bool read_metadata(const char *text)
{
    return pypi_read_needs(test_arena, str_from(text), false, &needs, &test_err);
}

static void assert_metadata(const char *text, const char *expected)
{
    assert_ok(read_metadata(text));
    assert_str(needs_text(&needs), expected);
}

static void assert_requirements(const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_metadata(test_format(HEAD "Requires-Dist: %s\n", cases[i][0]), cases[i][1]);
}

TEST(a_marker_makes_a_requirement_conditional)
{
    static const char *const cases[][2] = {
        { "Charset_Normalizer<4,>=2", "charset-normalizer <4,>=2\n" },
        { "idna (==3.7)", "idna ==3.7 (exact)\n" },
        { "httpx[HTTP2,socks]", "httpx[http2][socks]\n" },
        { "PySocks!=1.5.7; extra == 'socks'", "maybe pysocks !=1.5.7 ; extra == \"socks\"\n" },
        { "colorama; sys.platform=='win32'", "maybe colorama ; sys_platform == \"win32\"\n" },
        { "", "" },
    };
    assert_requirements(cases, COUNT(cases));
}

TEST(specifiers_from_before_pep_440_are_any_version)
{
    static const char *const cases[][2] = {
        { "pytz (>dev)", "pytz\n" },
        { "six (1.9)", "six\n" },
        { "click (>=7.*)", "click\n" },
        { "celery[redis]>=4.0<5", "celery[redis]\n" },
        { "torch (>=1.8.*) ; extra == 'gpu'", "maybe torch ; extra == \"gpu\"\n" },
        { "six;", "six\n" },
    };
    assert_requirements(cases, COUNT(cases));
}

TEST(what_is_not_understood_stays_and_leaves_the_needs_incomplete)
{
    static const char *const cases[][2] = {
        { "six and more", "six\n..." },
        { "six[unclosed", "six\n..." },
        { "six>=1; on mondays", "maybe six >=1\n..." },
        { "six; on mondays\nRequires-Dist: six", "maybe six\nsix\n..." },
        { ">=1.0", "nowhere: >=1.0\n..." },
        { "six\n  idna", "six\n..." },
    };
    assert_requirements(cases, COUNT(cases));
}

TEST(a_url_is_never_missed)
{
    static const char *const cases[] = {
        "pad @ https://files.example/pad.zip",
        "pad@git+ssh://git@files.example/pad",
        "pad[x]\n @\n\tfile:pad",
        "pad @ https://files.example/pad.zip; extra == 'x'",
        "pad @ https://files.example/pad.zip ; on mondays",
        "pad\xc2\xa0@ pad.zip",
        "pad (>=1) @ pad.zip",
        "git+https://files.example/pad#egg=pad",
        "../pad",
        "=?utf-8?b?cGFkQHBhZC56aXA=?=",
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(read_metadata(test_format(HEAD "Requires-Dist: %s\n", cases[i])));
        assert_int_equal(needs.list.count, 1);
        assert_int_equal(needs.list.items[0].source, FROM_URL);
    }
}

TEST(every_header_that_an_installer_may_read_counts)
{
    assert_metadata("\xef\xbb\xbfRequires-Dist: a\r\nName: demo\r\nREQUIRES-DIST:b", "a\nb\n");
    assert_metadata(HEAD "Summary: x\rRequires-Dist: a\n", "a\n");
    assert_metadata(HEAD "no header\nRequires-Dist: a\n", "a\n");
    assert_metadata(HEAD "License: x\n \n Requires-Dist: a\nRequires-Dist: b\n", "b\n");
    assert_metadata(HEAD "\nRequires-Dist: a\n", "");
}

TEST(a_text_that_is_no_metadata_promises_nothing)
{
    assert_metadata("", "...");
    assert_metadata("<html>Not found</html>", "...");
}

TEST(no_need_comes_twice)
{
    assert_metadata(HEAD "Requires-Dist: a>1,<3\nRequires-Dist: A < 3, >1\nRequires-Dist: a>2\n",
                    "a >1,<3\na >2\n");
}

TEST(the_limits_are_errors)
{
    struct buf text = buf_start(test_arena, MIB);
    for (int i = 0; i < NEEDS_MAX; i++)
        buf_addf(&text, "Requires-Dist: p%d\n", i);
    assert_ok(read_metadata(test_cstr(buf_text(&text))));
    assert_int_equal(needs.list.count, NEEDS_MAX);
    buf_adds(&text, "Requires-Dist: last\n");
    assert_fails(read_metadata(test_cstr(buf_text(&text))), ERR_TOO_BIG, "over 10000 requirements");
    assert_fails(read_metadata(test_format("Requires-Dist: a==%0*d", (int)PEP508_TEXT_MAX, 1)), ERR_TOO_BIG,
                 "longer than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_marker_makes_a_requirement_conditional),
        UNIT_TEST(specifiers_from_before_pep_440_are_any_version),
        UNIT_TEST(what_is_not_understood_stays_and_leaves_the_needs_incomplete),
        UNIT_TEST(a_url_is_never_missed),
        UNIT_TEST(every_header_that_an_installer_may_read_counts),
        UNIT_TEST(a_text_that_is_no_metadata_promises_nothing),
        UNIT_TEST(no_need_comes_twice),
        UNIT_TEST(the_limits_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
