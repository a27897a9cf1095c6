#include "base/clock.h"
#include "base/conf_keys.h"
#include "base/fs.h"
#include "support/host.h"

struct sample {
    int64_t wait_ms, size, count;
    bool on;
    int colour;
    const char *text, *path;
    conf_items list;
};

#define AT(field) .offset = offsetof(struct sample, field)

static const struct conf_key keys[] = {
    { "max_wait", conf_duration, AT(wait_ms), "1s" },
    { "size", conf_size, AT(size) },
    { "count", conf_count, AT(count), .min = 1, .max = 9 },
    { "enabled", conf_bool, AT(on) },
    { "colour", conf_choice, AT(colour), CONF_CHOICES("red", "dark-blue", "off") },
    { "text", conf_text, AT(text) },
    { "path", conf_path, AT(path) },
    { "list", conf_list, AT(list) },
    { 0 },
};

static bool read_sample(struct str bytes, struct sample *sample)
{
    const char *path = test_path("a.yaml");
    struct str text;
    struct conf_node root;
    assert_ok(fs_replace(path, bytes, 0600, &test_err));
    *sample = (struct sample){ 0 };
    return conf_file_text(test_arena, path, &text, &test_err) &&
           conf_parse(test_arena, path, text, &root, &test_err) &&
           conf_set_defaults(test_arena, keys, sample, &test_err) &&
           conf_read_map(test_arena, keys, &root, sample, &test_err);
}

TEST(every_kind_of_value_is_read)
{
    struct sample sample;
    assert_ok(read_sample(STR("max_wait: 3d\nsize: 64kB\ncount: 9\nenabled: Yes\ncolour: DARK_BLUE\n"
                              "text: &word hello\npath: sub/file\nlist: [one, *word]\n"),
                          &sample));
    assert_int_equal(sample.wait_ms, 3 * DAY_MS);
    assert_int_equal(sample.size, 64000);
    assert_int_equal(sample.count, 9);
    assert_true(sample.on);
    assert_int_equal(sample.colour, 1);
    assert_string_equal(sample.text, "hello");
    assert_string_equal(sample.path, test_path("sub/file"));
    assert_int_equal(sample.list.count, 2);
    assert_str(sample.list.items[1]->text, "hello");

    assert_ok(read_sample(STR("colour: false\nlist: alone"), &sample));
    assert_int_equal(sample.colour, 2);
    assert_int_equal(sample.list.count, 1);
}

TEST(files_are_read_as_people_save_them)
{
    static const struct str files[] = {
        STR_INIT("\xef\xbb\xbfsize: 5\r\n"),
        STR_INIT("\xff\xfes\0i\0z\0e\0:\0 \0\x35\0"),
        STR_INIT("# note\rsize: 5\r"),
        STR_INIT("---\n\"size\": '5'\n...\n"),
        STR_INIT("SIZE:\t5\t# note\n---\n"),
        STR_INIT("size:\xc2\xa0\x35"),
        STR_INIT("\t# note\nlist:\n\t- a\n\t-\tb\n\t\nsize: 5"),
        STR_INIT("{\n\t\"size\": 5\n}"),
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        struct sample sample;
        assert_ok(read_sample(files[i], &sample));
        assert_int_equal(sample.size, 5);
    }
}

TEST(what_is_left_out_keeps_its_default)
{
    static const char *const files[] = { "", "# note", "---\n", "max_wait:", "Max-Wait: ~", "{}" };
    for (size_t i = 0; i < COUNT(files); i++) {
        struct sample sample;
        assert_ok(read_sample(str_from(files[i]), &sample));
        assert_int_equal(sample.wait_ms, SECOND_MS);
    }
}

TEST(a_fault_names_its_line_and_cause)
{
    static const char *const cases[][2] = {
        { "size: 1\nmax_wiat: 1s", "a.yaml:2: unknown key \"max_wiat\"; the nearest is \"max_wait\"" },
        { "size: 1\n\nSize: 2", "a.yaml:3: Size: duplicate key; it is also on line 1" },
        { "size: 1\n---\ncount: 2", "a.yaml:2: a second document" },
        { "max_wait: 3", "a.yaml:1: max_wait: \"3\" is not a duration" },
        { "size: big", "\"big\" is not a size" },
        { "count: 0", "must be more than 0" },
        { "count: 10", "must be at most 9" },
        { "count: 1,000", "not a whole number" },
        { "enabled: maybe", "not true or false" },
        { "colour: green", "\"green\" is not red, dark-blue or off" },
        { "text: [a]", "expected a single value" },
        { "text: \"a\\0b\"", "control character" },
        { "list:\n- a\n- [b]", "a.yaml:3: list: expected a single value" },
        { "size:1", "a.yaml:1: expected lines of \"key: value\"" },
        { "\nlist: [@acme/*]", "a.yaml:2: quote a value" },
        { "text: *missing", "no such anchor" },
        { "text: \"open\nsize: 1\n", "a.yaml:1: not valid YAML" },
        { "\n\ntext: \x01", "a.yaml:3: control characters" },
        { "[a]: b", "a key must be a word" },
        { "list: [[[[[[[[[a]]]]]]]]]", "nested too deeply" },
        { "list:\n    a:\n\tb: 1", "depends on a tab's width" },
        { "size: 1\n\tcount: 2", "the file has tabs" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct sample sample;
        assert_fails(read_sample(str_from(cases[i][0]), &sample), ERR_INVALID, cases[i][1]);
    }
}

TEST(an_error_never_repeats_a_url)
{
    static const char *const starts[] = {
        "max_wait: ", "size: ", "count: ", "enabled: ", "colour: ", "? ", ""
    };
    for (size_t i = 0; i < COUNT(starts); i++) {
        struct sample sample;
        assert_false(read_sample(str_from(test_format("%shttp://u:hunter2@h/", starts[i])), &sample));
        assert_null(strstr(test_err.text, "hunter2"));
    }
}

TEST(an_oversized_file_is_refused)
{
    struct sample sample;
    struct str huge = { ARENA_NEW(test_arena, char, CONF_FILE_MAX + 1, &test_err), CONF_FILE_MAX + 1 };
    assert_fails(read_sample(huge, &sample), ERR_INVALID, "over its limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_kind_of_value_is_read),        UNIT_TEST(files_are_read_as_people_save_them),
        UNIT_TEST(what_is_left_out_keeps_its_default), UNIT_TEST(a_fault_names_its_line_and_cause),
        UNIT_TEST(an_error_never_repeats_a_url),       UNIT_TEST(an_oversized_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
