#include "model/cvss.h"

#include "support/unit.h"

#define WORST_V3 "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"
#define WORST_V4 "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"

TEST(a_vector_gives_its_base_score)
{
    static const struct {
        const char *vector;
        struct cvss cvss;
    } cases[] = {
        { "AV:N/AC:L/Au:N/C:C/I:C/A:C", { 2, 100, SEVERITY_HIGH } },
        { "AV:N/AC:M/Au:N/C:N/I:P/A:N/E:POC/RL:OF", { 2, 43, SEVERITY_MODERATE } },
        { WORST_V3, { 3, 98, SEVERITY_CRITICAL } },
        { WORST_V3 "/E:U/MAV:P", { 3, 98, SEVERITY_CRITICAL } },
        { "CVSS:3.0/S:C/C:L/I:L/A:N/AV:N/AC:L/PR:N/UI:R", { 3, 61, SEVERITY_MODERATE } },
        { "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:C/C:N/I:N/A:N", { 3, 0, SEVERITY_LOW } },
        { WORST_V4, { 4, 93, SEVERITY_CRITICAL } },
        { WORST_V4 "/E:U/CR:X/U:Amber", { 4, 93, SEVERITY_CRITICAL } },
        { "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:N/VI:N/VA:H/SC:N/SI:N/SA:N", { 4, 87, SEVERITY_HIGH } },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct cvss cvss = { 0 };
        assert_true(cvss_score(str_from(cases[i].vector), &cvss));
        assert_int_equal(cvss.version, cases[i].cvss.version);
        assert_int_equal(cvss.score_tenths, cases[i].cvss.score_tenths);
        assert_int_equal(cvss.severity, cases[i].cvss.severity);
    }
}

TEST(a_malformed_vector_has_no_score)
{
    static const char *const vectors[] = {
        "",
        "9.8",
        "CVSS:3.1/",
        "CVSS:5.0/AV:N/AC:L/Au:N/C:C/I:C/A:C",
        "AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H",
        "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H",
        "CVSS:3.1/AV:X/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H",
        "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:High",
        "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H/A:N",
        "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H/E",
    };
    for (size_t i = 0; i < COUNT(vectors); i++)
        assert_false(cvss_score(str_from(vectors[i]), &(struct cvss){ 0 }));
}

/* Of the scores of all vectors that complete the given one. A metric is written "/NAME:LETTERS". */
static int sum_of_scores(const struct buf *vector, struct str metrics)
{
    struct str letters, name;
    struct cvss cvss = { 0 };
    if (!str_next(&metrics, ' ', &letters)) {
        assert_true(cvss_score(buf_text(vector), &cvss));
        return cvss.score_tenths;
    }
    assert_true(str_cut(letters, ':', &name, &letters));
    int sum = 0;
    for (size_t i = 0; i < letters.len; i++) {
        struct buf longer = BUF_ON_STACK(100);
        buf_addf(&longer, STR_FMT STR_FMT ":%c", STR_ARG(buf_text(vector)), STR_ARG(name), letters.ptr[i]);
        sum += sum_of_scores(&longer, metrics);
    }
    return sum;
}

/* The sums are those of the Python package `cvss`. */
TEST(all_base_vectors_add_up_as_in_another_implementation)
{
    struct buf empty = BUF_ON_STACK(1);
    assert_int_equal(sum_of_scores(&empty, STR("AV:NAL /AC:LMH /Au:NSM /C:CPN /I:CPN /A:CPN")), 38007);
    assert_int_equal(
        sum_of_scores(&empty, STR("CVSS:3 .1/AV:NALP /AC:LH /PR:NLH /UI:NR /S:UC /C:HLN /I:HLN /A:HLN")),
        142706);
    assert_int_equal(
        sum_of_scores(&empty, STR("CVSS:4 .0/AV:NALP /AC:LH /AT:NP /PR:NLH /UI:NPA /VC:HLN /VI:HLN "
                                  "/VA:HLN /SC:HLN /SI:HLN /SA:HLN")),
        5964883);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_vector_gives_its_base_score),
        UNIT_TEST(a_malformed_vector_has_no_score),
        UNIT_TEST(all_base_vectors_add_up_as_in_another_implementation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
