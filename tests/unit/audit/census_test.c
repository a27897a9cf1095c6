#include "support/unit.h"

#include "audit/census.h"

#define DAY(number) "\"1970-01-0" #number "T00:00:00.000Z\""
#define AT(number) (((number)-1) * DAY_MS)
#define STATE(time, expiry, labels) \
    "{\"time\":" DAY(time) ",\"expires_at\":" DAY(expiry) ",\"labels\":" labels "}"
#define CLOSE(time, count) "{\"time\":" DAY(time) ",\"count\":" #count "}"

struct step {
    const char *sandbox;
    int64_t seq;
    const char *kind, *text;
};

static bool count_in(struct census *census, const struct step steps[])
{
    for (const struct step *step = steps; step->kind; step++) {
        struct walked_entry entry = { .text = str_from(step->text),
                                      .kind = str_from(step->kind),
                                      .sandbox = str_from(step->sandbox),
                                      .seq = step->seq };
        if (!census_visit(census, &entry, &test_err))
            return false;
    }
    return true;
}

TEST(a_sandbox_counts_up_from_its_opening_to_its_close)
{
    static const struct {
        struct step steps[4];
        const char *fault;
    } cases[] = {
        { { { "a", 2, "deliver", "{}" } }, "sandbox a: number 2 is out of sequence; 1 was due" },
        { { { "a", 1, "deliver", "{}" } }, "not opened" },
        { { { "a", 1, "open", "{}" }, { "a", 2, "open", "{}" } }, "not opened" },
        { { { "a", 1, "open", "{}" }, { "a", 1, "open", "{}" } }, "out of sequence" },
        { { { "a", 1, "open", "{}" }, { "a", 3, "deliver", "{}" } }, "out of sequence" },
        { { { "a", 1, "open", "{}" }, { "a", 2, "close", CLOSE(1, 3) } }, "another count" },
        { { { "a", 1, "open", "{}" }, { "a", 2, "close", CLOSE(1, 2) }, { "a", 3, "deliver", "{}" } },
          "closed before" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(count_in(census_new(test_arena, NULL, &test_err), cases[i].steps), ERR_MISMATCH,
                     cases[i].fault);
}

TEST(a_period_has_the_sandboxes_that_were_open_at_any_moment_of_it)
{
    static const struct step steps[] = {
        { "closed", 1, "open", STATE(1, 9, "{\"team\":\"web\"}") },
        { "sealed-late", 1, "open", STATE(1, 3, "{}") },
        { "closed", 2, "close", CLOSE(2, 2) },
        { "extended", 1, "open", STATE(4, 5, "{\"team\":\"web\",\"ci\":\"1\"}") },
        { "extended", 2, "update", STATE(4, 7, "{\"team\":\"data\"}") },
        { "sealed-late", 2, "close", CLOSE(8, 2) },
        { 0 },
    };
    static const struct label labels[] = {
        { .key = STR_INIT("team"), .value = STR_INIT("web") },
        { .key = STR_INIT("ci"), .value = STR_INIT("1") },
        { .key = STR_INIT("team"), .value = STR_INIT("data") },
    };
    static const struct {
        struct census_query query;
        const char *ids;
    } cases[] = {
        { { AT(1), AT(9), NULL, 0 }, "closed sealed-late extended " },
        { { AT(2), AT(4) - 1, NULL, 0 }, "closed sealed-late " },
        { { AT(2) + 1, AT(4), NULL, 0 }, "sealed-late extended " },
        { { AT(6), AT(9), NULL, 0 }, "extended " },
        { { AT(8), AT(9), NULL, 0 }, "" },
        { { AT(1), AT(9), labels, 1 }, "closed extended " },
        { { AT(1), AT(9), labels, 2 }, "extended " },
        { { AT(1), AT(9), labels + 1, 2 }, "" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct census *census = census_new(test_arena, &cases[i].query, &test_err);
        census_lines lines = { 0 };
        assert_ok(count_in(census, steps) && census_matches(census, &lines, &test_err));
        struct buf ids = BUF_ON_STACK(KIB);
        for (size_t k = 0; k < lines.count; k++)
            buf_addf(&ids, STR_FMT " ", STR_ARG(lines.items[k]->id));
        assert_string_equal(ids.ptr, cases[i].ids);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_sandbox_counts_up_from_its_opening_to_its_close),
        UNIT_TEST(a_period_has_the_sandboxes_that_were_open_at_any_moment_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
