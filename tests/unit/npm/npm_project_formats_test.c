#include "npm/project_formats.h"

#include "base/encoding.h"
#include "support/unit.h"

#define HOST "https://registry.example/"

/* In a text, single quotes stand for double ones. A locked release is expected as "name=version", and any
 * other spec as "name@range"; notes follow a bar. An error is expected by its start. */
struct example {
    const char *text, *expected;
};

static struct str requoted(const char *text)
{
    struct buf out = buf_start(test_arena, MIB);
    for (; *text; text++)
        buf_addc(&out, (char)(*text == '\'' ? '"' : *text));
    return buf_text(&out);
}

static const struct project_format *format_named(const char *name)
{
    const struct project_format *format = npm_project_formats;
    while (format->name && !format->fits_name(str_from(name)))
        format++;
    return format;
}

static bool read_as(const char *name, struct str text, struct project_file *out)
{
    const struct project_source source = { .path = "f", .text = text };
    return format_named(name)->read(test_arena, &source, out, &test_err);
}

static const char *describe(const char *name, const char *text)
{
    static const char *const kinds[] = { "", " peer", " optional", " optional-peer" };
    static const char *const sources[] = { "", " url", " folder" };
    struct project_file file = { 0 };
    if (!read_as(name, requoted(text), &file))
        return test_format("%s", test_err.text);
    struct buf out = buf_start(test_arena, MIB);
    for (size_t i = 0; i < file.specs.count; i++) {
        const struct spec *spec = &file.specs.items[i];
        assert_ptr_equal(spec->dialect, &dialect_npm);
        assert_true(!spec->locked || spec->need.exact);
        buf_addf(&out, "%s" STR_FMT "%c" STR_FMT "%s%s", i ? ", " : "", STR_ARG(spec->need.name),
                 spec->locked ? '=' : '@', STR_ARG(spec->need.range), sources[spec->need.source],
                 kinds[spec->need.kind]);
    }
    for (size_t i = 0; i < file.notes.count; i++)
        buf_addf(&out, " |" STR_FMT, STR_ARG(str_before(str_skip(file.notes.items[i], strlen("f:")), ';')));
    return test_cstr(buf_text(&out));
}

static void assert_examples(const char *name, const struct example examples[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *actual = describe(name, examples[i].text), *expected = examples[i].expected;
        if (str_starts(str_from(expected), "f:") ? !str_starts(str_from(actual), expected)
                                                 : !str_is(str_from(actual), expected))
            fail_msg("%s\ngave:     %s\nexpected: %s", examples[i].text, actual, expected);
    }
}

TEST(package_json_gives_what_an_install_starts_from)
{
    static const struct example examples[] = {
        { "{}", "" },
        { "{'devDependencies': {'a': '^1'}, 'dependencies': {'old': 'npm:b@2.0.0', 'a': '^1', 'c': ''},"
          " 'optionalDependencies': {'d': 'next'}, 'bundleDependencies': ['c']}",
          "a@^1, b@2.0.0, c@, d@next optional" },
        { "{'peerDependencies': {'a': '*', 'b': '*', 'c': '*'}, 'devDependencies': {'b': '2'},"
          " 'peerDependenciesMeta': {'c': {'optional': true}}}",
          "a@* peer, b@2" },
        { "{'dependencies': {'a': 'workspace:*', 'b': 'file:../b', 'c': 'link:c', 'd': 'u/r', 'e': "
          "'file:e.tgz'}}",
          "a@workspace:* folder, b@file:../b folder, c@link:c folder, d@u/r url, e@file:e.tgz url" },
        { "{'dependencies': {'a': 'catalog:'}}",
          "a@catalog: url | \"catalog:\" versions are kept in another file" },
        { "{'workspaces': ['p/*'], 'overrides': {}, 'dependencies': []}",
          " | \"workspaces\" is not followed" },
        { "{'overrides': {'a': '1', 'b@2': {'.': 'u/r', '@s/c': {'d': 'npm:e@1'}}, 'f': '$f', 'g': '$@s/g'}}",
          "b@u/r url, e@1 | \"overrides\" is not followed" },
        { "{'resolutions': {'**/a/@s/b': 'https://x.example/b.tgz', 'c': 'npm:1.0.0'}}",
          "@s/b@https://x.example/b.tgz url | \"resolutions\" is not followed" },
        { "{'pnpm': {'overrides': {'a@>1>@s/b@>2': 'github:u/r', 'c': '-'}}}",
          "@s/b@github:u/r url | \"pnpm.overrides\" is not followed" },
        { " \n", "f:1: the file is empty" },
        { "\n[]", "f:2: expected a JSON object" },
        { "{\n'dependencies': {\n'a': '1',\n}}", "f:4: not valid JSON at '}}'" },
        { "{\n'dependencies': {\n'a': '1", "f:3: the file is cut short" },
        { "{'dependencies': {\n<<<<<<< HEAD\n", "f:2: a merge conflict" },
        { "{'dependencies': {\n'a': 1}}", "f:2: the version of 'a' must be a string" },
        { "{\n'dependencies': ['a']}", "f:2: dependencies must be an object" },
        { "{'dependencies': {\n'a': '^^ 1 ?'}}", "f:2: no client can install 'a'" },
        { "{'lockfileVersion': 3}", "f:1: this is a lockfile" },
    };
    assert_examples("package.json", examples, COUNT(examples));
}

#define FOLDERS(entries) "{'lockfileVersion': 3, 'packages': {" entries "}}"
#define BUNDLED(count) " | packages that come bundled inside others are left out (" #count ")."

TEST(package_lock_gives_each_download_once)
{
    static const struct example examples[] = {
        { FOLDERS("'': {'name': 'app', 'version': '1.0.0', 'dependencies': {'old': 'npm:a@1'}},"
                  "'node_modules/old': {'name': 'a', 'version': '1.0.0', 'optional': true},"
                  "'node_modules/@s/b': {'version': '2.0.0', 'optional': true, 'resolved': '" HOST
                  "@s/b/-/b-2.0.0.tgz'},"
                  "'node_modules/@s/b/node_modules/a': {'version': '1.0.0'}"),
          "a=1.0.0, @s/b=2.0.0 optional" },
        { FOLDERS("'node_modules/w': {'link': true, 'resolved': 'p/w'}, 'p/w': {'version': '1.0.0'},"
                  "'p/w/node_modules/a': {'version': '1.0.0'}, '../out': {'dependencies': {'z': '1'}},"
                  "'node_modules/g': {'version': '1.0.0', 'resolved': 'git+ssh://git@x.example/g#1f'}"),
          "w@p/w folder, a=1.0.0, g@git+ssh://git@x.example/g#1f url" },
        { FOLDERS("'node_modules/a': {'version': '1.0.0', 'bundleDependencies': ['b']},"
                  "'node_modules/a/node_modules/b': {'version': '1.0.0', 'inBundle': true, 'dependencies': "
                  "{'c': '1'}},"
                  "'node_modules/a/node_modules/c': {'version': '1.0.0', 'inBundle': true},"
                  "'node_modules/a/node_modules/forged': {'version': '1.0.0', 'inBundle': true}"),
          "a=1.0.0, forged=1.0.0" BUNDLED(2) },
        { FOLDERS(
              "'': {'bundleDependencies': ['a']}, 'node_modules/a': {'version': '1.0.0', 'inBundle': true}"),
          "a=1.0.0" },
        { FOLDERS("'': {'devDependencies': {'a': '^1'}}"),
          "a@^1 | some dependencies have no entry, such as 'a' on line 1" },
        { FOLDERS(
              "'node_modules/a': {'version': '1.0.0', 'resolved': '" HOST "a/-/a-1.0.0.tgz'},"
              "'node_modules/b': {'version': '1.0.0', 'resolved': 'https://u:p@x.example/b/-/b-1.0.0.tgz'}"),
          "a=1.0.0, b=1.0.0 | packages come from 2 hosts (registry.example, x.example)" },
        { "{'lockfileVersion': 1, 'dependencies': {'old': {'version': 'npm:a@1.0.0', 'resolved': '" HOST
          "a/-/a-1.0.0.tgz',"
          " 'dependencies': {'b': {'version': '1.0.0', 'bundled': true}, 'c': {'version': '1.0.0', "
          "'resolved': false}}},"
          " 'd': {'version': '1.0.0', 'bundled': true, 'dependencies': {'e': {'version': '1.0.0', 'bundled': "
          "true}}},"
          " 'g': {'version': 'github:u/r#1f'}, 'w': {'version': 'file:w'}}}",
          "a=1.0.0, c=1.0.0, d=1.0.0, e=1.0.0, g@github:u/r#1f url, w@w folder" BUNDLED(1) },
        { "{'lockfileVersion': 2, 'packages': {'node_modules/a': {'version': '1.0.0'}},"
          " 'dependencies': {'a': {'version': '1.0.0'}, 'only-for-npm-6': {'version': '1.0.0'}}}",
          "a=1.0.0, only-for-npm-6=1.0.0" },
        { "{'lockfileVersion': '3.0'}", " | it locks no packages." },
        { "{\n'lockfileVersion': 4}", "f:2: lockfile version '4' is not supported" },
        { "{'name': 'app'}", "f:1: there is no lockfileVersion" },
        { "{'lockfileVersion': 3,\n'packages': []}", "f:2: expected an object" },
        { FOLDERS("\n'node_modules/a': {}"), "f:2: 'a' has no version" },
        { FOLDERS("\n'node_modules/a': {'version': 'latest'}"), "f:2: 'a@latest' is not one release" },
        { FOLDERS("'node_modules/a': {'version': '1.0.0',\n'resolved': ['u/r']}"), "f:2: expected a string" },
        { FOLDERS("'node_modules/a': {},\n'node_modules/a': {}"), "f:2: 'node_modules/a' has two entries" },
        { FOLDERS("'node_modules/./a': {'version': '1.0.0'}"), "f:1: 'node_modules/./a' is not a plain" },
        { FOLDERS("'node_modules/a/': {'version': '1.0.0'}"), "f:1: 'node_modules/a/' is not a plain" },
    };
    assert_examples("package-lock.json", examples, COUNT(examples));
}

#define HASHED "resolution: {integrity: sha512-AA==}"
#define PNPM_9 "lockfileVersion: '9.0'\n"

TEST(pnpm_lock_reads_in_each_version)
{
    static const struct example examples[] = {
        { "lockfileVersion: 5.4\ndependencies:\n  old: /a_b/1.0.0\n  w: link:w\n  '@s/c': "
          "2.0.0_a_b@1.0.0\npackages:\n"
          "  /a_b/1.0.0: {" HASHED ", optional: true}\n"
          "  /@s/c/2.0.0_a_b@1.0.0: {resolution: {tarball: '@s/c/-/@s/c-2.0.0.tgz'}}\n"
          "  x.example/u/r/1f: {name: g, version: 1.0.0, resolution: {type: git, repo: 'git@x.example:u/r', "
          "commit: 1f}}\n",
          "w@link:w folder, a_b=1.0.0 optional, @s/c=2.0.0, g@git@x.example:u/r url" },
        { "lockfileVersion: '6.0'\ndependencies:\n  a: {specifier: ^1, version: "
          "1.0.0(@s/b@1.0.0)}\npackages:\n"
          "  /a@1.0.0(@s/b@1.0.0): {" HASHED "}\n  /a@1.0.0(@s/b@2.0.0): {" HASHED "}\n"
          "  file:lib: {name: lib, resolution: {directory: lib, type: directory}}\n",
          "a=1.0.0, lib@lib folder" },
        { PNPM_9
          "patchedDependencies: {a: 1f}\npackages:\n  a@1.0.0: {" HASHED "}\n  b@1.0.0: {" HASHED "}\n"
          "  t@https://x.example/t.tgz: {version: 1.0.0, resolution: {tarball: 'https://x.example/t.tgz'}}\n"
          "  node@runtime:22.0.0: {resolution: {type: variations, variants: []}}\n"
          "snapshots:\n  a@1.0.0(b@1.0.0): {}\n  a@1.0.0: {optional: true, dependencies: {old: b@1.0.0}}\n  "
          "b@1.0.0: {optional: True}\n",
          "a=1.0.0, b=1.0.0 optional, t@https://x.example/t.tgz url, node@runtime:22.0.0 url | patches are "
          "not followed." },
        { "---\n" PNPM_9 "packages: {a@1.0.0: {" HASHED "}}\n---\n" PNPM_9 "packages: {b@1.0.0: {" HASHED
          "}, a@1.0.0: {" HASHED "}}\n",
          "a=1.0.0, b=1.0.0" },
        { PNPM_9 "packages: {a@1.0.0: {resolution: {tarball: b/-/b-1.0.0.tgz}}}", "a@b/-/b-1.0.0.tgz url" },
        { PNPM_9 "packages: {a@1.0.0: {resolution: {tarball: [x]}}}", "a@1.0.0 url" },
        { PNPM_9 "packages:\n\ta@1.0.0:\n\t\t" HASHED, "a=1.0.0" },
        { PNPM_9 "settings:\n\ta: 1\n  b: 2\n", "f:4: not valid YAML; indent with spaces only" },
        { "lockfileVersion: '10.0'\n", "f:1: lockfile version '10.0' is not supported" },
        { "packages: {}\n", "f:1: there is no lockfileVersion" },
        { PNPM_9 "packages:\n", "f:2: packages: expected a map" },
        { PNPM_9 "packages:\n  a@1.0.0:\n    resolution: {integ", "f:4: not valid YAML" },
        { PNPM_9 "packages:\n  a@1.0.0:\n", "f:3: a@1.0.0: it has no resolution" },
        { PNPM_9 "packages:\n=======\n", "f:3: a merge conflict" },
        { PNPM_9 "importers:\n  .:\n    dependencies:\n      a: {version: 1.0.0}\n",
          "f:5: 'a@1.0.0' is not among the snapshots" },
        { PNPM_9 "snapshots:\n  a@1.0.0: {}\n", "f:3: 'a@1.0.0' is not among the packages" },
        { PNPM_9 "snapshots:\n  a@1.0.0: {version: 2.0.0}\n", "f:3: a@1.0.0: a snapshot has no name" },
        { PNPM_9 "packages:\n  a@1.0.0: {name: b, " HASHED "}\n", "f:3: 'a@1.0.0' holds another name" },
        { PNPM_9 "packages:\n  a@1.0.0: {" HASHED ", <<: {name: b}}\n", "f:3: merge keys are not supported" },
        { PNPM_9 "packages:\n  a@1.0.0: {x: &x {}, resolution: *x}\n", "f:3: aliases are not supported" },
    };
    assert_examples("pnpm-lock.yaml", examples, COUNT(examples));
}

#define PINNED(name) "  version '1.0.0'\n  resolved '" HOST name "/-/" name "-1.0.0.tgz#1f'\n"

TEST(yarn_classic_reads_each_pattern)
{
    static const struct example examples[] = {
        { "# yarn lockfile v1\n\n", " | it locks no packages." },
        { "a@^1, 'old@npm:a@1':\n" PINNED(
              "a") "  integrity sha512-A/A==\n  dependencies:\n    c '^1'\n"
                   "  optionalDependencies:\n    b '>= 1'\n    c '^1'\n\n'b@>= 1':\n" PINNED(
                       "b") "c@^1:\n" PINNED("c"),
          "a=1.0.0, b=1.0.0 optional, c=1.0.0" },
        { "'a@1': # why\n\t'version' '1.0.0'\n\t'resolved' '" HOST "a/-/a-1.0.0.tgz' # so", "a=1.0.0" },
        { "a@^1, 'a@link:./a':\n  version '0.0.0'\n'g@u/r':\n  version '1.0.0'\n  resolved "
          "'https://x.example/u/r/1f'\n",
          "a@link:./a folder, g@https://x.example/u/r/1f url" },
        { "a@^1, b@^1:\n" PINNED("a"), "a=1.0.0, b@" HOST "a/-/a-1.0.0.tgz#1f url" },
        { "b@1:\n" PINNED("b") "  dependencies:\n    a '^1'\n",
          "b=1.0.0, a@^1 | some dependencies have no entry, such as 'a' on line 5" },
        { "a@1:\n" PINNED("a") "  dependencies:\n    b '^1'\n",
          "f:5: 'b@^1' has no entry; the file is cut short" },
        { "a@1:\n  version '1.0.0'\n", "f:1: 'a@1' is not resolved" },
        { "a@1:\n  version '1.0", "f:2: a quote is not closed" },
        { "a@1, a@", "f:1: expected NAME@RANGE and a colon" },
        { "a@1:\n" PINNED("a") "    resolved 'x'\n", "f:4: the indentation is wrong" },
        { "a@1:\n  version '1.0.0' resolved 'x'\n", "f:2: expected one key and one value" },
        { "a@1:\n>>>>>>> main\n", "f:2: a merge conflict" },
        { "# a\n# yarn lockfile v2\n", "f:2: lockfile version '2' is not supported" },
        { "# This file is gener", "f:1: there are only comments" },
    };
    assert_examples("yarn.lock", examples, COUNT(examples));
}

#define BERRY "__metadata:\n  version: 8\n"

TEST(yarn_berry_goes_by_resolutions)
{
    static const struct example examples[] = {
        { BERRY "'app@workspace:.': {linkType: hard, resolution: 'app@workspace:.', dependencies: {old: "
                "'npm:a@1', w: '*'}}\n"
                "'a@npm:1, old@npm:a@1': {linkType: hard, resolution: 'a@npm:1.0.0'}\n"
                "'@s/b@npm:1': {linkType: hard, resolution: '@s/b@npm:1.0.0', conditions: os=darwin}\n"
                "'w@workspace:w': {linkType: hard, resolution: 'w@workspace:w'}\n",
          "a=1.0.0, @s/b=1.0.0 optional, w@workspace:w folder" },
        { BERRY "'a@npm:1': {linkType: hard, resolution: 'other@npm:2.0.0'}\n", "other=2.0.0" },
        { BERRY
          "a: {linkType: hard, resolution: 'a@patch:a@npm%3A1.0.0#optional!builtin<compat/a>::hash=1f'}\n",
          "a=1.0.0" },
        { BERRY "a: {linkType: hard, resolution: 'a@patch:b@patch%3Ac@npm%253A1.0.0%23p#q'}\n",
          "c=1.0.0 | patches are not followed." },
        { BERRY "a: {linkType: hard, resolution: 'a@file:a#a::hash=1f'}\nb: {linkType: hard, resolution: "
                "'b@file:b.tgz::locator=app'}\n"
                "c: {linkType: hard, resolution: 'c@https://x.example/c.git#commit=1f'}\nd: {linkType: hard, "
                "resolution: 'd@exec:d.js'}\n",
          "a@a folder, b@file:b.tgz url, c@https://x.example/c.git#commit=1f url, d@exec:d.js url" },
        { BERRY "a: {linkType: hard, resolution: 'a@npm:1.0.0::x=1&__archiveUrl=y'}\n",
          "a@npm:1.0.0::x=1&__archiveUrl=y url" },
        { "__metadata:\n  version: 11\n", "f:2: lockfile version '11' is not supported" },
        { BERRY, "f:2: not even the project has an entry" },
        { BERRY "a:\n  version: 1.0.0\n", "f:3: a: the entry is not complete" },
        { BERRY "a: {linkType: hard, resolution: 'a@npm:1.0.0'}\nb: {resolution: 'b@npm:1.0.0'}\n",
          "f:4: b: the entry is not complete" },
        { BERRY "a: {linkType: hard, resolution: 'a@npm:1.0.0', dependencies: {b: 'npm:1'}}\n",
          "f:3: 'b' has no entry" },
    };
    assert_examples("yarn.lock", examples, COUNT(examples));
}

TEST(only_its_own_tarball_passes_for_a_release_in_any_lockfile)
{
    static const struct {
        const char *name, *url;
        bool passes;
    } cases[] = {
        { "a", HOST "a/-/a-1.0.0.tgz", true },
        { "a", "http://registry.example:8080/api/npm/a/-/a-1.0.0.tgz#1f", true },
        { "a", HOST "a/download/a-1.0.0.tgz", true },
        { "@s/a", HOST "@s%2fa/-/a-1.0.0.tgz", true },
        { "@s/a", HOST "@s/a/-/@s/a-1.0.0.tgz", true },
        { "@s/a", HOST "download/@s/a/1.0.0/1f", true },
        { "a", HOST "b/-/b-1.0.0.tgz", false },
        { "a", HOST "b/-/a-1.0.0.tgz", false },
        { "a", HOST "ba/-/a-1.0.0.tgz", false },
        { "a", HOST "A/-/A-1.0.0.tgz", false },
        { "a", HOST "a/-/a-1.0.1.tgz", false },
        { "a", HOST "a/-/a-2.0.0-a-1.0.0.tgz", false },
        { "a", HOST "@s/a/-/a-1.0.0.tgz", false },
        { "a", HOST "%40s%2Fa/-/a-1.0.0.tgz", false },
        { "a", HOST "%2540s/a/-/a-1.0.0.tgz", false },
        { "a", HOST "@s/x/../a/-/a-1.0.0.tgz", false },
        { "a", HOST "b/-/b-1.0.0.tgz/a/-/a-1.0.0.tgz", false },
        { "a", HOST "b?/a/-/a-1.0.0.tgz", false },
        { "a", HOST "b#/a/-/a-1.0.0.tgz", false },
        { "a", "https://a/-/a-1.0.0.tgz", false },
        { "a", "git+" HOST "a/-/a-1.0.0.tgz", false },
        { "a", "file:a/-/a-1.0.0.tgz", false },
        { "@s/a", HOST "a/-/a-1.0.0.tgz", false },
        { "@s/a", HOST "download/@s/a/2.0.0/1f", false },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *name = cases[i].name, *url = cases[i].url;
        const char *expected =
            cases[i].passes ? test_format("%s=1.0.0", name) : test_format("%s@%s url", name, url);
        const char *npm =
            test_format(FOLDERS("'node_modules/%s': {'version': '1.0.0', 'resolved': '%s'}"), name, url);
        const char *pnpm =
            test_format(PNPM_9 "packages: {'%s@1.0.0': {resolution: {tarball: '%s'}}}", name, url);
        const char *classic = test_format("'%s@1':\n  version '1.0.0'\n  resolved '%s'", name, url);
        struct buf berry = BUF_ON_STACK(KIB);
        buf_addf(&berry, BERRY "a:\n  linkType: hard\n  resolution: '%s@npm:1.0.0::__archiveUrl=", name);
        buf_add_percent(&berry, str_from(url), "");
        buf_addc(&berry, '\'');
        assert_string_equal(describe("package-lock.json", npm), expected);
        assert_string_equal(describe("pnpm-lock.yaml", pnpm), expected);
        assert_string_equal(describe("yarn.lock", classic), expected);
        assert_string_equal(describe("yarn.lock", berry.ptr), expected);
    }
}

TEST(a_text_fits_its_own_format_and_no_python_file_fits_any)
{
    static const struct example examples[] = {
        { "{'name': 'a', 'dependencies': {}}", "package.json" },
        { "{'dependencies': {'lockfileVersion': '1'}}", "package.json" },
        { "{'dependencies': {}, 'lockfileVersion': 1}", "package-lock.json" },
        { "{'lockfileVersion': 3, 'pack", "package-lock.json" },
        { "# ours\n---\n" PNPM_9, "pnpm-lock.yaml" },
        { "dependencies:\n  a: 1.0.0\nlockfileVersion: 5.1\n", "pnpm-lock.yaml" },
        { "# ours\n" BERRY, "yarn.lock" },
        { "# yarn lockfile v1\n", "yarn.lock" },
        { "a@1:\n" PINNED("a"), "yarn.lock" },
        { "", NULL },
        { "a @ https://x.example/a.whl\nversion == 1\n", NULL },
        { "# yarn lockfile v1\nrequests==2.0\n", NULL },
        { "[project]\ndescription = '''\nlockfileVersion: 9\n'''\ndependencies = ['a']\n", NULL },
        { "version = 1\n[[package]]\nname = 'a'\n", NULL },
        { "{'_meta': {}, 'default': {'dependencies': {}}}", NULL },
    };
    for (size_t i = 0; i < COUNT(examples); i++) {
        const struct project_format *format = npm_project_formats;
        while (format->name && !format->fits_text(requoted(examples[i].text)))
            format++;
        assert_str(str_from(format->name), examples[i].expected ? examples[i].expected : "");
    }
    assert_string_equal(format_named("npm-shrinkwrap.json")->name, "package-lock.json");
    assert_null(format_named("uv.lock")->name);
}

static struct str many_folders(size_t count)
{
    struct buf text = buf_start(test_arena, PROJECT_FILE_MAX);
    buf_adds(&text, "{\"packages\": {\"\": {}");
    for (size_t i = 0; i < count; i++)
        buf_addf(&text, ",\n\"node_modules/p%zu\": {\"version\": \"1.0.0\"}", i);
    buf_adds(&text, "}}");
    return buf_text(&text);
}

TEST(a_lockfile_is_read_up_to_the_limit_and_refused_past_it)
{
    struct project_file full = { 0 };
    assert_ok(read_as("package-lock.json", many_folders(PROJECT_SPECS_MAX), &full));
    assert_int_equal(full.specs.count, PROJECT_SPECS_MAX);
    assert_fails(read_as("package.json", requoted("{'dependencies': {'a': '1'}}"), &full), ERR_TOO_BIG,
                 "f:1: there are more than 100000 packages");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(package_json_gives_what_an_install_starts_from),
        UNIT_TEST(package_lock_gives_each_download_once),
        UNIT_TEST(pnpm_lock_reads_in_each_version),
        UNIT_TEST(yarn_classic_reads_each_pattern),
        UNIT_TEST(yarn_berry_goes_by_resolutions),
        UNIT_TEST(only_its_own_tarball_passes_for_a_release_in_any_lockfile),
        UNIT_TEST(a_text_fits_its_own_format_and_no_python_file_fits_any),
        UNIT_TEST(a_lockfile_is_read_up_to_the_limit_and_refused_past_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
