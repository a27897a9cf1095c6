#include "admin/operation.h"
#include "support/unit.h"

static bool names_a_path(const struct option_spec *spec)
{
    static const char *const words[] = { "FILE", "DIR", "PATH", "FOLDER", "SBOM" };
    for (size_t i = 0; spec && i < COUNT(words); i++)
        if (str_contains(str_from(spec->value), words[i]))
            return true;
    return false;
}

TEST(no_parameter_reaches_a_file_or_a_setting_of_the_gate)
{
    const struct operation *operation;
    for (size_t i = 0; (operation = operation_at(i, NULL)); i++) {
        for (const struct parameter *at = operation->parameters; at && at->name; at++) {
            const struct option_spec *spec = parameter_option(operation, at);
            if (names_a_path(spec) && !parameter_takes_files(at))
                fail_msg("%s takes a path as %s", operation->id, at->name);
            if (spec &&
                (spec->is_setting ? strcmp(spec->name, "profile") != 0 : strcmp(spec->name, "by") == 0))
                fail_msg("%s lets a caller set %s", operation->id, spec->name);
        }
    }
}

TEST(a_parameter_has_its_options_form)
{
    const struct operation *operation;
    for (size_t i = 0; (operation = operation_at(i, NULL)); i++) {
        for (const struct parameter *at = operation->parameters; at && at->name; at++) {
            const struct option_spec *spec = parameter_option(operation, at);
            if ((at->kind == PARAMETER_SWITCH) != (spec && !spec->value) || (!spec && !at->help) ||
                (parameter_takes_files(at) && !operation_takes_body(operation)))
                fail_msg("%s has a misdescribed %s", operation->id, at->name);
        }
    }
}

TEST(no_operation_hides_another)
{
    const struct operation *first, *second;
    struct str operand;
    for (size_t i = 0; (first = operation_at(i, NULL)); i++)
        for (size_t n = i + 1; (second = operation_at(n, NULL)); n++)
            if (strcmp(first->id, second->id) == 0 ||
                (strcmp(first->method, second->method) == 0 &&
                 operation_matches(first, str_from(second->path), &operand)))
                fail_msg("%s hides %s", first->id, second->id);
}

TEST(a_placeholder_is_one_whole_segment)
{
    const struct operation operation = { .path = "sandboxes/{id}/close" };
    struct str operand;
    assert_true(operation_matches(&operation, STR("sandboxes/job-1/close"), &operand));
    assert_true(str_is(operand, "job-1"));
    assert_true(str_is(operation_placeholder(&operation), "id"));
    assert_false(operation_matches(&operation, STR("sandboxes/close"), &operand));
    assert_false(operation_matches(&operation, STR("sandboxes/a/b/close"), &operand));
    assert_false(operation_matches(&operation, STR("sandboxes/a/close/more"), &operand));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(no_parameter_reaches_a_file_or_a_setting_of_the_gate),
        UNIT_TEST(a_parameter_has_its_options_form),
        UNIT_TEST(no_operation_hides_another),
        UNIT_TEST(a_placeholder_is_one_whole_segment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
