#include "model/inspection.h"

#include "base/emit.h"
#include "base/scan.h"

#define INSPECTION_FORMAT 1
#define DIFFERENCES_MAX 4

static const char *const route_words[ROUTE_COUNT] = {
    [ROUTE_PREINSTALL] = "preinstall", [ROUTE_INSTALL] = "install",       [ROUTE_POSTINSTALL] = "postinstall",
    [ROUTE_BUNDLED] = "bundled",       [ROUTE_SHRINKWRAP] = "shrinkwrap", [ROUTE_STARTUP] = "startup",
    [ROUTE_BUILD] = "build",
};

const char *route_word(enum route route)
{
    return route_words[route];
}

static enum route first_route(route_set routes)
{
    return (enum route)__builtin_ctz(routes);
}

void buf_add_routes(struct buf *text, route_set routes)
{
    for (route_set rest = routes; rest; rest &= rest - 1) {
        bool is_last = !(rest & (rest - 1));
        buf_addf(text, "%s%s", rest == routes ? "" : is_last ? " and " : ", ", route_word(first_route(rest)));
    }
}

void emit_routes(struct buf *json, const char *name, route_set routes)
{
    if (!routes)
        return;
    emit_array(json, name);
    for (; routes; routes &= routes - 1)
        emit_cstr(json, NULL, route_word(first_route(routes)));
    emit_array_end(json);
}

static void emit_hooks(struct buf *json, const struct inspection *inspection)
{
    emit_cstr(json, "code", sha256_hex(&inspection->code).text);
    emit_array(json, "hooks");
    for (size_t i = 0; i < inspection->hooks.count; i++) {
        const struct hook *hook = &inspection->hooks.items[i];
        emit_object(json, NULL);
        emit_cstr(json, "route", route_word(hook->route));
        emit_optional(json, "path", hook->path);
        emit_optional(json, "text", hook->text);
        emit_object_end(json);
    }
    emit_array_end(json);
}

static void emit_findings(struct buf *json, const struct inspection *inspection)
{
    emit_cstr(json, "script_rules", sha256_hex(&inspection->rules).text);
    emit_array(json, "findings");
    for (size_t i = 0; i < inspection->findings.count; i++) {
        const struct script_finding *finding = &inspection->findings.items[i];
        emit_object(json, NULL);
        emit_str(json, "rule", finding->rule);
        emit_cstr(json, "severity", severity_word(finding->severity));
        emit_str(json, "reason", finding->reason);
        emit_optional(json, "path", finding->path);
        emit_int(json, "line", finding->line);
        emit_str(json, "excerpt", finding->excerpt);
        emit_object_end(json);
    }
    emit_array_end(json);
}

static void emit_bundled(struct buf *json, const struct inspection *inspection)
{
    emit_array(json, "bundled");
    for (size_t i = 0; i < inspection->bundled.count; i++) {
        const struct bundled *bundled = &inspection->bundled.items[i];
        emit_object(json, NULL);
        emit_optional(json, "name", bundled->name);
        emit_optional(json, "version", bundled->version);
        emit_str(json, "path", bundled->path);
        emit_object_end(json);
    }
    emit_array_end(json);
}

void inspection_emit_members(struct buf *json, const struct inspection *inspection)
{
    if (inspection->hooks.count) {
        emit_hooks(json, inspection);
        emit_findings(json, inspection);
    }
    if (inspection->bundled.count)
        emit_bundled(json, inspection);
    emit_texts(json, "differences", &inspection->differences);
}

void inspection_emit(struct buf *json, const struct inspection *inspection)
{
    emit_object(json, NULL);
    emit_int(json, "v", INSPECTION_FORMAT);
    emit_optional(json, "defect", inspection->defect);
    emit_routes(json, "routes", inspection->routes);
    inspection_emit_members(json, inspection);
    emit_optional(json, "stray_name", inspection->locked_stray.name);
    emit_optional(json, "stray_address", inspection->locked_stray.address);
    emit_optional(json, "bundled_stray_name", inspection->bundled_stray.name);
    emit_optional(json, "bundled_stray_address", inspection->bundled_stray.address);
    emit_optional(json, "own_name", inspection->own_name);
    emit_optional(json, "own_version", inspection->own_version);
    emit_optional(json, "own_needs", inspection->own_needs);
    emit_object_end(json);
}

struct reading {
    struct arena *arena;
    struct inspection inspection;
    struct err *err;
};

static bool is_malformed(const struct reading *reading)
{
    return err_set(reading->err, ERR_SYSTEM, "an inspection's report is malformed");
}

static bool read_texts(const struct reading *reading, struct str object, const struct scan_field fields[],
                       size_t count)
{
    return scan_texts(reading->arena, object, fields, count, reading->err);
}

static bool read_route(const struct reading *reading, struct str value, enum route *out)
{
    struct str word;
    if (!scan_text(reading->arena, value, &word, reading->err))
        return false;
    for (*out = 0; *out < ROUTE_COUNT; ++*out)
        if (str_is(word, route_word(*out)))
            return true;
    return is_malformed(reading);
}

static bool add_route(struct reading *reading, struct str value)
{
    enum route route;
    if (!read_route(reading, value, &route))
        return false;
    reading->inspection.routes |= ROUTE_BIT(route);
    return true;
}

static bool add_hook(struct reading *reading, struct str object)
{
    struct hook hook;
    const struct scan_field fields[] = { { "path", &hook.path }, { "text", &hook.text } };
    return read_route(reading, scan_get(object, "route"), &hook.route) &&
           read_texts(reading, object, fields, COUNT(fields)) &&
           LIST_PUSH(reading->arena, &reading->inspection.hooks, hook, reading->err);
}

static bool add_bundled(struct reading *reading, struct str object)
{
    struct bundled bundled;
    const struct scan_field fields[] = { { "name", &bundled.name },
                                         { "version", &bundled.version },
                                         { "path", &bundled.path } };
    return read_texts(reading, object, fields, COUNT(fields)) &&
           LIST_PUSH(reading->arena, &reading->inspection.bundled, bundled, reading->err);
}

static bool add_difference(struct reading *reading, struct str value)
{
    return scan_text(reading->arena, value, &value, reading->err) &&
           LIST_PUSH(reading->arena, &reading->inspection.differences, value, reading->err);
}

static bool add_finding(struct reading *reading, struct str object)
{
    struct script_finding finding = { .severity = SEVERITY_CRITICAL };
    struct str severity;
    const struct scan_field fields[] = {
        { "rule", &finding.rule }, { "severity", &severity },       { "reason", &finding.reason },
        { "path", &finding.path }, { "excerpt", &finding.excerpt },
    };
    if (!read_texts(reading, object, fields, COUNT(fields)))
        return false;
    while (finding.severity && !str_is(severity, severity_word(finding.severity)))
        finding.severity--;
    return (scan_int(scan_get(object, "line"), &finding.line) || is_malformed(reading)) &&
           LIST_PUSH(reading->arena, &reading->inspection.findings, finding, reading->err);
}

static bool read_each(struct reading *reading, struct str array, size_t limit,
                      bool (*add)(struct reading *, struct str item))
{
    struct str item;
    size_t count = 0;
    for (struct scan scan = scan_array(array); scan_item(&scan, &item);)
        if (++count > limit ? !is_malformed(reading) : !add(reading, item))
            return false;
    return true;
}

bool inspection_read(struct arena *arena, struct str json, struct inspection *out, struct err *err)
{
    struct reading reading = { .arena = arena, .err = err };
    struct inspection *found = &reading.inspection;
    struct str root, code, rules;
    int64_t format;
    const struct scan_field fields[] = {
        { "defect", &found->defect },
        { "code", &code },
        { "script_rules", &rules },
        { "stray_name", &found->locked_stray.name },
        { "stray_address", &found->locked_stray.address },
        { "bundled_stray_name", &found->bundled_stray.name },
        { "bundled_stray_address", &found->bundled_stray.address },
        { "own_name", &found->own_name },
        { "own_version", &found->own_version },
        { "own_needs", &found->own_needs },
    };
    if (!scan_document(json, &root, err) || !scan_int(scan_get(root, "v"), &format) ||
        format != INSPECTION_FORMAT)
        return is_malformed(&reading);
    if (!read_texts(&reading, root, fields, COUNT(fields)) ||
        !read_each(&reading, scan_get(root, "routes"), ROUTE_COUNT, add_route) ||
        !read_each(&reading, scan_get(root, "hooks"), HOOKS_MAX, add_hook) ||
        !read_each(&reading, scan_get(root, "bundled"), BUNDLED_MAX, add_bundled) ||
        !read_each(&reading, scan_get(root, "differences"), DIFFERENCES_MAX, add_difference) ||
        !read_each(&reading, scan_get(root, "findings"), SCRIPT_FINDINGS_MAX, add_finding))
        return false;
    if (found->hooks.count ? !sha256_from_hex(code, &found->code) || !sha256_from_hex(rules, &found->rules)
                           : found->routes != 0)
        return is_malformed(&reading);
    *out = *found;
    return true;
}
