/* /-/check: the verdicts on some packages or on a project's file, before an install. */
#include "base/encoding.h"
#include "gate/checkup.h"
#include "gate/project_files.h"
#include "http/routes.h"

#define CHECK_MEMORY_MAX (512 * MIB)

static bool read_specs(const struct exchange *exchange, struct arena *arena, spec_list *out, struct err *err)
{
    struct spec spec;
    for (struct str rest = exchange->query, pair; str_next(&rest, '&', &pair);)
        if (str_eat(&pair, "package=") &&
            (!form_decode(arena, pair, &pair, err) || !spec_parse_to_check(arena, pair, &spec, err) ||
             !LIST_PUSH(arena, out, spec, err)))
            return false;
    return true;
}

static bool read_upload(struct exchange *exchange, struct arena *arena, struct project_file *out,
                        struct err *err)
{
    struct str name, bytes;
    return exchange_upload(exchange, &bytes, err) &&
           form_decode(arena, exchange_parameter(exchange, "file"), &name, err) &&
           project_file_parse(arena, name.len ? name.ptr : "the body", bytes, out, err);
}

static bool read_request(struct exchange *exchange, struct arena *arena, struct project_file *out,
                         struct err *err)
{
    bool is_upload = str_is(exchange->method, "POST");
    if (!read_specs(exchange, arena, &out->specs, err) ||
        (is_upload && !read_upload(exchange, arena, out, err)))
        return err->kind == ERR_TOO_BIG ? err_as(err, ERR_INVALID) : false;
    return is_upload || out->specs.count ||
           err_set(err, ERR_INVALID,
                   "name a package, as in " CHECK_PATH
                   "?package=npm:express, or POST a manifest or a lockfile");
}

/* A refusal is this route's answer, so it is a 200. Without one, a fault leaves no answer. */
bool check_route(struct exchange *exchange)
{
    struct err err;
    AUTO(arena_free) struct arena *arena = arena_new(CHECK_MEMORY_MAX, &err);
    struct project_file project = { 0 };
    if (!arena || !read_request(exchange, arena, &project, &err))
        return reply_fault(exchange, &err);
    AUTO(checkup_free)
    struct checkup *checkup =
        gate_check(exchange->site->config.gate, &exchange->caller, &project, (struct progress){ 0 }, &err);
    if (!checkup || !gate_confirm(exchange->site->config.gate, &exchange->caller, &err))
        return routes_fail(exchange, &err);
    if (checkup->fault && !checkup->refusal)
        return routes_fail(exchange, checkup->fault->fault);

    struct buf json = buf_start(arena, CHECK_MEMORY_MAX);
    struct str text;
    if (!checkup_emit(&json, checkup, &err) || !buf_finish(&json, &text, &err))
        return reply_fault(exchange, &err);
    const char *rule = checkup->refusal ? rule_id(rules_leading(checkup->refusal->verdict.refused)) : NULL;
    return reply_text(exchange, MHD_HTTP_OK, JSON_TYPE, text, HEADERS({ "Sandgate-Rule", rule }));
}
