#include "support/unit.h"

#include "base/clock.h"
#include "base/units.h"

struct quantity {
    const char *text;
    int64_t value;
};

TEST(durations)
{
    static const struct quantity cases[] = {
        { "0", 0 },
        { "0s", 0 },
        { "250ms", 250 },
        { "90s", 90 * SECOND_MS },
        { "1h30m", 90 * MINUTE_MS },
        { " 3 Days ", 3 * DAY_MS },
        { "5 Minutes", 5 * MINUTE_MS },
        { "1.5d", 36 * HOUR_MS },
        { "2w 1d", 15 * DAY_MS },
        { "36500d", 36500 * DAY_MS },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        int64_t ms;
        assert_ok(duration_parse(str_from(cases[i].text), &ms, &test_err));
        assert_int_equal(ms, cases[i].value);
    }
}

TEST(moments)
{
    static const char *const cases[][2] = {
        { "2026-01-02T03:04:05.678Z", "2026-01-02T03:04:05.678Z" },
        { "2026-01-02", "2026-01-02T00:00:00.000Z" },
        { " 2026-01-02 03:04 UTC", "2026-01-02T03:04:00.000Z" },
        { "2026-01-02T03:04+02:00", "2026-01-02T01:04:00.000Z" },
        { "2026-01-02 03:04:05 -0100", "2026-01-02T04:04:05.000Z" },
        { "Now", "2026-03-10T12:30:00.000Z" },
        { "today", "2026-03-10T00:00:00.000Z" },
        { "yesterday", "2026-03-09T00:00:00.000Z" },
        { "6h", "2026-03-10T06:30:00.000Z" },
        { "2 days ago", "2026-03-08T12:30:00.000Z" },
    };
    static const char *const unclear[] = {
        "", "ago", "6", "01/02/2026", "2026-02-30", "2026-01-02 03:04 PST", "2026-01-02 03:04 pm", "18:00",
    };
    int64_t now_ms, ms;
    assert_true(time_parse(STR("2026-03-10T12:30:00Z"), &now_ms));
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(moment_parse(str_from(cases[i][0]), now_ms, &ms, &test_err));
        assert_string_equal(time_text(ms).text, cases[i][1]);
    }
    for (size_t i = 0; i < COUNT(unclear); i++)
        assert_fails(moment_parse(str_from(unclear[i]), now_ms, &ms, &test_err), ERR_INVALID, "not a time");
}

TEST(bad_durations)
{
    static const char *const cases[] = {
        "",
        "3",
        "d",
        "-1d",
        "1h30",
        "1.d",
        "1.2345d",
        "1y",
        "6mo",
        "6M",
        "6M 2d",
        "1M15d",
        "9223372036854775807w",
    };
    int64_t ms;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(duration_parse(str_from(cases[i]), &ms, &test_err), ERR_INVALID, "not a duration");
    assert_fails(duration_parse(STR("36501d"), &ms, &test_err), ERR_INVALID, "100 years");
}

TEST(sizes)
{
    static const struct quantity cases[] = {
        { "0", 0 },       { "1000", 1000 },         { "7 B", 7 },          { "64kB", 64000 },
        { "64k", 65536 }, { "1.5 GB", 1500000000 }, { "256mib", GIB / 4 }, { "2TiB", 2048 * GIB },
    };
    static const char *const bad[] = { "",        "MB",  "-1",         "1,000",     "1e3",
                                       "1GB 5MB", "1PB", "9999999TiB", "2000000TiB" };
    int64_t bytes;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(size_parse(str_from(cases[i].text), &bytes, &test_err));
        assert_int_equal(bytes, cases[i].value);
    }
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_fails(size_parse(str_from(bad[i]), &bytes, &test_err), ERR_INVALID, "not a size");
}

TEST(texts)
{
    static const struct quantity durations[] = {
        { "14d", 14 * DAY_MS }, { "36h", 36 * HOUR_MS }, { "90m", 90 * MINUTE_MS },
        { "61s", 61000 },       { "1001ms", 1001 },
    };
    static const struct quantity sizes[] = {
        { "0 B", 0 },
        { "1023 B", 1023 },
        { "58.0 KiB", 59400 },
        { "1.5 GiB", 3 * GIB / 2 },
        { "8388608.0 TiB", INT64_MAX },
    };
    for (size_t i = 0; i < COUNT(durations); i++)
        assert_string_equal(duration_text(durations[i].value).text, durations[i].text);
    for (size_t i = 0; i < COUNT(sizes); i++)
        assert_string_equal(size_text(sizes[i].value).text, sizes[i].text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(durations), UNIT_TEST(bad_durations), UNIT_TEST(moments),
        UNIT_TEST(sizes),     UNIT_TEST(texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
