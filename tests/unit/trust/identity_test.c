#include "support/unit.h"
#include "trust/identity.h"

#define UI "https://github.com/acme/ui"

struct claim {
    int number; /* 0 ends a list */
    const char *value;
};

static void add_extension(X509 *certificate, const char *name, const char *value)
{
    X509_EXTENSION *extension = X509V3_EXT_nconf(NULL, NULL, name, value);
    assert_true(extension && X509_add_ext(certificate, extension, -1));
    X509_EXTENSION_free(extension);
}

static bool read_made_up(const char *name, const struct claim claims[], struct identity *out)
{
    AUTO(X509_free) X509 *certificate = X509_new();
    add_extension(certificate, "subjectAltName", name);
    for (; claims->number; claims++) {
        add_extension(certificate, test_format("1.3.6.1.4.1.57264.1.%d", claims->number),
                      test_format("ASN1:UTF8:%s", claims->value));
        X509_EXTENSION *extension = X509_get_ext(certificate, X509_get_ext_count(certificate) - 1);
        if (claims->number < 7) /* these are raw text */
            assert_true(ASN1_STRING_set(X509_EXTENSION_get_data(extension), claims->value, -1));
    }
    return identity_read(test_arena, certificate, out, &test_err);
}

TEST(the_source_and_the_workflow_come_from_the_newest_claims)
{
    static const struct {
        const char *name;
        struct claim claims[4];
        const char *source, *workflow;
    } cases[] = {
        { "URI:https://github.com/ci/shared/build.yml@v1",
          { { 12, "https://github.com/Acme/UI" },
            { 18, "https://github.com/Acme/UI/.github/R.yml@refs/tags/ui@1" } },
          "github.com/acme/ui",
          ".github/R.yml" },
        { "URI:" UI "/a.yml@evil.yml@refs/heads/main",
          { { 12, UI }, { 14, "refs/heads/main" } },
          "github.com/acme/ui",
          "a.yml@evil.yml" },
        { "URI:" UI "/r.yml@main",
          { { 1, GITHUB_ISSUER }, { 5, "acme/ui" } },
          "github.com/acme/ui",
          "r.yml" },
        { "URI:" UI "/r.yml@main", { { 1, "https://ci.example" }, { 5, "acme/ui" } }, "", "" },
        { "URI:" UI "-fork/r.yml@main", { { 12, UI } }, "github.com/acme/ui", UI "-fork/r.yml" },
        { "URI:https://gitlab.com/a/b/c//ci.yml@main",
          { { 12, "https://gitlab.com/a/b/c" } },
          "gitlab.com/a/b/c",
          "ci.yml" },
        { "email:builds@acme.example", { { 8, "https://login.example" } }, "", "" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct identity identity;
        assert_ok(read_made_up(cases[i].name, cases[i].claims, &identity));
        assert_str(identity.builder.source, cases[i].source);
        assert_str(identity.builder.workflow, cases[i].workflow);
    }
}

TEST(a_certificate_must_say_one_thing)
{
    const struct claim twice[] = { { 12, UI }, { 12, UI "-fork" }, { 0 } };
    struct identity identity;
    assert_fails(read_made_up("URI:" UI, twice, &identity), ERR_INVALID, "repeats its extension 12");
    assert_fails(read_made_up("DNS:acme.example", &twice[2], &identity), ERR_INVALID, "names no identity");
}

TEST(a_time_keeps_its_milliseconds)
{
    static const struct {
        const char *text;
        int64_t ms;
    } cases[] = { { "700101000001Z", 1000 },
                  { "19700101000001.5Z", 1500 },
                  { "19700101000001.012345Z", 1012 } };
    for (size_t i = 0; i < COUNT(cases); i++) {
        ASN1_TIME *time = ASN1_TIME_new();
        int64_t ms = 0;
        assert_true(ASN1_TIME_set_string(time, cases[i].text) && asn1_time_ms(time, &ms));
        assert_int_equal(ms, cases[i].ms);
        ASN1_TIME_free(time);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_source_and_the_workflow_come_from_the_newest_claims),
        UNIT_TEST(a_certificate_must_say_one_thing),
        UNIT_TEST(a_time_keeps_its_milliseconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
