#include "support/unit.h"

#include "base/map.h"

#include <stdlib.h>

#define KEYS 700
#define STEPS 60000

static struct str keys[KEYS];
static int values[2 * KEYS];

/* Numbers of several widths, and runs of NULs that differ in length alone. */
static void make_keys(void)
{
    static const char nuls[20];
    for (size_t i = 0; i < KEYS; i++) {
        if (i < sizeof nuls)
            keys[i] = (struct str){ nuls, i };
        else
            assert_ok(arena_printf(test_arena, &keys[i], &test_err, "%*zu", (int)(i % 23), i));
    }
}

static void assert_same(const struct map *map, int *const model[KEYS])
{
    size_t count = 0;
    for (size_t i = 0; i < KEYS; i++) {
        assert_ptr_equal(map_get(map, keys[i]), model[i]);
        count += model[i] != NULL;
    }
    assert_int_equal(map->count, count);
    bool seen[KEYS] = { false };
    int *value;
    for (size_t at = 0; (value = map_next(map, &at)); count--) {
        size_t key = (size_t)(value - values) % KEYS;
        assert_true(model[key] == value && !seen[key]);
        seen[key] = true;
    }
    assert_int_equal(count, 0);
}

static void compare_with_an_array(struct map *map)
{
    int *model[KEYS] = { 0 };
    unsigned short random_state[3] = { 1, 2, 3 };
    make_keys();
    for (size_t step = 0; step < STEPS; step++) {
        if (step % 500 == 0)
            assert_same(map, model);
        /* The keys in play grow in number, so that every size of table sees removals. */
        size_t key = (size_t)nrand48(random_state) % (1 + step * KEYS / STEPS);
        if (nrand48(random_state) % 3 == 0) {
            assert_ptr_equal(map_remove(map, keys[key]), TAKE(model[key]));
        } else {
            model[key] = &values[key + step % 2 * KEYS];
            assert_ok(map_put(map, keys[key], model[key], &test_err));
        }
    }
    assert_same(map, model);
    map_clear(map);
    assert_same(map, (int *[KEYS]){ 0 });
}

TEST(a_map_on_the_heap_agrees_with_an_array)
{
    compare_with_an_array(&(struct map){ 0 });
}

TEST(a_map_in_an_arena_agrees_with_an_array)
{
    compare_with_an_array(&(struct map){ .arena = test_arena });
}

TEST(a_map_that_cannot_grow_keeps_its_entries)
{
    AUTO(arena_free) struct arena *arena = arena_new(4 * KIB, &test_err);
    struct map map = { .arena = arena };
    int *model[KEYS] = { 0 };
    make_keys();
    for (size_t i = 0; i < KEYS && map_put(&map, keys[i], &values[i], &test_err); i++)
        model[i] = &values[i];
    assert_int_equal(test_err.kind, ERR_TOO_BIG);
    assert_same(&map, model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_map_on_the_heap_agrees_with_an_array),
        UNIT_TEST(a_map_in_an_arena_agrees_with_an_array),
        UNIT_TEST(a_map_that_cannot_grow_keeps_its_entries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
