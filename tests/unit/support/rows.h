/* For vector files that hold an array with one object for each case. */
#pragma once

#include "support/unit.h"

/* `for (struct rows rows = rows_of(array); rows_next(&rows, &row);)`. No rows at all fails the test. */
struct rows {
    const json_t *array;
    size_t next;
};

static inline struct rows rows_of(const json_t *array)
{
    assert_true(json_array_size(array) > 0);
    return (struct rows){ array, 0 };
}

static inline bool rows_next(struct rows *rows, const json_t **row)
{
    *row = json_array_get(rows->array, rows->next++);
    return *row != NULL;
}

/* A member that is missing, or of another type, fails the test. */
static inline bool vector_bool(const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);
    assert_true(json_is_boolean(value));
    return json_is_true(value);
}

static inline int64_t vector_int(const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);
    assert_true(json_is_integer(value));
    return json_integer_value(value);
}

/* Shows the case that fails. */
#define assert_row(row, condition)                                   \
    do {                                                             \
        if (!(condition))                                            \
            fail_msg("%s for %s", #condition, json_dumps((row), 0)); \
    } while (0)
