#include "http/routes.h"

#include "base/sponsor.h"
#include "http/negotiate.h"
#include "npm/npm.h"
#include "pypi/pypi.h"

struct ask routes_ask(struct exchange *exchange, const struct ecosystem *ecosystem, int64_t patience_ms)
{
    return (struct ask){
        .caller = &exchange->caller,
        .ecosystem = ecosystem,
        .deadline_ms = monotonic_ms() + patience_ms,
        .gzip = negotiate_acceptance(exchange_header(exchange, "Accept-Encoding"), "gzip").quality > 0,
        .base = exchange->registry.len ? exchange->registry : exchange->base,
        .is_upstreams = exchange->registry.len,
        .refresh = negotiate_has_directive(exchange_header(exchange, "Cache-Control"), "no-cache"),
        .size_only = str_is(exchange->method, "HEAD"),
    };
}

bool routes_fail(struct exchange *exchange, const struct err *cause)
{
    struct gate *gate = exchange->site->config.gate;
    struct refusal refusal;
    struct err err;
    if (!gate_confirm(gate, &exchange->caller, &err))
        cause = &err;
    if (cause->kind == ERR_QUOTA) {
        if (gate_refuse_quota(gate, exchange->arena, &exchange->caller, cause, &refusal, &err))
            return denial_send(exchange, &refusal, DENY_PLAINLY);
        cause = &err;
    }
    return cause->kind == ERR_DENIED ? denial_send_unknown_sandbox(exchange, cause)
                                     : reply_fault(exchange, cause);
}

bool routes_deliver(struct exchange *exchange, struct answer *answer, const struct err *err,
                    enum denial_style style)
{
    struct err ended;
    if (err || !gate_confirm(exchange->site->config.gate, &exchange->caller, &ended))
        return routes_fail(exchange, err ? err : &ended);
    if (answer->refusal.verdict.refused && !answer->body)
        return denial_send(exchange, &answer->refusal, style);
    if (answer->refusal.verdict.refused)
        vitals_note_refusal(gate_vitals(exchange->site->config.gate), &answer->refusal);
    if (!answer->body && answer->fd < 0)
        return reply_error(exchange, MHD_HTTP_NOT_FOUND, "Sandgate has no attestations for this file.");
    return answer->body ? reply_document(exchange, answer) : reply_file(exchange, answer);
}

bool routes_unknown(struct exchange *exchange)
{
    if (exchange->destination != TO_GATE)
        return reply_error(
            exchange, MHD_HTTP_NOT_FOUND,
            "Sandgate answers for this host, but only with its registries' listings and files.");
    return reply_error(exchange, MHD_HTTP_NOT_FOUND,
                       "Sandgate has no such route; its npm registry is at " NPM_ROOT
                       " and its Python index at " PYPI_INDEX_ROOT ".");
}

static bool refuse_request(struct exchange *exchange, enum rule rule, const char *why)
{
    struct refusal refusal;
    struct err err;
    if (!refusal_of_request(exchange->arena, rule, why, &refusal, &err) ||
        !gate_log_refusal(exchange->site->config.gate, &exchange->caller, &refusal, &err))
        return routes_fail(exchange, &err);
    return denial_send(exchange, &refusal, DENY_PLAINLY);
}

/* The path is not repeated: that of `npm logout` holds a token. */
static bool refuse_write(struct exchange *exchange)
{
    static const char *const known[] = { "POST", "PUT", "PATCH", "DELETE" };
    struct str method = str_is_any(exchange->method, known, COUNT(known)) ? exchange->method : STR("such");
    struct buf why = BUF_ON_STACK(256);
    buf_addf(&why,
             "packages only come in through the gate, so it takes no " STR_FMT
             " request: do not publish, upload or log in from here",
             STR_ARG(method));
    return refuse_request(exchange, RULE_READ_ONLY, why.ptr);
}

static bool answer_why(struct exchange *exchange)
{
    struct str json;
    struct err err;
    if (!gate_why(exchange->site->config.gate, exchange->arena, &exchange->caller, &json, &err))
        return routes_fail(exchange, &err);
    return reply_text(exchange, MHD_HTTP_OK, JSON_TYPE, json, NULL);
}

static bool answer_health(struct exchange *exchange)
{
    struct err err;
    if (exchange->site->draining)
        return reply_error(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "Sandgate is stopping.");
    if (!gate_check_health(exchange->site->config.gate, &err))
        return routes_fail(exchange, &err);
    bool is_behind = gate_is_behind(exchange->site->config.gate);
    return reply_text(exchange, MHD_HTTP_OK, JSON_TYPE,
                      is_behind ? STR("{\"status\":\"ready\",\"policy\":\"last-good\"}")
                                : STR("{\"status\":\"ready\"}"),
                      NULL);
}

static bool is_check(const struct exchange *exchange)
{
    return str_is(exchange->path, CHECK_PATH) &&
           (exchange_is_read(exchange) || str_is(exchange->method, "POST"));
}

static bool is_request(const struct exchange *exchange)
{
    return str_is(exchange->path, "/-/request");
}

static bool admit(struct exchange *exchange, struct err *err)
{
    if (exchange->caller.occupant) /* for the sake of its upload */
        return gate_confirm(exchange->site->config.gate, &exchange->caller, err);
    struct credential credential;
    return exchange_credential(exchange, &credential, err) &&
           gate_admit(exchange->site->config.gate, &credential, &exchange->caller, err);
}

bool routes_want_upload(struct exchange *exchange)
{
    struct err answered_later;
    const struct server_routes *admin = &exchange->site->config.admin;
    if (exchange_is_read(exchange) || !exchange_parse(exchange, &answered_later))
        return false;
    if (admin->answer)
        return admin->wants_upload(admin->context, exchange);
    return (is_check(exchange) || is_request(exchange) || npm_is_audit_path(exchange->path)) &&
           admit(exchange, &answered_later) &&
           caller_reserve_upload(&exchange->caller, exchange_announced_size(exchange));
}

static bool answer_as_registry(struct exchange *exchange)
{
    struct str rest = exchange->path;
    if (str_eat(&rest, PYPI_FILES_ROOT))
        return pypi_route_file(exchange, rest);
    if (str_eat(&rest, PYPI_INDEX_ROOT))
        return pypi_route_index(exchange, rest);
    if (str_is(rest, "/pypi/simple"))
        return pypi_route_index(exchange, STR_NONE);
    if (str_ends(rest, NPM_KEYS_PATH))
        return npm_route_keys(exchange);
    struct str release;
    if (npm_find_attestations(rest, &release))
        return npm_route_attestations(exchange, release);
    struct file_path tarball;
    if (ecosystem_npm.read_path(exchange->arena, rest, &tarball) && !tarball.is_guess)
        return npm_route_tarball(exchange, &tarball);
    if (str_eat(&rest, NPM_ROOT))
        return npm_route(exchange, rest);
    struct pypi_release legacy;
    return pypi_find_legacy(rest, &legacy) ? pypi_route_legacy(exchange, &legacy) : routes_unknown(exchange);
}

static bool answer_sandbox(struct exchange *exchange)
{
    struct str rest = exchange->path;
    if (exchange->destination == TO_STRANGER)
        return proxy_route_stranger(exchange);
    if (npm_is_audit_path(rest))
        return audit_route(exchange);
    if (is_check(exchange))
        return check_route(exchange);
    if (is_request(exchange))
        return request_route(exchange);
    if (!exchange_is_read(exchange))
        return refuse_write(exchange);
    if (str_is(rest, "/-/why"))
        return answer_why(exchange);
    return exchange->destination == TO_UPSTREAM ? proxy_route(exchange) : answer_as_registry(exchange);
}

/* At an upstream's root, a package may be called "denied". */
static bool eat_denied_root(const struct exchange *exchange, struct str *rest)
{
    enum rule rule;
    return str_eat(rest, DENIED_ROOT) &&
           (exchange->destination == TO_GATE || rule_from_id(str_before(*rest, '/'), &rule));
}

bool routes_answer(struct exchange *exchange)
{
    struct err err;
    if (fetch_is_own_mark(exchange_header(exchange, FETCH_LOOP_HEADER)))
        return reply_error(exchange, MHD_HTTP_LOOP_DETECTED, "Sandgate is set up as its own upstream.");
    if (!exchange_parse(exchange, &err))
        return routes_fail(exchange, &err);

    struct str rest = exchange->path;
    if (exchange_is_read(exchange) && str_is(rest, "/-/health") && exchange->destination != TO_STRANGER)
        return answer_health(exchange);
    const struct server_routes *admin = &exchange->site->config.admin;
    if (admin->answer)
        return admin->answer(admin->context, exchange);
    if (exchange_is_read(exchange) &&
        eat_denied_root(exchange, &rest)) /* some clients drop their token at a redirect */
        return denial_explain(exchange, rest);

    if (!admit(exchange, &err) || !caller_start(&exchange->caller, &err))
        return routes_fail(exchange, &err);
    SPONSORED(caller_sponsor(&exchange->caller));
    return answer_sandbox(exchange);
}
