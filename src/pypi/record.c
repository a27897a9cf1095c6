#include "pypi/record.h"

#include "base/encoding.h"
#include "base/hash.h"
#include "pypi/layout.h"

#define ROW_PATH_MAX (64 * KIB) /* no ZIP has a longer name */
#define HASH_TEXT_MAX 44

struct row {
    struct str whole;
    struct str path; /* still quoted */
    struct str end;  /* of the line */
};

static bool in_field(char c)
{
    return !ascii_is_one_of(c, ",\r\n");
}

static bool is_not_quote(char c)
{
    return c != '"';
}

/* A doubled quote reads as two quoted parts in a row. */
static struct str eat_field(struct str *rest)
{
    struct str start = *rest;
    while (str_eat(rest, "\"")) {
        str_eat_while(rest, is_not_quote);
        str_eat(rest, "\"");
    }
    str_eat_while(rest, in_field);
    return str_head(start, start.len - rest->len);
}

static bool next_row(struct str *rest, struct row *row)
{
    struct str start = *rest;
    row->path = eat_field(rest);
    while (str_eat(rest, ","))
        eat_field(rest);
    row->end = *rest;
    str_eat(rest, "\r");
    str_eat(rest, "\n");
    row->end.len -= rest->len;
    row->whole = str_head(start, start.len - rest->len);
    return start.len > 0;
}

static void add_unquoted(struct buf *path, struct str field)
{
    while (str_eat(&field, "\"")) {
        buf_add(path, str_eat_while(&field, is_not_quote));
        str_eat(&field, "\"");
        buf_adds(path, str_starts(field, "\"") ? "\"" : "");
    }
    buf_add(path, field);
}

/* Wheels from Windows may list their members with backslashes. */
static bool find_revision(const struct map *revisions, struct str field, const struct revision **out,
                          struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(16 * ROW_PATH_MAX, err);
    if (!scratch)
        return false;
    struct buf unquoted = buf_start(scratch, ROW_PATH_MAX);
    struct str path, tidy;
    add_unquoted(&unquoted, str_head(field, ROW_PATH_MAX));
    if (!buf_finish(&unquoted, &path, err) || !layout_join(scratch, STR_NONE, path, &tidy, err))
        return false;
    *out = map_get(revisions, path);
    *out = *out ? *out : map_get(revisions, tidy);
    return true;
}

static void add_row(struct buf *record, const struct row *row, struct str content)
{
    struct sha256 hash = sha256_of(content);
    struct buf standard = BUF_ON_STACK(HASH_TEXT_MAX);
    buf_add_base64(&standard, hash.bytes, sizeof hash.bytes);
    struct str text = str_before(buf_text(&standard), '=');
    buf_add(record, row->path);
    buf_adds(record, ",sha256=");
    for (size_t i = 0; i < text.len; i++)
        buf_addc(record, (char)(text.ptr[i] == '+' ? '-' : text.ptr[i] == '/' ? '_' : text.ptr[i]));
    buf_addf(record, ",%zu", content.len);
    buf_add(record, row->end);
}

bool record_mend(struct arena *arena, struct str text, const struct map *revisions, struct str *out,
                 struct err *err)
{
    struct buf record = buf_start(arena, 2 * RECORD_MAX);
    for (struct row row; next_row(&text, &row);) {
        const struct revision *revision;
        if (!find_revision(revisions, row.path, &revision, err))
            return false;
        if (!revision || revision->action == REVISION_KEEP)
            buf_add(&record, row.whole);
        else if (revision->action == REVISION_REPLACE)
            add_row(&record, &row, revision->content);
    }
    return buf_finish(&record, out, err);
}
