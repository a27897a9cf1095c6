#include "upstream/s3_key.h"

#include "base/conf.h"

#include <stdlib.h>

#define PART_MAX (16 * KIB)

/* The names of variables and, in lower case, of the lines in a file. */
static const struct part {
    const char *name;
    size_t offset;
    bool is_optional;
} parts[] = {
    { "AWS_ACCESS_KEY_ID", offsetof(struct s3_key, id), false },
    { "AWS_SECRET_ACCESS_KEY", offsetof(struct s3_key, secret), false },
    { "AWS_SESSION_TOKEN", offsetof(struct s3_key, token), true },
};

static struct str *value_of(struct s3_key *key, const struct part *part)
{
    return (struct str *)(void *)((char *)key + part->offset);
}

static bool finish(struct arena *arena, struct s3_key key, struct s3_key *out, struct err *err)
{
    for (const struct part *part = parts; part < parts + COUNT(parts); part++) {
        struct str value = str_trim(*value_of(&key, part));
        if (!value.len && !part->is_optional)
            return err_set(err, ERR_INVALID, "%s is not set", part->name);
        if (value.len > PART_MAX || str_has_control(value))
            return err_set(err, ERR_INVALID, "%s is over %zu bytes or has a control character", part->name,
                           PART_MAX);
        if (!arena_copy(arena, value, value_of(&key, part), err))
            return false;
    }
    *out = key;
    return true;
}

bool s3_key_from_environment(struct arena *arena, struct s3_key *out, struct err *err)
{
    struct s3_key key = { 0 };
    for (const struct part *part = parts; part < parts + COUNT(parts); part++)
        *value_of(&key, part) = str_from(getenv(part->name));
    return finish(arena, key, out, err);
}

/* Without its quotes, or a comment after it. */
static struct str bare(struct str value)
{
    if (value.len && ascii_is_one_of(value.ptr[0], "\"'"))
        return str_before(str_skip(value, 1), value.ptr[0]);
    for (size_t i = 1; i < value.len; i++)
        if (ascii_is_space(value.ptr[i - 1]) && ascii_is_one_of(value.ptr[i], "#;"))
            return str_head(value, i);
    return value;
}

static void read_line(struct str line, struct s3_key *key)
{
    struct str name, value;
    if (!str_cut(line, '=', &name, &value))
        return;
    for (const struct part *part = parts; part < parts + COUNT(parts); part++)
        if (str_is_nocase(str_trim(name), part->name))
            *value_of(key, part) = bare(str_trim(value));
}

/* ~/.aws/config has the word "profile" before a name. */
static bool is_heading_of(struct str heading, const char *profile)
{
    heading = str_trim(str_before(heading, ']'));
    str_eat(&heading, "profile ");
    return str_is(str_trim(heading), profile);
}

bool s3_key_from_file(struct arena *arena, const char *path, const char *profile, struct s3_key *out,
                      struct err *err)
{
    struct s3_key key = { 0 };
    struct str text;
    if (!conf_file_text(arena, path, &text, err))
        return false;
    bool is_inside = true; /* lines above every heading are for all profiles */
    for (struct str line; str_next(&text, '\n', &line);) {
        line = str_trim(line);
        if (str_eat(&line, "["))
            is_inside = is_heading_of(line, profile);
        else if (is_inside)
            read_line(line, &key);
    }
    return finish(arena, key, out, err) || err_wrap(err, "%s: [%s]", path, profile);
}
