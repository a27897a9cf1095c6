#include "base/clock.h"
#include "policy/profile.h"
#include "support/host.h"

#include <unistd.h>

static profile_list profiles;

static bool load(void)
{
    return profiles_load(test_arena, test_path("rules"), test_path("lists"), &profiles, &test_err);
}

static const struct profile *find(const char *name)
{
    const struct profile *profile = profiles_find(&profiles, str_from(name), &test_err);
    assert_ok(profile);
    return profile;
}

TEST(the_shipped_profiles_share_the_defaults)
{
    assert_ok(profiles_load(test_arena, NULL, NULL, &profiles, &test_err));
    assert_int_equal(find("default")->audited, 0);
    assert_true(find("audit")->audited & RULE_BIT(RULE_VERSION_AGE));
    assert_false(find("audit")->audited & RULES_ALWAYS_ENFORCED);
    assert_fails(profiles_find(&profiles, STR("strict"), &test_err), ERR_NOT_FOUND, "are audit, default");

    host_file("rules/empty.yaml", "");
    assert_ok(load());
    assert_int_equal(profiles.count, 4);
    for (size_t i = 0; i < profiles.count; i++) {
        assert_int_equal(profiles.items[i].min_version_age_ms, 3 * DAY_MS);
        assert_int_equal(profiles.items[i].min_package_age_ms, 30 * DAY_MS);
        assert_int_equal(profiles.items[i].unknown_age, UNKNOWN_AGE_DENY);
        bool is_hardened = str_is(profiles.items[i].name, "hardened");
        assert_int_equal(profiles.items[i].admit, is_hardened ? ADMIT_CLOSURE : ADMIT_ANY);
        assert_int_equal(profiles.items[i].install_scripts,
                         is_hardened ? INSTALL_SCRIPTS_STRIP : INSTALL_SCRIPTS_FLAG);
        assert_int_equal(profiles.items[i].obscure, is_hardened ? RESPONSE_DENY : RESPONSE_FLAG);
        assert_int_equal(profiles.items[i].provenance, PROVENANCE_NO_DOWNGRADE);
        assert_int_equal(profiles.items[i].suspect_age_ms, 30 * DAY_MS);
        assert_int_equal(profiles.items[i].max_fallback_ms, 45 * DAY_MS);
        assert_int_equal(profiles.items[i].url_dependencies, RESPONSE_DENY);
    }
}

TEST(a_file_replaces_the_shipped_profile_and_is_hashed_as_plain_text)
{
    host_file("rules/default.yml", "\xef\xbb\xbfmin_version_age: 0\r\nunknown_age: first-seen\r\n"
                                   "audit_rules: [Package_Age]\r\n");
    assert_ok(load());
    const struct profile *profile = find("default");
    assert_int_equal(profiles.count, 3);
    assert_int_equal(profile->min_version_age_ms, 0);
    assert_int_equal(profile->unknown_age, UNKNOWN_AGE_FIRST_SEEN);
    assert_int_equal(profile->audited, RULE_BIT(RULE_PACKAGE_AGE));
    struct sha256 digest =
        sha256_of(STR("min_version_age: 0\nunknown_age: first-seen\naudit_rules: [Package_Age]\n"));
    assert_true(sha256_eq(&profile->digest, &digest));
}

TEST(links_are_followed_and_other_files_ignored)
{
    static const char *const ignored[] = { ".hidden.yaml",   "a.yaml~",       "#a.yaml#", "a.yaml.bak",
                                           "scripts/a.yaml", "folder.yaml/a", "README" };
    for (size_t i = 0; i < COUNT(ignored); i++)
        host_file(test_format("rules/%s", ignored[i]), "[");
    host_file("rules/..data/mounted.yaml", "min_package_age: 1h");
    assert_int_equal(symlink("..data/mounted.yaml", test_path("rules/mounted.yaml")), 0);
    assert_ok(load());
    assert_int_equal(profiles.count, 4);
    assert_int_equal(find("mounted")->min_package_age_ms, HOUR_MS);

    assert_int_equal(symlink("nowhere", test_path("rules/broken.yaml")), 0);
    assert_fails(load(), ERR_INVALID, "broken.yaml: No such file");
}

TEST(keys_about_code_and_provenance)
{
    host_file("rules/all.yaml", "suspect_age: 7d\nprovenance: require\ninstall_scripts: deny\n");
    assert_ok(load());
    assert_int_equal(find("all")->suspect_age_ms, 7 * DAY_MS);
    assert_int_equal(find("all")->provenance, PROVENANCE_REQUIRE);
    assert_int_equal(find("all")->install_scripts, INSTALL_SCRIPTS_DENY);
}

TEST(a_fault_in_any_profile_stops_the_load)
{
    static const char *const cases[][2] = {
        { "min_verison_age: 1d",
          "a.yaml:1: unknown key \"min_verison_age\"; the nearest is \"min_version_age\"" },
        { "audit_rules:\n- version-age\n- pakage-age", "a.yaml:3: audit_rules: unknown rule" },
        { "audit_rules: [integrity]", "integrity is always enforced" },
        { "phantom: sometimes", "is not off, flag or deny" },
        { "suspect_age: -1d", "is not a duration" },
    };
    assert_fails(load(), ERR_INVALID, "rules folder");
    for (size_t i = 0; i < COUNT(cases); i++) {
        host_file("rules/a.yaml", cases[i][0]);
        assert_fails(load(), ERR_INVALID, cases[i][1]);
    }
    host_file("rules/a.yaml", "");
    const char *twin = host_file("rules/a.yml", "");
    assert_fails(load(), ERR_INVALID, "another file also defines the profile a");
    assert_int_equal(unlink(twin), 0);
    host_file("rules/a copy.yaml", "");
    assert_fails(load(), ERR_INVALID, "a profile's name");
}

TEST(lists_come_from_the_folder_or_the_binary_and_are_shared)
{
    host_file("lists/web.txt", "allow npm ours");
    host_file(
        "rules/a.yaml",
        "admit: closure\nallowlists: [web, node-tooling, python-data, python-build, install-scripts, web]");
    host_file("rules/b.yaml", "admit: listed\nallowlists: web.txt");
    assert_ok(load());
    const struct profile *a = find("a"), *b = find("b");
    assert_int_equal(a->admit, ADMIT_CLOSURE);
    assert_int_equal(a->allowlists.count, 5);
    assert_ptr_equal(a->allowlists.items[0], b->allowlists.items[0]);
    assert_true(allowlist_source(a->allowlists.items[1])->is_shipped);
    assert_str(b->text,
               "@@ profile 33\nadmit: listed\nallowlists: web.txt\n@@ allowlist web 14\nallow npm ours\n");
    struct sha256 digest = sha256_of(b->text);
    assert_true(sha256_eq(&b->digest, &digest));
}

TEST(a_list_that_is_missing_or_broken_stops_the_load)
{
    host_file("rules/a.yaml", "allowlists:\n- web\n- ours");
    assert_fails(load(), ERR_INVALID, "a.yaml:2: allowlists: allowlists folder");
    host_file("lists/other.txt", "named by no profile");
    assert_fails(load(), ERR_INVALID, "a.yaml:3: allowlists: there is no ours.txt");
    host_file("lists/ours.txt", "\nallow npm");
    assert_fails(load(), ERR_INVALID, "ours.txt:2: ");
    assert_int_equal(symlink("nowhere", test_path("lists/web.txt")), 0);
    assert_fails(load(), ERR_INVALID, "web.txt: No such file");
    host_file("rules/a.yaml", "allowlists: ../lists/ours");
    assert_fails(load(), ERR_INVALID, "is no path");
}

static bool fingerprint_moved(struct sha256 *last)
{
    struct sha256 before = *last;
    *last = profiles_fingerprint(test_path("rules"), test_path("lists"));
    return !sha256_eq(&before, last);
}

TEST(the_fingerprint_moves_with_the_files_that_count)
{
    struct sha256 last = profiles_fingerprint(test_path("rules"), test_path("lists"));
    host_file("rules/README", "");
    assert_true(fingerprint_moved(&last));
    host_file("rules/.a.yaml.swp", "");
    assert_false(fingerprint_moved(&last));
    host_file("rules/a.yaml", "");
    assert_true(fingerprint_moved(&last));
    host_file("lists/..data/ours.txt", "");
    assert_int_equal(symlink("..data/ours.txt", test_path("lists/ours.txt")), 0);
    assert_true(fingerprint_moved(&last));
    host_file("lists/..data/ours.txt", "deny npm a");
    assert_true(fingerprint_moved(&last));
    assert_false(fingerprint_moved(&last));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_shipped_profiles_share_the_defaults),
        UNIT_TEST(a_file_replaces_the_shipped_profile_and_is_hashed_as_plain_text),
        UNIT_TEST(links_are_followed_and_other_files_ignored),
        UNIT_TEST(keys_about_code_and_provenance),
        UNIT_TEST(a_fault_in_any_profile_stops_the_load),
        UNIT_TEST(lists_come_from_the_folder_or_the_binary_and_are_shared),
        UNIT_TEST(a_list_that_is_missing_or_broken_stops_the_load),
        UNIT_TEST(the_fingerprint_moves_with_the_files_that_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
