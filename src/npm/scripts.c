#include "npm/scripts.h"

#include "base/encoding.h"
#include "base/text.h"

bool script_stage(struct str name, enum route *out)
{
    for (enum route stage = 0; stage < STAGE_COUNT; stage++)
        if (str_is(name, route_word(stage))) {
            *out = stage;
            return true;
        }
    return false;
}

bool is_truthy(struct str value)
{
    static const char *const falsy[] = { "", "\"\"", "false", "null", "0" };
    return !str_is_any(value, falsy, COUNT(falsy));
}

struct script_scan scripts_of(struct str manifest)
{
    return (struct script_scan){ .manifest = scan_object(manifest) };
}

bool script_next(struct script_scan *scan, struct scan_member *out)
{
    for (;;) {
        while (scan_member(&scan->scripts, out))
            if (is_truthy(out->value))
                return true;
        do {
            if (!scan_member(&scan->manifest, out))
                return false;
        } while (!str_is(out->name, "scripts"));
        scan->scripts = scan_object(out->value);
    }
}

route_set script_routes(struct str manifest)
{
    route_set routes = 0;
    enum route stage;
    struct scan_member script;
    for (struct script_scan scan = scripts_of(manifest); script_next(&scan, &script);)
        if (script_stage(script.name, &stage))
            routes |= ROUTE_BIT(stage);
    return routes;
}

static bool eat_hex(struct str *rest, const char *prefix, size_t size, uint32_t *out)
{
    uint8_t bytes[2];
    struct str digits = *rest;
    if (!str_eat(&digits, prefix) || !hex_decode(str_head(digits, 2 * size), bytes, size))
        return false;
    *out = size == 1 ? bytes[0] : (uint32_t)bytes[0] << 8 | bytes[1];
    *rest = str_skip(digits, 2 * size);
    return true;
}

static uint32_t eat_rest_of_pair(struct str *rest, uint32_t high)
{
    uint32_t low;
    struct str after = *rest;
    if (high >= 0xdc00 || !eat_hex(&after, "\\u", 2, &low) || (low & 0xfc00) != 0xdc00)
        return UNICODE_REPLACEMENT;
    *rest = after;
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

void buf_add_unescaped(struct buf *out, struct str literal)
{
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    struct str plain;
    while (str_cut(literal, '\\', &plain, &literal)) {
        uint32_t unit;
        buf_add(out, plain);
        if (eat_hex(&literal, "u", 2, &unit) || eat_hex(&literal, "x", 1, &unit)) {
            buf_add_utf8(out, (unit & 0xf800) == 0xd800 ? eat_rest_of_pair(&literal, unit) : unit);
        } else if (literal.len) {
            bool is_control = ascii_is_one_of(*literal.ptr, letters);
            buf_addc(out, *(is_control ? meanings + (strchr(letters, *literal.ptr) - letters) : literal.ptr));
            literal = str_skip(literal, 1);
        }
    }
    buf_add(out, literal);
}

bool script_command(struct arena *arena, struct str value, struct str *out, struct err *err)
{
    struct buf command = buf_start(arena, value.len);
    buf_add_unescaped(&command, scan_is_string(value) ? str_head(str_skip(value, 1), value.len - 2) : value);
    return buf_finish(&command, out, err);
}
