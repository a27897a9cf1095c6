#include "npm/manifest.h"

#include "support/unit.h"

TEST(old_forms_give_alternatives)
{
    static const char *const cases[][2] = {
        { "{\"license\":\"MIT\",\"licenses\":[\"ISC\"]}", "MIT;" },
        { "{\"license\":{\"type\":\"GPLv3\",\"url\":\"x\"}}", "GPLv3;" },
        { "{\"licenses\":[{\"type\":\"MIT\"},7,{},\"GPL\"]}", "MIT;GPL;" },
        { "{\"license\":null,\"licenses\":{\"type\":\"GPL\"}}", "GPL;" },
        { "{\"license\":\"\",\"licenses\":\"GPL\"}", "GPL;" },
        { "{\"license\":[]}", "" },
        { "{}", "" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        str_list licenses = { 0 };
        assert_ok(manifest_licenses(test_arena, str_from(cases[i][0]), &licenses, &test_err));
        struct buf text = BUF_ON_STACK(KIB);
        for (size_t j = 0; j < licenses.count; j++)
            buf_addf(&text, STR_FMT ";", STR_ARG(licenses.items[j]));
        assert_str(buf_text(&text), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(old_forms_give_alternatives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
