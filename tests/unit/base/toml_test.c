#include "support/unit.h"

#include "base/buf.h"
#include "base/toml.h"

static const struct toml *parse(const char *text)
{
    return toml_parse(test_arena, "t.toml", str_from(text), &test_err);
}

static void describe(struct buf *buf, const struct toml *value)
{
    static const char *const marks[][2] = {
        [TOML_TABLE] = { "{", "}" },  [TOML_ARRAY] = { "[", "]" }, [TOML_STRING] = { "<", ">" },
        [TOML_BOOLEAN] = { "?", "" }, [TOML_NUMBER] = { "#", "" }, [TOML_TIME] = { "@", "" },
    };
    buf_addf(buf, STR_FMT "%s" STR_FMT, STR_ARG(value->key), marks[value->type][0], STR_ARG(value->text));
    for (const struct toml *child = value->first; child; child = child->next) {
        describe(buf, child);
        buf_adds(buf, child->next ? " " : "");
    }
    buf_adds(buf, marks[value->type][1]);
}

TEST(documents_become_trees)
{
    static const char *const cases[][2] = {
        { "", "{}" },
        { "\xef\xbb\xbf# note\r\n\r\n\ta\t=\t1 # note\r\nb = true#", "{a#1 b?true}" },
        { "a . 'b.c' . \"\\u0064\" = 1\na.e = 2\n1.2 = 3", "{a{b.c{d#1} e#2} 1{2#3}}" },
        { "[a.b]\nc = 1\n[ a ]\nd.e = 2\n[a.d.f]", "{a{b{c#1} d{e#2 f{}}}}" },
        { "[[a]]\n[a.b]\n[[a]]\n[a.b]\n[[a.c]]", "{a[{b{}} {b{} c[{}]}]}" },
        { "a = [ # note\n 1 ,\n [], {b.c = 'x'}\n ,\n]", "{a[#1 [] {b{c<x>}}]}" },
        { "a = {\n b = 1, # note\n c = 2,\n}", "{a{b#1 c#2}}" },
        { "a = [\"\\\"\\\\\\t\\e\\x41\\u00e9\\U0001F600\", '\\n#', '', \"\"]",
          "{a[<\"\\\t\x1b"
          "A\xc3\xa9\xf0\x9f\x98\x80> <\\n#> <> <>]}" },
        { "a = \"\"\"\nx\r\ny \\ \n\n  z\"\"\"\"\"\nb = '''\n\\'''''", "{a<x\ny z\"\"> b<\\''>}" },
        { "a = [0, -1_000, 0xdead_BEEF, 0o7, 0b1, +1.5e-07, -inf, nan]",
          "{a[#0 #-1_000 #0xdead_BEEF #0o7 #0b1 #+1.5e-07 #-inf #nan]}" },
        { "a = [2024-02-29 , 2024-01-01 07:32:00.5Z, 2024-01-01t07:32-08:00, 23:59:60]",
          "{a[@2024-02-29 @2024-01-01 07:32:00.5Z @2024-01-01t07:32-08:00 @23:59:60]}" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct toml *root = parse(cases[i][0]);
        assert_ok(root);
        struct buf buf = BUF_ON_STACK(256);
        describe(&buf, root);
        assert_str(buf_text(&buf), cases[i][1]);
    }
}

TEST(a_fault_is_told_with_its_line)
{
    static const char *const cases[][2] = {
        { "a = 1\n\n'a' = 2", "t.toml:3: \"a\" is already defined on line 1" },
        { "[a]\n[a]", ":2: \"a\" is already defined" },
        { "a.b = 1\n[a]", ":2: \"a\" is already defined" },
        { "[a.b]\n[a]\nb.c = 1", ":3: \"b\" is already defined" },
        { "a = {}\n[a.b]", ":2: \"a\" is already defined" },
        { "a = {}\na.b = 1", ":2: \"a\" is already defined" },
        { "a = []\n[[a]]", ":2: \"a\" is already defined" },
        { "[[a]]\n[a]", ":2: \"a\" is already defined" },
        { "[a", ":1: expected ] after a table's name, but the file ends" },
        { "[[a] ]", ":1: expected ]]" },
        { "a\n= 1", ":1: expected = after a key" },
        { "'''a''' = 1", ":1: expected a key" },
        { "a =\n1", ":1: expected a value" },
        { "a = 1 b = 2", ":1: expected the end of the line" },
        { "a = [\n'x'\n'y']", ":3: expected a comma or ]" },
        { "a = [,]", ":1: expected a value" },
        { "a = {b = 1", ":1: expected a comma or }" },
        { "a = 'x\n'", ":1: a string has no closing '" },
        { "a = \"x\\\n\"", ":1: a string has no closing \"" },
        { "a = '''x''''''", ":1: expected the end of the line" },
        { "a = \"\"\"x\n\\q\"\"\"", ":2: a string has a bad escape" },
        { "a = \"\\ud800\"", ":1: a string has a bad escape" },
        { "a = \"\\u12\"", ":1: a string has a bad escape" },
        { "\n# \x7f", ":2: the byte 0x7f is a control character" },
        { "a = 1\rb = 2", ":1: the byte 0x0d is a control character" },
        { "a = '\xe9'", ":1: the byte 0xe9 is not UTF-8" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(parse(cases[i][0]), ERR_INVALID, cases[i][1]);
}

TEST(a_bare_word_is_no_value)
{
    static const char *const words[] = {
        "True", "01",    "1_",         "1__0",       "1.",       "1e",     ".5",          "-0x1",
        "0b2",  "1.2.3", "2023-02-29", "2024-13-01", "24:00:00", "07:32Z", "2024-01-01Z", "2024-01-01T",
    };
    for (size_t i = 0; i < COUNT(words); i++)
        assert_fails(parse(test_format("a = %s", words[i])), ERR_INVALID, "text needs quotes");
}

static const char *repeated(const char *part, size_t count)
{
    struct buf buf = buf_start(test_arena, MIB);
    while (count--)
        buf_adds(&buf, part);
    return test_cstr(buf_text(&buf));
}

TEST(depth_is_bounded_however_it_is_made)
{
    assert_ok(parse(test_format("a = %s%s", repeated("[", TOML_DEPTH_MAX), repeated("]", TOML_DEPTH_MAX))));
    static const char *const cases[][2] = { { "a = ", "[" }, { "", "a = {" }, { "", "a." }, { "[", "a." } };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(parse(test_format("%s%s", cases[i][0], repeated(cases[i][1], 10000))), ERR_INVALID,
                     "nested more than 64 deep");
}

TEST(members_are_found_with_their_lines)
{
    struct buf text = buf_start(test_arena, MIB);
    for (int line = 1; line <= 100; line++)
        buf_addf(&text, "t.k%d = 'v'\n", line);
    const struct toml *root = parse(text.ptr);
    for (int line = 1; line <= 100; line++)
        assert_int_equal(toml_get(root, test_format("t.k%d", line))->line, line);
    assert_str(toml_string(toml_get(root, "t.k1")), "v");
    assert_str(toml_string(toml_get(root, "t")), "");
    assert_null(toml_first(toml_get(root, "t.k1.x.y")));
    assert_fails(parse(test_format("%st.k2 = 1", text.ptr)), ERR_INVALID, ":101: \"k2\" is already defined");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(documents_become_trees),
        UNIT_TEST(a_fault_is_told_with_its_line),
        UNIT_TEST(a_bare_word_is_no_value),
        UNIT_TEST(depth_is_bounded_however_it_is_made),
        UNIT_TEST(members_are_found_with_their_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
