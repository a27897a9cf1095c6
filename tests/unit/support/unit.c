#include "support/unit.h"

#include "base/fs.h"

#include <stdio.h>
#include <stdlib.h>

#define VECTORS_DIR SOURCE_DIR "/../shared/vectors"
#define TEST_MEMORY (512 * MIB)
#define TEXT_MAX (64 * KIB)

struct arena *test_arena;
struct err test_err;

static char *scratch_dir;
static json_t *loaded_vectors;

int unit_setup(void **state)
{
    (void)state;
    test_err = (struct err){ 0 };
    test_arena = arena_new(TEST_MEMORY, &test_err);
    loaded_vectors = json_array();
    scratch_dir = NULL;
    return test_arena && loaded_vectors ? 0 : -1;
}

int unit_teardown(void **state)
{
    (void)state;
    bool removed = !scratch_dir || fs_remove_tree(scratch_dir, &test_err);
    json_decref(loaded_vectors);
    arena_free(test_arena);
    return removed ? 0 : -1;
}

void assert_contains(struct str text, const char *part)
{
    if (!str_contains(text, part))
        fail_msg("\"%s\" is not in \"%s\"", part, test_cstr(text));
}

const char *test_cstr(struct str text)
{
    const char *copy = arena_cstr(test_arena, text, &test_err);
    assert_ok(copy);
    return copy;
}

const char *test_format(const char *format, ...)
{
    char text[TEXT_MAX];
    va_list args;
    va_start(args, format);
    int len = vsnprintf(text, sizeof text, format, args);
    va_end(args);
    assert_in_range(len, 0, sizeof text - 1);
    return test_cstr(str_from(text));
}

static const char *joined(const char *dir, const char *name)
{
    const char *path = path_join(test_arena, dir, name, &test_err);
    assert_ok(path);
    return path;
}

const char *test_path(const char *name)
{
    if (!scratch_dir) {
        const char *parent = getenv("TMPDIR");
        scratch_dir = mkdtemp((char *)joined(parent ? parent : "/tmp", "sandgate-unit-XXXXXX"));
        assert_non_null(scratch_dir);
    }
    return joined(scratch_dir, name);
}

struct str vectors_text(const char *name)
{
    if (!fs_exists(VECTORS_DIR)) {
        print_message("no vectors in ../shared/vectors\n");
        skip();
    }
    struct str text = { 0 };
    assert_ok(fs_read(test_arena, joined(VECTORS_DIR, name), TEST_MEMORY, &text, &test_err));
    return text;
}

json_t *vectors_json(const char *name)
{
    struct str text = vectors_text(name);
    json_t *document = json_loadb(text.ptr, text.len, JSON_ALLOW_NUL, NULL);
    assert_int_equal(json_array_append_new(loaded_vectors, document), 0);
    return document;
}

struct str vector_str(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return (struct str){ json_string_value(value), json_string_length(value) };
}
