#include "base/toml.h"

#include "base/map.h"
#include "base/text.h"
#include "base/toml_scalar.h"

#define UNINDEXED_MAX 8 /* members; most tables are this small, and a hash table would double their size */
#define SHOWN_MAX 80    /* bytes of a key in an error */

/* What made a table or an array decides what may add to it later. */
enum origin {
    BY_VALUE,      /* after "=": nothing may */
    BY_HEADER,     /* [a] or [[a]] */
    BY_MENTION,    /* the a of [a.b], which may yet be defined */
    BY_DOTTED_KEY, /* the a of a.b = 1 */
};

struct node {
    struct toml value;
    struct node *last;
    struct map *index;
    uint32_t count;
    uint8_t depth, origin;
};

struct parser {
    struct arena *arena;
    struct str rest;
    const char *counted; /* `line` is the line of this byte */
    int line;
    struct err *err;
};

static int current_line(struct parser *parser)
{
    for (; parser->counted < parser->rest.ptr; parser->counted++)
        parser->line += *parser->counted == '\n';
    return parser->line;
}

static bool expected(struct parser *parser, const char *what)
{
    return err_set(parser->err, ERR_INVALID, "expected %s%s", what,
                   parser->rest.len ? "" : ", but the file ends");
}

static struct node *already_defined(struct parser *parser, const struct node *node)
{
    struct str key = utf8_head(node->value.key, SHOWN_MAX);
    err_set(parser->err, ERR_INVALID, "\"" STR_FMT "\" is already defined on line %d", STR_ARG(key),
            node->value.line);
    return NULL;
}

static bool eat(struct parser *parser, const char *token)
{
    toml_eat_blanks(&parser->rest);
    return str_eat(&parser->rest, token);
}

/* With any comment before it. */
static bool eat_line_end(struct parser *parser)
{
    if (eat(parser, "#"))
        parser->rest = str_skip(parser->rest, str_before(parser->rest, '\n').len);
    return str_eat(&parser->rest, "\n");
}

static void skip_empty_lines(struct parser *parser)
{
    while (eat_line_end(parser))
        continue;
}

static struct node *find(const struct node *table, struct str key)
{
    if (table->index)
        return map_get(table->index, key);
    const struct toml *member = table->value.first;
    while (member && !str_eq(member->key, key))
        member = member->next;
    return (struct node *)member;
}

static bool index_last_member(struct parser *parser, struct node *table)
{
    const struct toml *member = &table->last->value;
    if (!table->index) {
        table->index = ARENA_NEW(parser->arena, struct map, 1, parser->err);
        if (!table->index)
            return false;
        table->index->arena = parser->arena;
        member = table->value.first;
    }
    for (; member; member = member->next)
        if (!map_put(table->index, member->key, (void *)member, parser->err))
            return false;
    return true;
}

/* The new node is an empty table until something else is read into it. */
static struct node *append(struct parser *parser, struct node *parent, struct str key, enum origin origin)
{
    if (parent->depth == TOML_DEPTH_MAX) {
        err_set(parser->err, ERR_INVALID, "values are nested more than %d deep", TOML_DEPTH_MAX);
        return NULL;
    }
    struct node *node = ARENA_NEW(parser->arena, struct node, 1, parser->err);
    if (!node)
        return NULL;
    node->value = (struct toml){ .type = TOML_TABLE, .line = current_line(parser), .key = key };
    node->depth = (uint8_t)(parent->depth + 1);
    node->origin = (uint8_t)origin;
    *(parent->last ? &parent->last->value.next : &parent->value.first) = &node->value;
    parent->last = node;
    bool indexed = parent->value.type == TOML_TABLE && ++parent->count > UNINDEXED_MAX;
    return !indexed || index_last_member(parser, parent) ? node : NULL;
}

/* The table that a header or a dotted key defines. Only dotted keys may come back to theirs. */
static struct node *define_table(struct parser *parser, struct node *parent, struct str key,
                                 enum origin origin)
{
    struct node *table = find(parent, key);
    if (!table)
        return append(parser, parent, key, origin);
    if (table->origin != BY_MENTION && !(table->origin == BY_DOTTED_KEY && origin == BY_DOTTED_KEY))
        return already_defined(parser, table);
    table->origin = (uint8_t)origin;
    return table;
}

/* The table that a header passes through. */
static struct node *mention_table(struct parser *parser, struct node *parent, struct str key)
{
    struct node *node = find(parent, key);
    if (!node)
        return append(parser, parent, key, BY_MENTION);
    if (node->origin == BY_VALUE)
        return already_defined(parser, node);
    return node->value.type == TOML_ARRAY ? node->last : node;
}

static struct node *extend_table_array(struct parser *parser, struct node *parent, struct str key)
{
    struct node *array = find(parent, key);
    if (array && (array->value.type != TOML_ARRAY || array->origin != BY_HEADER))
        return already_defined(parser, array);
    if (!array && !(array = append(parser, parent, key, BY_HEADER)))
        return NULL;
    array->value.type = TOML_ARRAY;
    return append(parser, array, STR_NONE, BY_HEADER);
}

static bool is_key_character(char c)
{
    return ascii_is_alnum(c) || c == '-' || c == '_';
}

static bool at_string(const struct parser *parser)
{
    return str_starts(parser->rest, "\"") || str_starts(parser->rest, "'");
}

/* One part of a dotted key. */
static bool read_key(struct parser *parser, struct str *key)
{
    toml_eat_blanks(&parser->rest);
    if (at_string(parser) && !str_starts(parser->rest, "\"\"\"") && !str_starts(parser->rest, "'''"))
        return toml_eat_string(parser->arena, &parser->rest, key, parser->err);
    *key = str_eat_while(&parser->rest, is_key_character);
    return key->len || expected(parser, "a key");
}

static bool read_value(struct parser *parser, struct node *node);

static bool read_pair(struct parser *parser, struct node *table)
{
    struct str key;
    if (!read_key(parser, &key))
        return false;
    while (eat(parser, "."))
        if (!(table = define_table(parser, table, key, BY_DOTTED_KEY)) || !read_key(parser, &key))
            return false;
    if (!eat(parser, "="))
        return expected(parser, "= after a key");
    struct node *earlier = find(table, key);
    struct node *node = earlier ? already_defined(parser, earlier) : append(parser, table, key, BY_VALUE);
    return node && read_value(parser, node);
}

static bool read_item(struct parser *parser, struct node *array)
{
    struct node *node = append(parser, array, STR_NONE, BY_VALUE);
    return node && read_value(parser, node);
}

/* What stands between brackets or braces. */
static bool read_enclosed(struct parser *parser, struct node *node, enum toml_type type)
{
    bool is_array = type == TOML_ARRAY;
    node->value.type = type;
    for (bool separated = true;; separated = eat(parser, ",")) {
        skip_empty_lines(parser);
        if (eat(parser, is_array ? "]" : "}"))
            return true;
        if (!separated)
            return expected(parser, is_array ? "a comma or ]" : "a comma or }");
        if (!(is_array ? read_item(parser, node) : read_pair(parser, node)))
            return false;
        skip_empty_lines(parser);
    }
}

static bool read_word(struct parser *parser, struct toml *value)
{
    value->text = toml_eat_word(&parser->rest);
    if (str_is(value->text, "true") || str_is(value->text, "false"))
        value->type = TOML_BOOLEAN;
    else if (toml_is_number(value->text))
        value->type = TOML_NUMBER;
    else if (toml_is_time(value->text))
        value->type = TOML_TIME;
    else
        return expected(parser, value->text.len ? "a value; text needs quotes" : "a value");
    return true;
}

static bool read_value(struct parser *parser, struct node *node)
{
    if (eat(parser, "["))
        return read_enclosed(parser, node, TOML_ARRAY);
    if (eat(parser, "{"))
        return read_enclosed(parser, node, TOML_TABLE);
    if (!at_string(parser))
        return read_word(parser, &node->value);
    node->value.type = TOML_STRING;
    return toml_eat_string(parser->arena, &parser->rest, &node->value.text, parser->err);
}

/* What follows a header's first bracket. Gives the table that the next lines fill. */
static struct node *read_header(struct parser *parser, struct node *table)
{
    bool is_array = str_eat(&parser->rest, "[");
    struct str key;
    if (!read_key(parser, &key))
        return NULL;
    while (eat(parser, "."))
        if (!(table = mention_table(parser, table, key)) || !read_key(parser, &key))
            return NULL;
    if (!eat(parser, is_array ? "]]" : "]")) {
        expected(parser, is_array ? "]] after a table's name" : "] after a table's name");
        return NULL;
    }
    return is_array ? extend_table_array(parser, table, key) : define_table(parser, table, key, BY_HEADER);
}

static bool read_lines(struct parser *parser, struct node *root)
{
    struct node *table = root;
    for (skip_empty_lines(parser); parser->rest.len; skip_empty_lines(parser)) {
        if (eat(parser, "[") ? !(table = read_header(parser, root)) : !read_pair(parser, table))
            return false;
        if (!eat_line_end(parser) && parser->rest.len)
            return expected(parser, "the end of the line");
    }
    return true;
}

/* These are wrong wherever they stand, so nothing else need look for them. */
static bool check_characters(struct parser *parser)
{
    for (struct str rest = parser->rest; rest.len;) {
        struct str here = rest;
        uint32_t c;
        bool valid = utf8_next(&rest, &c);
        if (valid && (!ascii_is_control(here.ptr[0]) || c == '\t' || c == '\n'))
            continue;
        parser->rest = here;
        return err_set(parser->err, ERR_INVALID, "the byte 0x%02x is %s", c,
                       valid ? "a control character" : "not UTF-8");
    }
    return true;
}

static bool unify_line_ends(struct arena *arena, struct str *text, struct err *err)
{
    if (!str_contains(*text, "\r"))
        return true;
    struct buf unified = buf_start(arena, text->len);
    for (struct str rest = *text; rest.len; rest = str_skip(rest, 1))
        if (!str_starts(rest, "\r\n"))
            buf_addc(&unified, rest.ptr[0]);
    return buf_finish(&unified, text, err);
}

const struct toml *toml_parse(struct arena *arena, const char *source, struct str text, struct err *err)
{
    str_eat(&text, "\xef\xbb\xbf");
    struct node *root = ARENA_NEW(arena, struct node, 1, err);
    if (!root || !unify_line_ends(arena, &text, err)) {
        err_wrap(err, "%s", source);
        return NULL;
    }
    root->value = (struct toml){ .type = TOML_TABLE, .line = 1 };
    struct parser parser = { .arena = arena, .rest = text, .counted = text.ptr, .line = 1, .err = err };
    if (check_characters(&parser) && read_lines(&parser, root))
        return &root->value;
    err_wrap(err, "%s:%d", source, current_line(&parser));
    return NULL;
}

const struct toml *toml_member(const struct toml *table, struct str key)
{
    return toml_is(table, TOML_TABLE) ? (const struct toml *)find((const struct node *)table, key) : NULL;
}

const struct toml *toml_get(const struct toml *table, const char *path)
{
    for (struct str rest = str_from(path), key; str_next(&rest, '.', &key);)
        table = toml_member(table, key);
    return table;
}

const struct toml *toml_first(const struct toml *value)
{
    return value ? value->first : NULL;
}

bool toml_is(const struct toml *value, enum toml_type type)
{
    return value && value->type == type;
}

struct str toml_string(const struct toml *value)
{
    return toml_is(value, TOML_STRING) ? value->text : STR_NONE;
}
