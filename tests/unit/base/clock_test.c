#include "support/unit.h"

#include "base/clock.h"

#define NEW_YEAR_2024 ((int64_t)1704067200000)
#define YEAR_10000 ((int64_t)253402300800000)

static void assert_agrees_with_gmtime(int64_t ms)
{
    struct tm parts;
    char seconds[32];
    assert_true(
        strftime(seconds, sizeof seconds, "%Y-%m-%dT%H:%M:%S", gmtime_r(&(time_t){ ms / 1000 }, &parts)));
    struct buf expected = BUF_ON_STACK(32);
    buf_addf(&expected, "%s.%03dZ", seconds, (int)(ms % 1000));
    assert_string_equal(time_text(ms).text, expected.ptr);
    int64_t parsed;
    assert_true(time_parse(buf_text(&expected), &parsed) && parsed == ms);
}

TEST(dates_agree_with_gmtime)
{
    /* Every day of a whole cycle of leap years, then strides to the end, at ever different times of day. */
    for (int64_t day = 0; day < 146097; day++)
        assert_agrees_with_gmtime(day * DAY_MS + day * 7919123 % DAY_MS);
    for (int64_t ms = 0; ms < YEAR_10000; ms += 97 * DAY_MS + 1234567)
        assert_agrees_with_gmtime(ms);
    assert_agrees_with_gmtime(NEW_YEAR_2024 - 1);
}

TEST(times_out_of_range_are_clamped)
{
    assert_string_equal(time_text(INT64_MIN).text, "1970-01-01T00:00:00.000Z");
    assert_string_equal(time_text(TIME_NEVER).text, "9999-12-31T23:59:59.000Z");
    assert_string_equal(time_text_seconds(TIME_NEVER).text, "9999-12-31T23:59:59Z");
}

TEST(seconds_round_up)
{
    assert_string_equal(time_text_seconds(NEW_YEAR_2024 - 999).text, "2024-01-01T00:00:00Z");
    assert_string_equal(time_text_seconds(NEW_YEAR_2024).text, "2024-01-01T00:00:00Z");
    assert_string_equal(time_text_seconds(NEW_YEAR_2024 + 1).text, "2024-01-01T00:00:01Z");
}

TEST(times_are_read_as_registries_write_them)
{
    static const struct {
        const char *text;
        int64_t since_new_year;
    } cases[] = {
        { "2024-01-01", 0 },
        { "2024-01-01T00:00:01", SECOND_MS },
        { "2024-01-01 00:00:00.5+00:00", 500 },
        { "2024-01-01t00:00:00.123999z", 123 },
        { "2024-01-01T05:30:00+0530", 0 },
        { "2023-12-31T16:00:00-08:00", 0 },
        { "2023-12-31T23:59:60Z", 0 },
        { "2024-02-29", 59 * DAY_MS },
        { "1969-12-31T23:59:59Z", -NEW_YEAR_2024 - SECOND_MS },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        int64_t ms;
        if (!time_parse(str_from(cases[i].text), &ms) || ms != NEW_YEAR_2024 + cases[i].since_new_year)
            fail_msg("%s", cases[i].text);
    }
}

TEST(other_text_is_no_time)
{
    static const char *const cases[] = {
        "",
        "1704067200",
        "2024-1-1",
        "0000-01-01",
        "2023-02-29",
        "2100-02-29",
        "2024-04-31",
        "2024-13-01",
        "2024-01-00",
        "2024-01-01T",
        "2024-01-01Z",
        "2024-01-01T24:00:00Z",
        "2024-01-01T00:00Z",
        "2024-01-01T00:00:00.Z",
        "2024-01-01T00:00:00+01",
        "2024-01-01T00:00:00Z ",
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        int64_t ms = 7;
        if (time_parse(str_from(cases[i]), &ms) || ms != 7)
            fail_msg("%s", cases[i]);
    }
}

TEST(timespecs)
{
    struct timespec time = timespec_from_ms(12345);
    assert_true(time.tv_sec == 12 && time.tv_nsec == 345000000);
    assert_int_equal(timespec_to_ms((struct timespec){ 12, 345999999 }), 12345);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(dates_agree_with_gmtime), UNIT_TEST(times_out_of_range_are_clamped),
        UNIT_TEST(seconds_round_up),        UNIT_TEST(times_are_read_as_registries_write_them),
        UNIT_TEST(other_text_is_no_time),   UNIT_TEST(timespecs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
