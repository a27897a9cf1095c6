#include "trust/fields.h"

#include "base/encoding.h"
#include "base/scan.h"

#include <stdarg.h>
#include <stdio.h>

void fields_fail(struct fields *fields, struct str place, const char *format, ...)
{
    if (fields->failed)
        return;
    char text[sizeof fields->err->text];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    err_set(fields->err, ERR_INVALID, "%s", text);
    fields->failed = true;
    fields->fault = place.ptr;
}

struct str fields_document(struct fields *fields, struct str text)
{
    struct str root = STR_NONE;
    struct err syntax;
    if (!scan_document(text, &root, &syntax))
        fields_fail(fields, str_skip(text, scan_fault_offset(text)), "%s", syntax.text);
    else if (!scan_is_object(root))
        fields_fail(fields, root, "not a JSON object");
    return fields->failed ? STR_NONE : root;
}

static bool is_underscore(char c)
{
    return c == '_';
}

static bool is_spelling_of(struct str a, struct str b)
{
    for (;; a = str_skip(a, 1), b = str_skip(b, 1)) {
        str_eat_while(&a, is_underscore);
        str_eat_while(&b, is_underscore);
        if (!a.len || !b.len || ascii_lower(*a.ptr) != ascii_lower(*b.ptr))
            return !a.len && !b.len;
    }
}

static struct str find_member(struct fields *fields, struct str object, struct str name)
{
    struct str found = STR_NONE;
    struct scan_member member;
    if (object.len && !scan_is_object(object))
        fields_fail(fields, object, "what should hold " STR_FMT " is no object", STR_ARG(name));
    for (struct scan scan = scan_object(object); !fields->failed && scan_member(&scan, &member);) {
        if (!is_spelling_of(member.name, name))
            continue;
        if (found.len || !str_eq(member.name, name))
            fields_fail(fields, member.text, STR_FMT " is repeated or misspelled", STR_ARG(name));
        found = member.value;
    }
    return str_is(found, "null") ? STR_NONE : found;
}

struct str fields_optional(struct fields *fields, struct str object, const char *path)
{
    for (struct str rest = str_from(path), name; str_next(&rest, '.', &name);)
        object = find_member(fields, object, name);
    return fields->failed ? STR_NONE : object;
}

static const char *name_of(const char *path)
{
    return *path ? path : "an item";
}

static struct str require(struct fields *fields, struct str value, struct str object, const char *path)
{
    if (!value.len)
        fields_fail(fields, object, "%s is missing", name_of(path));
    return value;
}

struct str fields_optional_text(struct fields *fields, struct str object, const char *path)
{
    struct str value = fields_optional(fields, object, path), text = STR_NONE;
    if (value.len && !scan_text(fields->arena, value, &text, fields->err))
        fields->failed = true;
    if (value.len && !text.len && !str_is(value, "\"\""))
        fields_fail(fields, value, "%s is no text", name_of(path));
    return text;
}

str_list fields_items(struct fields *fields, struct str object, const char *path, size_t count_max)
{
    struct str array = fields_optional(fields, object, path), item;
    str_list items = { 0 };
    if (array.len && !scan_is_array(array))
        fields_fail(fields, array, "%s is no list", name_of(path));
    for (struct scan scan = scan_array(array); !fields->failed && scan_item(&scan, &item);) {
        if (items.count == count_max)
            fields_fail(fields, item, "%s has over %zu items", *path ? path : "the list", count_max);
        else if (!LIST_PUSH(fields->arena, &items, item, fields->err))
            fields->failed = true;
    }
    return fields->failed ? (str_list){ 0 } : items;
}

int64_t fields_number(struct fields *fields, struct str object, const char *path)
{
    struct str value = fields_optional(fields, object, path), digits = value;
    int64_t number = 0;
    if (str_eat(&digits, "\""))
        str_eat_suffix(&digits, "\"");
    if (value.len && !str_to_int(digits, &number))
        fields_fail(fields, value, "%s is no whole number from 0 up", path);
    return number;
}

struct str fields_object(struct fields *fields, struct str object, const char *path)
{
    struct str value = require(fields, fields_optional(fields, object, path), object, path);
    if (!scan_is_object(value))
        fields_fail(fields, value, "%s is no object", name_of(path));
    return value;
}

struct str fields_text(struct fields *fields, struct str object, const char *path)
{
    return require(fields, fields_optional_text(fields, object, path), object, path);
}

void *fields_array(struct fields *fields, size_t count, size_t item_size)
{
    void *items = fields->failed ? NULL : arena_array(fields->arena, MAX(count, 1), item_size, fields->err);
    fields->failed = !items;
    return items;
}

static struct str decode(struct fields *fields, struct str base64, struct str place, const char *path)
{
    char *bytes = fields_array(fields, base64.len, 1);
    size_t size = 0;
    if (bytes && !base64_decode(base64, bytes, base64.len, &size))
        fields_fail(fields, place, "%s is not base64", name_of(path));
    return (struct str){ bytes, size };
}

struct str fields_decode(struct fields *fields, struct str base64, const char *path)
{
    return decode(fields, base64, STR_NONE, path);
}

struct str fields_bytes(struct fields *fields, struct str object, const char *path)
{
    struct str value = require(fields, fields_optional(fields, object, path), object, path);
    struct str base64 = fields_optional_text(fields, object, path);
    return decode(fields, require(fields, base64, value, path), value, path);
}

struct digest fields_digest(struct fields *fields, struct str object, const char *path)
{
    struct str value = fields_object(fields, object, path), name = fields_text(fields, value, "algorithm");
    enum digest_kind kind = str_is(name, "SHA2_256")   ? DIGEST_SHA256
                            : str_is(name, "SHA2_384") ? DIGEST_SHA384
                            : str_is(name, "SHA2_512") ? DIGEST_SHA512
                                                       : DIGEST_NONE;
    struct digest digest = { 0 };
    if (!kind || !digest_from_base64(kind, fields_text(fields, value, "digest"), &digest))
        fields_fail(fields, value, "%s is no SHA-256, SHA-384 or SHA-512 digest", path);
    return digest;
}
