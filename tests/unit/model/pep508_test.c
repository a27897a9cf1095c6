#include "model/pep508.h"

#include "support/rows.h"

static struct need need_of(const char *text)
{
    struct need need = { 0 };
    assert_ok(pep508_need(test_arena, str_from(text), &need, &test_err));
    return need;
}

TEST(a_need_is_normalised)
{
    struct need need = need_of(" Flask_SQLAlchemy [ A_b , c ] ( >=1, <2 ) ; os_name == 'nt' ");
    assert_int_equal(need.kind, NEED_CONDITIONAL);
    assert_int_equal(need.source, FROM_REGISTRY);
    assert_str(need.name, "flask-sqlalchemy");
    assert_str(need.range, ">=1, <2");
    assert_int_equal(need.extras.count, 2);
    assert_str(need.extras.items[0], "a-b");
    assert_non_null(need.marker);
    assert_int_equal(need_of("a[]()").kind, NEED_REQUIRED);
}

TEST(a_url_takes_the_place_of_the_range)
{
    struct need need = need_of("a@git+https://git.example/a@v1;x");
    assert_int_equal(need.source, FROM_URL);
    assert_str(need.range, "git+https://git.example/a@v1;x");
    assert_null(need.marker);
}

TEST(one_version_is_exact)
{
    assert_true(need_of("a==1").exact && need_of("a (== 1.0+x,)").exact && need_of("a===odd").exact);
    assert_false(need_of("a").exact || need_of("a==1.*").exact || need_of("a==1,>0").exact ||
                 need_of("a~=1.0").exact || need_of("a!=1").exact);
}

TEST(a_broken_requirement_gets_its_cause)
{
    static const char *const cases[][2] = {
        { "-a", "name" },        { "a-", "name" },        { "a[b,]", "extras" }, { "a[b", "extras" },
        { "a 1.0", "operator" }, { "a>=1,,<2", "empty" }, { "a===", "empty" },   { "a(>1", "parenthesis" },
        { "a>1)", "can end" },   { "a>1\n", "can end" },  { "a @", "no URL" },   { "a @ b c", "can end" },
        { "a;", "marker" },
    };
    struct need need;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(pep508_need(test_arena, str_from(cases[i][0]), &need, &test_err), ERR_INVALID,
                     cases[i][1]);
    struct buf text = buf_start(test_arena, MIB);
    buf_addf(&text, "a%*s", (int)PEP508_TEXT_MAX, "");
    assert_fails(pep508_need(test_arena, buf_text(&text), &need, &test_err), ERR_TOO_BIG, "longer");
}

static bool has_extra(const struct pep508 *parts, struct str extra)
{
    for (size_t i = 0; i < parts->extras.count; i++)
        if (str_eq(parts->extras.items[i], extra))
            return true;
    return false;
}

static bool has_clause(const struct pep508 *parts, struct str text)
{
    struct pep440_specifier clause = { 0 };
    assert_ok(pep440_specifier_parse(text, &clause, &test_err));
    for (size_t i = 0; i < parts->specifiers.count; i++)
        if (parts->specifiers.items[i].op == clause.op &&
            str_eq(parts->specifiers.items[i].operand, clause.operand))
            return true;
    return false;
}

static void assert_has_all(const struct pep508 *parts, bool (*has)(const struct pep508 *, struct str),
                           size_t count, const json_t *expected)
{
    assert_int_equal(count, json_array_size(expected));
    for (size_t i = 0; i < count; i++)
        assert_true(has(parts, str_from(json_string_value(json_array_get(expected, i)))));
}

TEST(requirement_vectors)
{
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("pep508/requirements.json")); rows_next(&rows, &row);) {
        struct pep508 parts;
        bool valid = pep508_parse(test_arena, vector_str(row, "requirement"), &parts, &test_err);
        assert_row(row, valid == vector_bool(row, "valid"));
        if (!valid)
            continue;
        struct buf marker = BUF_ON_STACK(KIB);
        if (parts.marker)
            buf_add_marker(&marker, parts.marker);
        assert_str(buf_text(&marker), test_cstr(vector_str(row, "marker")));
        assert_str(parts.name, test_cstr(vector_str(row, "name")));
        assert_str(parts.url, test_cstr(vector_str(row, "url")));
        assert_has_all(&parts, has_extra, parts.extras.count, json_object_get(row, "extras"));
        assert_has_all(&parts, has_clause, parts.specifiers.count, json_object_get(row, "specifiers"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_need_is_normalised), UNIT_TEST(a_url_takes_the_place_of_the_range),
        UNIT_TEST(one_version_is_exact), UNIT_TEST(a_broken_requirement_gets_its_cause),
        UNIT_TEST(requirement_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
