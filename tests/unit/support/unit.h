/* What every unit test includes. */
#pragma once

#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <jansson.h>

/* Fresh for each test that UNIT_TEST lists. */
extern struct arena *test_arena;
extern struct err test_err;

int unit_setup(void **state);
int unit_teardown(void **state);

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define UNIT_TEST(name) cmocka_unit_test_setup_teardown(name, unit_setup, unit_teardown)

/* For calls that were given &test_err. */
#define assert_ok(call)                               \
    do {                                              \
        if (!(call))                                  \
            fail_msg("%s: %s", #call, test_err.text); \
    } while (0)

#define assert_fails(call, expected_kind, expected_part)         \
    do {                                                         \
        assert_false(call);                                      \
        assert_contains(str_from(test_err.text), expected_part); \
        assert_int_equal(test_err.kind, expected_kind);          \
    } while (0)

#define assert_str(actual, expected) assert_string_equal(test_cstr(actual), expected)
void assert_contains(struct str text, const char *part);

/* Both are kept until the test ends. */
const char *test_cstr(struct str);
const char *test_format(const char *format, ...) PRINTF(1, 2);
/* A path in a folder that goes when the test ends. */
const char *test_path(const char *name);

/* A file of ../shared/vectors, such as "semver/equality.json", kept until the test ends. The test is
 * skipped when that folder is absent. */
struct str vectors_text(const char *name);
json_t *vectors_json(const char *name);
/* An object's string member, which may hold NULs; empty for null. */
struct str vector_str(const json_t *object, const char *key);
