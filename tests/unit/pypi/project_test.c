#include "support/unit.h"

#include "pypi/metadata.h"
#include "pypi/project.h"
#include "pypi/pypi.h"

#define PAGE_URL "https://registry.example/simple/pad/"
#define ZEROS "0000000000000000000000000000000000000000000000000000000000000000"

static bool parse(struct str body, struct listing *listing)
{
    *listing = (struct listing){ .name = STR("pad") };
    return ecosystem_pypi.parse(test_arena, &(struct page){ STR(PAGE_URL), body, .may_be_cut = true },
                                listing, &test_err);
}

static const struct listed_file *only_file(const char *body)
{
    struct listing listing;
    assert_ok(parse(str_from(body), &listing));
    assert_int_equal(listing.files.count, 1);
    return listing.files.items;
}

TEST(anchors_are_read_as_browsers_read_them)
{
    static const char *const cases[][2] = {
        { "<a href=\"pad-1.0.zip\">x</a>", "pad-1.0.zip" },
        { "<A\nHREF = 'pad-1.0.zip' >", "pad-1.0.zip" },
        { "<a href=../pad-1.0.zip>", "../pad-1.0.zip" },
        { "<a title='a > b' href='pad-1.0.zip?a=1&amp;b=2&c&#x3D;&#51;'/>", "pad-1.0.zip?a=1&b=2&c=3" },
        { "<!-- <a href=pad-9.zip> --> 1 < 2 <a href=pad-1.0.zip>", "pad-1.0.zip" },
        { "<script>'<a href=pad-9.zip>'</SCRIPT><a href=pad-1.0.zip>", "pad-1.0.zip" },
        { "<a href=../><a name=top><a href=other-1.0.zip><a href=pad-1.0.egg><a href=%zz><a "
          "href=pad-1.0.zip>",
          "pad-1.0.zip" },
        { "<a href='pad-2.0.zip#sha256=12'><a href='pad-1.0.zip#egg=pad'>", "pad-1.0.zip" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_str(only_file(cases[i][0])->link, cases[i][1]);
}

TEST(an_anchor_gives_all_that_is_known_about_a_file)
{
    const struct listed_file *file =
        only_file("<a href='Pad-01.0%2Bcpu-py3-none-any.whl#sha256=" ZEROS "' data-yanked "
                  "data-requires-python='&gt;=3.8' data-dist-info-metadata='sha256=" ZEROS "'>");
    assert_str(file->name, "Pad-01.0+cpu-py3-none-any.whl");
    assert_str(file->version, "1.0+cpu");
    assert_str(pypi_file_of(file)->requires_python, ">=3.8");
    assert_true(pypi_file_of(file)->yanked);
    assert_int_equal(file->digest.kind, DIGEST_SHA256);
    assert_int_equal(file->sidecar.source, SIDECAR_UPSTREAM);
    assert_non_null(file->sidecar.digest);
}

TEST(a_base_element_moves_the_links)
{
    struct listing listing;
    assert_ok(parse(STR("<base href='../../files/'><a href=pad-1.0.zip>"), &listing));
    assert_str(listing.link_base, "https://registry.example/files/");
}

TEST(a_page_that_is_cut_anywhere_is_an_error)
{
    static const char *const pages[] = {
        "<html><body><!-- c --><a href='pad-1.0.zip'>pad</a><a href=\"pad-2.0.zip\">pad</a></body>",
        "{\"files\":[{\"filename\":\"pad-1.0.zip\",\"url\":\"a\",\"hashes\":{}}]}",
    };
    struct listing listing;
    for (size_t i = 0; i < COUNT(pages); i++) {
        struct str page = str_from(pages[i]);
        assert_ok(parse(page, &listing));
        for (size_t len = 0; len < page.len; len++)
            if (parse(str_head(page, len), &listing) || test_err.kind != ERR_INVALID)
                fail_msg("%s", test_cstr(str_head(page, len)));
    }
}

TEST(a_later_format_is_not_guessed_at)
{
    struct listing listing;
    assert_fails(parse(STR("{\"meta\":{\"api-version\":\"2.0\"},\"files\":[]}"), &listing), ERR_INVALID,
                 "later version");
    assert_fails(parse(STR("<meta name=pypi:repository-version content=2.0></html>"), &listing), ERR_INVALID,
                 "later version");
}

TEST(the_legacy_api_is_looked_for_beside_the_index)
{
    static const char *const cases[][2] = {
        { "https://registry.example/simple/", "https://registry.example/pypi/pad/json" },
        { "https://registry.example/api/repo/+simple/", "https://registry.example/api/repo/pypi/pad/json" },
        { "https://registry.example/", "https://registry.example/pypi/pad/json" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct buf url = BUF_ON_STACK(KIB);
        ecosystem_pypi.add_dates_url(&url, str_from(cases[i][0]), STR("pad"));
        assert_str(buf_text(&url), cases[i][1]);
    }
}

static struct declared declared_by(const char *text)
{
    struct declared declared;
    assert_ok(metadata_declare(test_arena, str_from(text), &declared, &test_err));
    return declared;
}

TEST(the_most_exact_statement_of_the_licence_wins)
{
    static const char *const cases[][2] = {
        { "License: BSD\r\nLicense-Expression: MIT\r\n", "MIT" },
        { "license: BSD\nClassifier: License :: OSI Approved :: MIT License\n", "BSD" },
        { "License: Permission is\n  granted\nClassifier: License :: OSI Approved :: MIT License\n",
          "MIT License" },
        { "License: UNKNOWN\nClassifier: License :: A\nClassifier: License :: B\n", "" },
        { "Name: pad\n\nLicense: in the description\n", "" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_str(declared_by(cases[i][0]).license, cases[i][1]);
}

TEST(people_and_links_are_declared)
{
    struct declared declared = declared_by("Author: UNKNOWN\nMaintainer-email: Acme <ui@acme.example>\n"
                                           "Project-URL: Issues, https://git.example/bugs\nProject-URL: "
                                           "Source Code, https://git.example/acme/ui\n"
                                           "Project-URL: home-page, https://acme.example\n");
    assert_str(declared.author.name, "");
    assert_str(declared.maintainer.email, "Acme <ui@acme.example>");
    assert_str(declared.repository, "https://git.example/acme/ui");
    assert_str(declared.homepage, "https://acme.example");
}

TEST(requirements_are_recorded_as_written)
{
    struct declared declared =
        declared_by("Requires-Dist: Zope.Interface (>=5)\nRequires-Dist: socks; extra == 'x'\n");
    assert_int_equal(declared.dependencies.count, 2);
    assert_str(declared.dependencies.items[0].name, "zope-interface");
    assert_str(declared.dependencies.items[0].spec, "(>=5)");
    assert_string_equal(declared.dependencies.items[1].kind, "conditional");
    assert_false(declared_by("Requires-Dist: ???\n").dependencies_known);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(anchors_are_read_as_browsers_read_them),
        UNIT_TEST(an_anchor_gives_all_that_is_known_about_a_file),
        UNIT_TEST(a_base_element_moves_the_links),
        UNIT_TEST(a_page_that_is_cut_anywhere_is_an_error),
        UNIT_TEST(a_later_format_is_not_guessed_at),
        UNIT_TEST(the_legacy_api_is_looked_for_beside_the_index),
        UNIT_TEST(the_most_exact_statement_of_the_licence_wins),
        UNIT_TEST(people_and_links_are_declared),
        UNIT_TEST(requirements_are_recorded_as_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
