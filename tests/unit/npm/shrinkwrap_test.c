#include "npm/shrinkwrap.h"
#include "support/tarballs.h"

#define AT(location, fields) "{'packages':{'" location "':{'version':'1.0.0'" fields "}}}"
#define NEW(fields) AT("node_modules/ms", fields)
#define OLD(fields) "{'dependencies':{'a':{'dependencies':{'ms':{" fields "}}}}}"
#define RESOLVED(address) ",'resolved':'" address "'"
#define OWN "://registry.example/ms/-/ms-1.0.0.tgz"
#define FAR "https://files.example/x.tgz"

TEST(an_address_is_a_route_and_any_but_a_registrys_own_is_stray)
{
    static const char *const cases[][2] = {
        { "", "" },
        { NEW(",'resolved':false,'dependencies':{'a':'^1','b':'npm:@s/c@1'}"), "" },
        { AT("", RESOLVED(FAR)), "" },
        { OLD("'version':'npm:other@1.0.0','from':'@s/ms@^1'"), "" },
        { NEW(RESOLVED("https" OWN)), "route" },
        { NEW(RESOLVED("http" OWN) ",'dev':true"), "route" },
        { NEW(RESOLVED("https://registry.example:443/npm/ms/-/ms-1.0.0.tgz")), "route" },
        { AT("node_modules/a/node_modules/@s/b", RESOLVED("https://registry.example/@s/b/-/b-1.0.0.tgz")),
          "route" },
        { AT("node_modules/alias", ",'name':'ms'" RESOLVED("https" OWN)), "route" },
        { OLD("'version':'1.0.0','from':'" FAR "'" RESOLVED("https" OWN)), "route" },
        { NEW(",'scripts':{'install':'a'}"), "route" },
        { AT("node_modules/other", RESOLVED("https" OWN)), "route other https" OWN },
        { NEW(RESOLVED("https://registry.example:8443/ms/-/ms-1.0.0.tgz")),
          "route ms https://registry.example:8443/ms/-/ms-1.0.0.tgz" },
        { NEW(RESOLVED("https://user:secret@files.example/x.tgz?token=secret")), "route ms " FAR },
        { NEW(",'_resolved':'" FAR "'"), "route ms " FAR },
        { NEW(",'dependencies':{'a':'" FAR "'}"), "route a " FAR },
        { NEW(",'link':true" RESOLVED("sub")), "route ms sub" },
        { AT("node_modules/ms/../../sub", ""), "route node_modules/ms/../../sub node_modules/ms/../../sub" },
        { OLD("'version':'git+ssh://git@git.example/ms.git#1'"), "route ms git+ssh://git.example/ms.git#1" },
        { OLD("'version':'file:../ms'"), "route ms file:../ms" },
        { OLD("'from':'ms@" FAR "'"), "route ms " FAR },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct shrinkwrap says;
        assert_ok(shrinkwrap_read(test_arena, str_from(json(cases[i][0])), &says, &test_err));
        const char *summary = test_format("%s " STR_FMT " " STR_FMT, says.is_route ? "route" : "",
                                          STR_ARG(says.stray_name), STR_ARG(says.stray_address));
        assert_case(i, str_trim(str_from(summary)), cases[i][1]);
    }
}

TEST(what_cannot_be_read_to_its_end_is_refused)
{
    struct shrinkwrap says;
    struct buf deep = buf_start(test_arena, MIB);
    for (int i = 0; i <= SHRINKWRAP_DEPTH_MAX; i++)
        buf_adds(&deep, "{\"dependencies\":{\"a\":");
    buf_adds(&deep, "{}");
    for (int i = 0; i <= SHRINKWRAP_DEPTH_MAX; i++)
        buf_adds(&deep, "}}");
    assert_fails(shrinkwrap_read(test_arena, buf_text(&deep), &says, &test_err), ERR_TOO_BIG,
                 "deeper than 32");
    assert_fails(shrinkwrap_read(test_arena, STR("{\"packages\":[{}]}"), &says, &test_err), ERR_INVALID,
                 "no names");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_address_is_a_route_and_any_but_a_registrys_own_is_stray),
        UNIT_TEST(what_cannot_be_read_to_its_end_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
