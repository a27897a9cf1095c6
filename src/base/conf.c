#include "base/conf.h"

#include "base/fs.h"
#include "base/map.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <yaml.h>

#define TAB_WIDTH_MAX ((size_t)8)
#define PIECE_BUDGET (64 * MIB)

struct reader {
    struct arena *arena;
    const char *source;
    struct str text;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    struct map anchors;
    const struct conf_visitor *visitor; /* null unless streaming */
};

bool conf_blame(const struct conf_node *node, struct err *err)
{
    if (node->line && node->key.len)
        err_wrap(err, STR_FMT, STR_ARG(node->key));
    if (node->line)
        err_wrap(err, "%s:%zu", node->source, node->line);
    else
        err_wrap(err, "%s", node->source);
    return err_as(err, ERR_INVALID);
}

bool conf_fail(const struct conf_node *node, struct err *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vsnprintf(err->text, sizeof err->text, format, args);
    va_end(args);
    return conf_blame(node, err);
}

static bool fail_at(const struct reader *reader, size_t line, const char *cause, struct err *err)
{
    return err_set(err, ERR_INVALID, "%s:%zu: %s", reader->source, line, cause);
}

static size_t line_at(struct str text, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < MIN(offset, text.len); i++)
        line += text.ptr[i] == '\n';
    return line;
}

static bool fail_syntax(const struct reader *reader, struct err *err)
{
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        return err_no_memory(err);
    if (parser->error == YAML_READER_ERROR)
        return fail_at(reader, line_at(reader->text, parser->problem_offset), parser->problem, err);

    struct str context = str_from(parser->context);
    if (str_ends(context, "next token") || str_ends(context, "alias"))
        return fail_at(reader, parser->problem_mark.line + 1, "quote a value that starts with @, *, % or `",
                       err);
    /* What was left open is noticed only later, so its start is the line to look at. */
    bool open = str_contains(context, "flow") || str_contains(context, "quoted") || str_ends(context, "key");
    return err_set(err, ERR_INVALID, "%s:%zu: not valid YAML: %s", reader->source,
                   (open ? parser->context_mark : parser->problem_mark).line + 1, parser->problem);
}

static bool advance(struct reader *reader, struct err *err)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || fail_syntax(reader, err);
}

static bool set_text(struct arena *arena, struct conf_node *node, struct str text, struct err *err)
{
    text = str_trim(text);
    node->kind = text.len ? CONF_TEXT : CONF_EMPTY;
    return arena_copy(arena, text, &node->text, err);
}

static bool remember(struct reader *reader, const char *anchor, const struct conf_node *node, struct err *err)
{
    struct conf_node *copy = ARENA_NEW(reader->arena, struct conf_node, 1, err);
    if (!copy)
        return false;
    *copy = *node;
    return map_put(&reader->anchors, str_from(anchor), copy, err);
}

static bool read_scalar(struct reader *reader, struct conf_node *node, struct err *err)
{
    struct str text = { (const char *)reader->event.data.scalar.value, reader->event.data.scalar.length };
    bool plain = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    bool null = plain && (str_is(text, "~") || str_is_nocase(text, "null"));
    return set_text(reader->arena, node, null ? STR_NONE : text, err);
}

/* An alias shares its anchor's children, so that it cannot make the tree grow. */
static bool read_alias(struct reader *reader, struct conf_node *node, struct err *err)
{
    if (reader->visitor)
        return fail_at(reader, node->line, "aliases are not supported", err);
    const char *name = (const char *)reader->event.data.alias.anchor;
    const struct conf_node *anchored = map_get(&reader->anchors, str_from(name));
    if (!anchored)
        return fail_at(reader, node->line, "no such anchor; quote a value that starts with *", err);
    node->is_alias = true;
    node->kind = anchored->kind;
    node->text = anchored->text;
    node->children = anchored->children;
    return true;
}

static bool read_node(struct reader *, size_t depth, struct conf_node *, struct err *);

/* Leaves the reader on the key's value. */
static bool read_key(struct reader *reader, struct conf_node *member, struct err *err)
{
    struct conf_node key;
    member->line = reader->event.start_mark.line + 1;
    if (reader->event.type != YAML_SCALAR_EVENT)
        return fail_at(reader, member->line, "a key must be a word", err);
    if (!read_scalar(reader, &key, err))
        return false;
    if (reader->visitor && str_is(key.text, "<<"))
        return fail_at(reader, member->line, "merge keys are not supported", err);
    member->key = key.text;
    return advance(reader, err);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by CONF_DEPTH_MAX */
static bool read_children(struct reader *reader, size_t depth, struct conf_node *node, struct err *err)
{
    if (depth == CONF_DEPTH_MAX)
        return fail_at(reader, node->line, "lists and maps are nested too deeply", err);
    node->kind = reader->event.type == YAML_MAPPING_START_EVENT ? CONF_MAP : CONF_LIST;
    while (advance(reader, err)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT || reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        struct conf_node child = { .key = node->key, .line = reader->event.start_mark.line + 1 };
        if ((node->kind == CONF_MAP && !read_key(reader, &child, err)) ||
            !read_node(reader, depth + 1, &child, err) ||
            !LIST_PUSH(reader->arena, &node->children, child, err))
            return false;
    }
    return false;
}

static const yaml_char_t *anchor_of(const yaml_event_t *event)
{
    return event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
           : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                      : event->data.mapping_start.anchor;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by CONF_DEPTH_MAX */
static bool read_node(struct reader *reader, size_t depth, struct conf_node *node, struct err *err)
{
    node->source = reader->source;
    if (reader->event.type == YAML_ALIAS_EVENT)
        return read_alias(reader, node, err);

    const char *anchor = (const char *)anchor_of(&reader->event);
    if (anchor && !(anchor = arena_cstr(reader->arena, str_from(anchor), err)))
        return false;
    bool ok = reader->event.type == YAML_SCALAR_EVENT ? read_scalar(reader, node, err)
                                                      : read_children(reader, depth, node, err);
    return ok && (!anchor || remember(reader, anchor, node, err));
}

static bool read_stream(struct reader *reader, struct conf_node *root, struct err *err)
{
    *root = (struct conf_node){ .source = reader->source, .line = 1 };
    while (advance(reader, err)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        struct conf_node document = { .line = reader->event.start_mark.line + 1 };
        if (!advance(reader, err) || !read_node(reader, 0, &document, err))
            return false;
        if (document.kind != CONF_EMPTY && root->kind != CONF_EMPTY)
            return fail_at(reader, document.line, "a second document starts here; remove the ---", err);
        if (document.kind != CONF_EMPTY)
            *root = document;
    }
    return false;
}

static bool parse(struct arena *arena, const char *source, struct str text, struct conf_node *root,
                  struct err *err)
{
    struct reader reader = { .arena = arena, .source = source, .text = text, .anchors = { .arena = arena } };
    if (!yaml_parser_initialize(&reader.parser))
        return err_no_memory(err);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text.ptr, text.len);
    bool ok = read_stream(&reader, root, err);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return ok;
}

static bool is_indent(char c)
{
    return ascii_is_one_of(c, " \t-");
}

static bool has_tab_indent(struct str text)
{
    for (struct str line; str_next(&text, '\n', &line);)
        if (str_contains(str_eat_while(&line, is_indent), "\t"))
            return true;
    return false;
}

static bool expand_tabs(struct arena *arena, struct str text, size_t width, struct str *out, struct err *err)
{
    struct buf spaced = buf_start(arena, (text.len + 1) * TAB_WIDTH_MAX);
    for (struct str line; str_next(&text, '\n', &line);) {
        struct str indent = str_eat_while(&line, is_indent);
        size_t start = spaced.len;
        for (size_t i = 0; i < indent.len; i++)
            if (indent.ptr[i] == '\t')
                buf_addf(&spaced, "%*s", (int)(width - (spaced.len - start) % width), "");
            else
                buf_addc(&spaced, indent.ptr[i]);
        buf_add(&spaced, line);
        buf_addc(&spaced, '\n');
    }
    return buf_finish(&spaced, out, err);
}

/* The first node of `a` that `b` reads differently, or null. Aliases are compared at their anchors. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by CONF_DEPTH_MAX */
static const struct conf_node *difference(const struct conf_node *a, const struct conf_node *b)
{
    if (a->kind != b->kind || a->children.count != b->children.count || !str_eq(a->text, b->text))
        return a;
    const struct conf_node *found = NULL;
    for (size_t i = 0; !found && !a->is_alias && i < a->children.count; i++)
        found = difference(&a->children.items[i], &b->children.items[i]);
    return found;
}

/* YAML forbids tabs because editors disagree on their width. Here they pass if every usual width that makes
 * the text valid gives it the same meaning. */
static bool parse_with_tabs(struct arena *arena, const char *source, struct str text, struct conf_node *root,
                            struct err *err)
{
    bool parsed = false;
    for (size_t width = TAB_WIDTH_MAX; width >= 2; width /= 2) {
        struct str spaced;
        struct conf_node reading;
        if (!expand_tabs(arena, text, width, &spaced, err))
            return false;
        if (!parse(arena, source, spaced, &reading, err))
            continue;
        const struct conf_node *unclear = parsed ? difference(root, &reading) : NULL;
        if (unclear)
            return err_set(err, ERR_INVALID,
                           "%s:%zu: the meaning depends on a tab's width; indent with spaces", source,
                           unclear->line);
        *root = reading;
        parsed = true;
    }
    return parsed || err_set(err, err->kind, "%s (the file has tabs; indent with spaces)", err->text);
}

/* Text that was copied from a web page has no-break spaces, which YAML takes for letters. */
static bool plain_spaces(struct arena *arena, struct str text, struct str *out, struct err *err)
{
    struct buf plain = buf_start(arena, text.len);
    while (text.len) {
        if (str_eat(&text, "\xc2\xa0")) {
            buf_addc(&plain, ' ');
        } else {
            buf_addc(&plain, text.ptr[0]);
            text = str_skip(text, 1);
        }
    }
    return buf_finish(&plain, out, err);
}

bool conf_parse(struct arena *arena, const char *source, struct str text, struct conf_node *root,
                struct err *err)
{
    return plain_spaces(arena, text, &text, err) &&
           (has_tab_indent(text) ? parse_with_tabs : parse)(arena, source, text, root, err);
}

bool conf_file_text(struct arena *arena, const char *path, struct str *out, struct err *err)
{
    struct str bytes;
    if (!fs_read(arena, path, CONF_FILE_MAX, &bytes, err))
        return err_as(err, ERR_INVALID);
    return text_from_file(arena, bytes, out, err) || err_wrap(err, "%s", path);
}

bool conf_value(struct arena *arena, const char *source, const char *value, struct conf_node *out,
                struct err *err)
{
    *out = (struct conf_node){ .source = source };
    return set_text(arena, out, str_from(value), err);
}

static bool visit_members(struct reader *, struct conf_piece, struct err *);

/* NOLINTNEXTLINE(misc-no-recursion): sections do not nest */
static bool visit_member(struct reader *reader, struct conf_piece piece, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(PIECE_BUDGET, err);
    struct conf_node member = { 0 };
    reader->arena = arena;
    reader->anchors = (struct map){ .arena = arena };
    if (!arena || !read_key(reader, &member, err))
        return false;
    if (reader->visitor->split_sections && !piece.section.len && member.key.len &&
        reader->event.type == YAML_MAPPING_START_EVENT) {
        piece.section = member.key;
        return visit_members(reader, piece, err);
    }
    piece.node = &member;
    return read_node(reader, 0, &member, err) &&
           reader->visitor->visit(reader->visitor->context, &piece, err);
}

/* NOLINTNEXTLINE(misc-no-recursion): sections do not nest */
static bool visit_members(struct reader *reader, struct conf_piece piece, struct err *err)
{
    while (advance(reader, err)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (!visit_member(reader, piece, err))
            return false;
    }
    return false;
}

static bool visit_documents(struct reader *reader, struct err *err)
{
    const yaml_event_t *event = &reader->event;
    for (size_t documents = 0; advance(reader, err);) {
        if (event->type == YAML_STREAM_END_EVENT)
            return true;
        if (event->type == YAML_SEQUENCE_START_EVENT || event->type == YAML_ALIAS_EVENT ||
            (event->type == YAML_SCALAR_EVENT && event->data.scalar.length > 0))
            return fail_at(reader, event->start_mark.line + 1, "expected lines of the form KEY: VALUE", err);
        if (event->type == YAML_MAPPING_START_EVENT &&
            !visit_members(reader, (struct conf_piece){ .document = ++documents }, err))
            return false;
    }
    return false;
}

bool conf_stream(struct arena *arena, const char *source, struct str text, const struct conf_visitor *visitor,
                 struct err *err)
{
    /* A program indents evenly, so the widest tab keeps the levels in order whatever an editor made of them.
     */
    bool has_tabs = has_tab_indent(text);
    if (has_tabs && !expand_tabs(arena, text, TAB_WIDTH_MAX, &text, err))
        return false;
    struct reader reader = { .source = source, .text = text, .visitor = visitor };
    if (!yaml_parser_initialize(&reader.parser))
        return err_no_memory(err);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)(text.len ? text.ptr : ""), text.len);
    bool ok = visit_documents(&reader, err);
    if (has_tabs && reader.parser.error == YAML_PARSER_ERROR)
        fail_at(&reader, reader.parser.problem_mark.line + 1, "not valid YAML; indent with spaces only", err);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return ok;
}

const struct conf_node *conf_last(const struct conf_node *map, const char *key)
{
    for (size_t i = map && map->kind == CONF_MAP ? map->children.count : 0; i > 0; i--)
        if (str_is(map->children.items[i - 1].key, key))
            return &map->children.items[i - 1];
    return NULL;
}

struct str conf_last_text(const struct conf_node *map, const char *key)
{
    const struct conf_node *member = conf_last(map, key);
    return member ? member->text : STR_NONE;
}
