#include "support/unit.h"
#include "trust/fields.h"

static struct fields fresh(void)
{
    return (struct fields){ .arena = test_arena, .err = &test_err };
}

TEST(a_member_that_two_readers_could_see_differently_is_a_fault)
{
    static const char *const texts[] = {
        "{\"a\":{\"logIndex\":1,\"logIndex\":2}}",
        "{\"a\":{\"logIndex\":null,\"logIndex\":2}}",
        "{\"a\":{\"logIndex\":1,\"log\\u0049ndex\":2}}",
        "{\"a\":{\"logIndex\":1,\"log_index\":2}}",
        "{\"a\":{\"LOGINDEX\":1}}",
        "{\"a\":{},\"a\":{\"logIndex\":1}}",
    };
    for (size_t i = 0; i < COUNT(texts); i++) {
        struct fields fields = fresh();
        assert_int_equal(fields_number(&fields, fields_document(&fields, str_from(texts[i])), "a.logIndex"),
                         0);
        assert_fails(!fields.failed, ERR_INVALID, "is repeated or misspelled");
    }
}

TEST(a_number_may_be_a_string_or_absent)
{
    static const struct {
        const char *value;
        int64_t expected; /* -1 for a fault */
    } cases[] = { { "7", 7 },     { "\"7\"", 7 }, { "null", 0 },  { "\"-1\"", -1 },
                  { "1.0", -1 },  { "1e3", -1 },  { "\"\"", -1 }, { "\"9223372036854775808\"", -1 },
                  { "true", -1 }, { "[1]", -1 } };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct fields fields = fresh();
        int64_t number = fields_number(&fields, str_from(test_format("{\"n\":%s}", cases[i].value)), "n");
        assert_int_equal(fields.failed ? -1 : number, cases[i].expected);
    }
}

TEST(the_first_fault_is_the_one_that_is_told)
{
    struct fields fields = fresh();
    struct str object = STR("{\"list\":[1,2,3],\"text\":\"fine\"}");
    assert_int_equal(fields_items(&fields, object, "list", 3).count, 3);
    assert_int_equal(fields_items(&fields, object, "list", 2).count, 0);
    assert_str(fields_text(&fields, object, "text"), "");
    assert_str(fields_bytes(&fields, object, "absent"), "");
    assert_fails(!fields.failed, ERR_INVALID, "list has over 2 items");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_member_that_two_readers_could_see_differently_is_a_fault),
        UNIT_TEST(a_number_may_be_a_string_or_absent),
        UNIT_TEST(the_first_fault_is_the_one_that_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
