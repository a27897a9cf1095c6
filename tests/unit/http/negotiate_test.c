#include "support/unit.h"

#include "http/negotiate.h"

TEST(the_closest_range_gives_the_quality)
{
    static const struct {
        const char *header, *offer;
        int quality;
        bool named;
    } cases[] = {
        { "", "gzip", 0, false },
        { "gzip, deflate", "gzip", 1000, true },
        { "br, GZIP ; Q=0.25", "gzip", 250, true },
        { "gzip;q=0", "gzip", 0, true },
        { "gzip;q=0.000, *", "gzip", 0, true },
        { "*;q=.5", "gzip", 500, false },
        { "x-gzip", "gzip", 0, false },
        { "text/*;q=0.3, */*;q=0.9", "text/html", 300, false },
        { "text/html;level=1;q=1.0", "text/html", 1000, true },
        { "application/json;q=banana", "application/json", 0, true },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct acceptance acceptance = negotiate_acceptance(str_from(cases[i].header), cases[i].offer);
        if (acceptance.quality != cases[i].quality || acceptance.named != cases[i].named)
            fail_msg("%s gives %d", cases[i].header, acceptance.quality);
    }
}

TEST(validators_are_compared_weakly_and_whole)
{
    assert_true(negotiate_etag_matches(STR("\"x\", W/\"abc\""), "\"abc\""));
    assert_true(negotiate_etag_matches(STR("*"), "\"abc\""));
    assert_false(negotiate_etag_matches(STR("\"abc-gz\""), "\"abc\""));
    assert_false(negotiate_etag_matches(STR(""), "\"abc\""));
}

TEST(a_directive_is_a_whole_item)
{
    assert_true(negotiate_has_directive(STR("max-age=0, No-Cache"), "no-cache"));
    assert_false(negotiate_has_directive(STR("x-no-cache"), "no-cache"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_closest_range_gives_the_quality),
        UNIT_TEST(validators_are_compared_weakly_and_whole),
        UNIT_TEST(a_directive_is_a_whole_item),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
