#include "support/inventories.h"

#include "audit/origin.h"

static struct str members(struct declared declared)
{
    struct buf json = buf_start(test_arena, MIB);
    assert_ok(origin_emit(&json, &declared, STR("registry.example"), &test_err));
    return buf_text(&json);
}

TEST(a_contact_is_a_name_on_one_line_and_perhaps_an_address)
{
    static const char *const cases[][3] = {
        { "Acme <ui@acme.example> (https://acme.example)", "", "`Acme`,`email`:`ui@acme.example`" },
        { "", "\"Acme, Inc.\" <ui@acme.example>, Other <o@acme.example>",
          "`Acme, Inc.`,`email`:`ui@acme.example`" },
        { "", "ui@acme.example, Other <o@acme.example>", "`ui@acme.example`,`email`:`ui@acme.example`" },
        { " Ácme\n\tteam\xff ", "not an address", "`Ácme team`" },
        { "Acme https://user:secret@acme.example", "", "`Acme`" },
        { "\xc2\xa0\xe2\x80\x83", "", NULL },
        { "(nobody)", "", NULL },
        { "NOASSERTION", "", NULL },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_str(members((struct declared){ .author = { str_from(cases[i][0]), str_from(cases[i][1]) } }),
                   cases[i][2] ? quoted(test_format("`author`:{`name`:%s}", cases[i][2])) : "");
}

TEST(a_link_has_no_secret_and_never_leads_to_the_upstream)
{
    static const char *const cases[][3] = {
        { "git+https://user:secret@git.example/Acme/ui.git", "", "`repository`:`git.example/acme/ui`" },
        { "", "https://user:secret@acme.example/ui?token=secret#top",
          "`homepage`:`https://acme.example/ui`" },
        { "", "https://github.com/acme/ui",
          "`repository`:`github.com/acme/ui`,`homepage`:`https://github.com/acme/ui`" },
        { "https://registry.example/npm/ui", "https://Registry.example/npm/ui", "" },
        { "", "javascript:alert(1)", "" },
        { "", "http://localhost/", "" },
        { "", "https://acme.example/a b", "" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_str(members((struct declared){ .repository = str_from(cases[i][0]),
                                              .homepage = str_from(cases[i][1]) }),
                   quoted(cases[i][2]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_contact_is_a_name_on_one_line_and_perhaps_an_address),
        UNIT_TEST(a_link_has_no_secret_and_never_leads_to_the_upstream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
