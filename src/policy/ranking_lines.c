/* Rankings with a package on each line, alone or in a table. */
#include "policy/ranking_rows.h"

#define FIELDS_MAX 32 /* further ones are not read */
#define ABSENT FIELDS_MAX

struct fields {
    struct str items[FIELDS_MAX + 1]; /* empty from `count` on */
    size_t count;
};

struct layout {
    char separator; /* a space stands for any run of blanks; NUL before the first row */
    size_t name, downloads, rank;
};

static char separator_of(struct str line)
{
    for (const char *separator = "\t;,"; *separator; separator++)
        if (memchr(line.ptr, *separator, line.len))
            return *separator;
    return ' ';
}

static struct str next_field(struct str *rest, char separator)
{
    bool is_quoted = false;
    size_t len = 0;
    for (; len < rest->len; len++) {
        char c = rest->ptr[len];
        if (c == '"' && (is_quoted || len == 0 || ascii_is_one_of(rest->ptr[len - 1], "\" ")))
            is_quoted = !is_quoted;
        else if (!is_quoted && (separator == ' ' ? ascii_is_space(c) : c == separator))
            break;
    }
    struct str field = str_trim(str_head(*rest, len));
    *rest = str_skip(*rest, len + 1);
    if (separator == ' ')
        str_eat_while(rest, ascii_is_space);
    if (field.len > 1 && str_starts(field, "\"") && str_eat_suffix(&field, "\""))
        field = str_skip(field, 1);
    return field;
}

static void split(struct str line, char separator, struct fields *out)
{
    size_t count = 0;
    while (line.len && count < FIELDS_MAX)
        out->items[count++] = next_field(&line, separator);
    for (size_t i = count; i < out->count; i++)
        out->items[i] = STR_NONE;
    out->count = count;
}

static bool is_number(struct str field)
{
    str_eat_suffix(&field, ".");
    return str_is_digits(field);
}

/* Alone on its line, "name" or "package" is a package, unless the file is known to be a table. */
static bool read_titles(const struct fields *fields, bool is_table, struct layout *layout)
{
    struct layout titled = { layout->separator, ABSENT, ABSENT, ABSENT };
    for (size_t i = fields->count; i-- > 0;) {
        enum ranking_column column = ranking_column_named(fields->items[i]);
        if (is_number(fields->items[i]))
            return false;
        titled.name = column == COLUMN_NAME ? i : titled.name;
        titled.downloads = column == COLUMN_DOWNLOADS ? i : titled.downloads;
        titled.rank = column == COLUMN_RANK ? i : titled.rank;
    }
    if (titled.name == ABSENT || (fields->count == 1 && !is_table))
        return false;
    *layout = titled;
    return true;
}

/* Other columns may hold a "#", so a comment is only cut from those that are read. */
static struct str cell(const struct fields *fields, size_t column)
{
    return str_trim(str_before(fields->items[column], '#'));
}

static bool add_titled(struct ranking *ranking, const struct fields *fields, const struct layout *layout,
                       struct err *err)
{
    return ranking_add(ranking, cell(fields, layout->name), cell(fields, layout->downloads),
                       cell(fields, layout->rank), err);
}

/* Without titles, a number may be a count or a rank, so the order of the lines stands. */
static bool add_untitled(struct ranking *ranking, const struct fields *fields, struct err *err)
{
    size_t name = 0;
    while (name + 1 < fields->count && is_number(fields->items[name]))
        name++;
    for (size_t i = name + 1; i < fields->count; i++)
        if (fields->items[i].len && !is_number(fields->items[i]))
            return err_set(err, ERR_INVALID,
                           "expected one name on the line, or a first line that titles a \"name\" column");
    return ranking_add(ranking, fields->items[name], STR_NONE, STR_NONE, err);
}

bool ranking_read_lines(struct ranking *ranking, struct str text, bool is_table, struct err *err)
{
    struct layout layout = { .name = ABSENT };
    struct fields fields = { 0 };
    for (struct str line; str_next(&text, '\n', &line);) {
        ranking->at = line.ptr;
        bool is_titled = layout.name != ABSENT, is_first = !layout.separator;
        struct str content = str_trim(str_before(line, '#'));
        if (!content.len)
            continue;
        if (is_first)
            layout.separator = separator_of(content);
        split(is_titled && layout.separator != ' ' ? line : content, layout.separator, &fields);
        if (is_first && read_titles(&fields, is_table, &layout))
            continue;
        if (!(is_titled ? add_titled(ranking, &fields, &layout, err) : add_untitled(ranking, &fields, err)))
            return false;
    }
    return true;
}
