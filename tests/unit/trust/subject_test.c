#include "support/unit.h"
#include "trust/subject.h"

TEST(an_npm_subject_names_one_release)
{
    static const struct {
        const char *subject, *name, *version;
        bool matches;
    } cases[] = {
        { "pkg:npm/ui@1.0.0", "ui", "1.0.0", true },
        { "pkg:npm/%40acme/ui@1.0.0", "@acme/ui", "1.0.0", true },
        { "pkg:npm/ui@1.0.0+build", "ui", "1.0.0+build", true },
        { "pkg:npm/ui@1.0.0", "ui", "", true },
        { "pkg:npm/%40acme/ui@1.0.0", "ui", "1.0.0", false },
        { "pkg:npm/ui@1.0.0", "@acme/ui", "1.0.0", false },
        { "pkg:npm/UI@1.0.0", "ui", "1.0.0", false },
        { "pkg:npm/ui@1.0.1", "ui", "1.0.0", false },
        { "pkg:npm/ui", "ui", "1.0.0", false },
        { "pkg:npm/ui@1.0.0#lib", "ui", "1.0.0", false },
        { "pkg:pypi/ui@1.0.0", "ui", "1.0.0", false },
        { "ui", "ui", "1.0.0", false },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct subject subject = { str_from(cases[i].subject), true };
        struct artifact artifact = { .name = str_from(cases[i].name), .version = str_from(cases[i].version) };
        if (subject_check_npm(test_arena, &subject, &artifact, &test_err) != cases[i].matches)
            fail_msg("%s for %s", cases[i].subject, cases[i].name);
    }
}

TEST(python_file_names_are_compared_parsed)
{
    static const struct {
        const char *subject, *file_name, *name, *version;
        bool matches;
    } cases[] = {
        { "acme_ui-1.0.tar.gz", "Acme.UI-1.0.0.tar.gz", "acme-ui", "1.0", true },
        { "ui-1.0-py2.py3-none-any.whl", "UI-1.0-py3.py2-none-any.whl", "", "", true },
        { "acme_ui-1.0rc1.tar.gz", "", "Acme.UI", "1.0-RC1", true },
        { "ui-1.0.tar.gz", "ui-1.0.zip", "", "", false },
        { "ui-1.0.tar.gz", "ui-1.0-py3-none-any.whl", "ui", "1.0", false },
        { "ui-1.0-py3-none-any.whl", "ui-1.0-py2.py3-none-any.whl", "", "", false },
        { "ui-1.0-py3-none-any.whl", "ui-1.0-1-py3-none-any.whl", "", "", false },
        { "ui-1.0-py3-none-any.whl", "ui-1.0-py3-none-win32.whl", "", "", false },
        { "ui-1.0.tar.gz", "ui-1.0.tar.gz", "other", "1.0", false },
        { "ui-1.0.tar.gz", "", "ui", "1.1", false },
        { "", "ui-1.0.tar.gz", "", "", false },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct subject subject = { str_from(cases[i].subject), true };
        struct artifact artifact = { .name = str_from(cases[i].name),
                                     .version = str_from(cases[i].version),
                                     .file_name = str_from(cases[i].file_name) };
        if (subject_check_python(test_arena, &subject, &artifact, &test_err) != cases[i].matches)
            fail_msg("case %zu: %s", i, cases[i].subject);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_npm_subject_names_one_release),
        UNIT_TEST(python_file_names_are_compared_parsed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
