#include "support/unit.h"

#include "model/source.h"

TEST(spellings_of_a_repository)
{
    static const struct {
        const char *text, *source;
    } cases[] = {
        { "https://github.com/acme/ui", "github.com/acme/ui" },
        { "git+https://github.com/Acme/UI.git", "github.com/acme/ui" },
        { "git+ssh://git@github.com/acme/ui.git#main", "github.com/acme/ui" },
        { "git+ssh://git@github.com:acme/ui.git", "github.com/acme/ui" },
        { "ssh://git@forge.example:2222/acme/ui", "forge.example/acme/ui" },
        { "git@github.com:acme/ui.git", "github.com/acme/ui" },
        { "git://www.github.com/acme/ui/", "github.com/acme/ui" },
        { "https://github.com/acme/ui/tree/main/packages/button", "github.com/acme/ui" },
        { "https://user:secret@github.com/acme/ui?tab=readme", "github.com/acme/ui" },
        { "github.com/acme/ui", "github.com/acme/ui" },
        { "github:acme/ui", "github.com/acme/ui" },
        { "acme/ui.js", "github.com/acme/ui.js" },
        { "gitlab:acme/web/ui", "gitlab.com/acme/web/ui" },
        { "https://gitlab.com/acme/web/ui/-/tree/main", "gitlab.com/acme/web/ui" },
        { "https://github.com@forge.example/acme/ui", "forge.example/acme/ui" },
        { "", "" },
        { "ui", "" },
        { "github.com/acme", "" },
        { "https://github.com/acme/u i", "" },
        { "https:///acme/ui", "" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str source;
        assert_ok(source_normalize(test_arena, str_from(cases[i].text), &source, &test_err));
        if (!str_is(source, cases[i].source))
            fail_msg("%s gave %s", cases[i].text, test_cstr(source));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { UNIT_TEST(spellings_of_a_repository) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
