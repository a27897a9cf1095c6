/* Rankings with a package on each line, alone or in a table. */
#include "policy/ranking_rows.h"

#define FIELDS_MAX 32 /* further ones are not read */
#define ABSENT FIELDS_MAX
#define CAPTION_ROWS_MAX 3

struct fields {
    struct str items[FIELDS_MAX + 1]; /* empty from `count` on */
    size_t count;
};

struct layout {
    char separator; /* a space stands for any run of blanks */
    size_t name, downloads, rank;
};

static struct str uncommented(struct str line)
{
    return str_trim(str_before(line, '#'));
}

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
static bool read_titles(const struct fields *fields, char separator, bool is_table, struct layout *layout)
{
    struct layout titled = { separator, ABSENT, ABSENT, ABSENT };
    for (size_t i = fields->count; i-- > 0;) {
        enum ranking_column column = ranking_column_named(fields->items[i]);
        if (is_number(fields->items[i]))
            return false;
        titled.name = column == COLUMN_NAME ? i : titled.name;
        titled.downloads = column == COLUMN_DOWNLOADS ? i : titled.downloads;
        titled.rank = column == COLUMN_RANK ? i : titled.rank;
    }
    bool has_numbers = titled.downloads != ABSENT || titled.rank != ABSENT;
    if (titled.name == ABSENT || (separator == ' ' && !has_numbers && !(is_table && fields->count == 1)))
        return false;
    *layout = titled;
    return true;
}

/* Other columns may hold a "#", so a comment is only cut from those that are read. */
static struct str cell(const struct fields *fields, size_t column)
{
    return uncommented(fields->items[column]);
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
    if (!ranking->rows.count && str_is_nocase(fields->items[name], "download_count"))
        return err_set(err, ERR_INVALID, "the table has no column of names");
    return ranking_add(ranking, fields->items[name], STR_NONE, STR_NONE, err);
}

/* Takes off the text the next line that is not blank, a comment, or a row of empty cells. */
static bool next_row(struct str *text, struct str *line)
{
    while (str_next(text, '\n', line))
        for (size_t i = 0; i < line->len && line->ptr[i] != '#'; i++)
            if (!ascii_is_space(line->ptr[i]) && !ascii_is_one_of(line->ptr[i], ",;"))
                return true;
    return false;
}

/* Finds the titles, which may stand below a caption, and takes all up to them off the text. */
static bool find_titles(struct str *text, bool is_table, struct layout *layout)
{
    struct fields fields = { 0 };
    struct str rest = *text, line;
    for (size_t row = 0; row <= CAPTION_ROWS_MAX && next_row(&rest, &line); row++) {
        char separator = separator_of(uncommented(line));
        split(uncommented(line), separator, &fields);
        if (read_titles(&fields, separator, is_table && row == 0, layout)) {
            *text = rest;
            return true;
        }
    }
    return false;
}

bool ranking_read_lines(struct ranking *ranking, struct str text, bool is_table, struct err *err)
{
    struct layout layout = { 0 };
    struct fields fields = { 0 };
    bool is_titled = find_titles(&text, is_table, &layout);
    for (struct str line; next_row(&text, &line);) {
        ranking->at = line.ptr;
        if (!layout.separator)
            layout.separator = separator_of(uncommented(line));
        split(is_titled && layout.separator != ' ' ? line : uncommented(line), layout.separator, &fields);
        if (is_titled ? !add_titled(ranking, &fields, &layout, err) : !add_untitled(ranking, &fields, err))
            return false;
    }
    return true;
}
