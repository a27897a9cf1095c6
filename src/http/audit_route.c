/* .../-/npm/v1/security/: `npm audit` and its like. */
#include "gate/npm_audit.h"
#include "http/routes.h"

#define SECURITY_FOLDER "/-/npm/v1/security/"

bool npm_is_audit_path(struct str path)
{
    return str_contains(path, SECURITY_FOLDER);
}

/* Having no mirror is an error to the client, but no fault of the gate's: every `npm install` asks. */
bool audit_route(struct exchange *exchange)
{
    struct str path = exchange->path, body, report;
    bool is_bulk = str_ends(path, SECURITY_FOLDER "advisories/bulk");
    bool is_tree = str_ends(path, SECURITY_FOLDER "audits") || str_ends(path, SECURITY_FOLDER "audits/quick");
    if (!str_is(exchange->method, "POST") || (!is_bulk && !is_tree))
        return routes_unknown(exchange);
    struct err err;
    if (exchange_upload(exchange, &body, &err) &&
        gate_npm_audit(exchange->site->config.gate, exchange->arena, is_bulk ? AUDIT_BULK : AUDIT_TREE, body,
                       &report, &err))
        return reply_text(exchange, MHD_HTTP_OK, JSON_TYPE, report, NULL);
    if (err.kind != ERR_NOT_FOUND)
        return reply_fault(exchange, &err);
    return reply_error(exchange, MHD_HTTP_SERVICE_UNAVAILABLE,
                       "Sandgate cannot audit, since it has no npm advisories; its operator loads them with "
                       "`sandgate advisories import`.");
}
