#include "admin/admin.h"

#include "admin/api.h"
#include "admin/log_route.h"
#include "admin/operation.h"
#include "audit/admin_token.h"
#include "http/reply.h"

#define BODIES_MAX ((int64_t)(64 * MIB))

static const struct admin_route {
    const char *root;
    role_set roles;
    bool (*answer)(struct admin *, struct exchange *, const struct admin_token *, struct str rest);
} routes[] = {
    { API_ROOT, FOR_ALL_ROLES, api_route },
    { "/log/", FOR_READERS, log_route },
};

/* The database is asked every time, so a revocation holds from the next request on. */
static bool admit(struct admin *admin, struct exchange *exchange, struct admin_token *out, struct err *err)
{
    struct credential credential;
    if (!exchange_credential(exchange, &credential, err))
        return false;
    if (!credential.given)
        return err_set(err, ERR_DENIED, "this needs an admin token, which `sandgate token create` makes");
    AUTO(store_return) struct loan loan = store_borrow(audit_store(admin->audit), err);
    return loan.db && admin_token_admit(loan.db, credential.token, audit_now(admin->audit), out, err);
}

static bool turn_away(struct exchange *exchange, unsigned status, const struct err *why)
{
    struct buf sentence = BUF_ON_STACK(sizeof why->text + 64);
    buf_addf(&sentence, "Sandgate refuses the request: %s.", why->text);
    const char *challenge = status == MHD_HTTP_UNAUTHORIZED ? "Basic realm=\"Sandgate admin\"" : NULL;
    return reply_error_with(exchange, status, sentence.ptr, HEADERS({ "WWW-Authenticate", challenge }));
}

bool admin_refuse_role(struct exchange *exchange, const struct admin_token *token, const char *what)
{
    struct err why;
    err_set(&why, ERR_DENIED, "the role %s may not use %s", role_name(token->role), what);
    return turn_away(exchange, MHD_HTTP_FORBIDDEN, &why);
}

static bool follow(const struct admin_route *route, struct admin *admin, struct exchange *exchange,
                   struct str rest)
{
    struct admin_token token = { 0 };
    struct err err;
    if (!admit(admin, exchange, &token, &err))
        return err.kind == ERR_DENIED ? turn_away(exchange, MHD_HTTP_UNAUTHORIZED, &err)
                                      : reply_fault(exchange, &err);
    return route->roles & ROLE_BIT(token.role) ? route->answer(admin, exchange, &token, rest)
                                               : admin_refuse_role(exchange, &token, route->root);
}

static bool answer(void *admin, struct exchange *exchange)
{
    struct str rest = exchange->path;
    for (size_t i = 0; i < COUNT(routes); i++)
        if (str_eat(&rest, routes[i].root))
            return follow(&routes[i], admin, exchange, rest);
    return reply_error(exchange, MHD_HTTP_NOT_FOUND, "Sandgate's admin listener has no such route.");
}

static bool wants_upload(void *admin, struct exchange *exchange)
{
    struct admin_token token;
    struct err answered_later;
    return admit(admin, exchange, &token, &answered_later);
}

struct server_routes admin_routes(struct admin *admin, const struct station *station)
{
    *admin = (struct admin){ station, station->folder.audit, .bodies.limit = BODIES_MAX };
    return (struct server_routes){ answer, wants_upload, admin };
}
