#include "http/connect.h"

#include "base/diag.h"
#include "base/endpoint.h"
#include "gate/hosts.h"
#include "http/bare_reply.h"
#include "http/connect_head.h"
#include "http/denial.h"
#include "http/reply.h"

#define SCRATCH_MAX MIB
#define CLOSE "\r\nConnection: close"
#define CHALLENGE "407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm=\"Sandgate\""

/* It takes no byte beyond the head, since those are the tunnel's. */
static bool read_head(struct wire *wire, struct arena *arena, struct connect_head *out, struct err *err)
{
    char *bytes = arena_array(arena, HEADERS_MAX, 1, err);
    if (!bytes)
        return false;
    size_t taken = 0, whole = 0;
    while (!whole) {
        if (taken == HEADERS_MAX)
            return err_set(err, ERR_INVALID, "the CONNECT is over the limit of %zu bytes", HEADERS_MAX);
        size_t seen = taken + wire_peek(wire, bytes + taken, HEADERS_MAX - taken).len;
        whole = connect_head_measure((struct str){ bytes, seen }, taken);
        size_t count = (whole ? whole : seen) - taken;
        if (!count || !wire_take(wire, bytes + taken, count))
            return err_set(err, ERR_INVALID, "the CONNECT was cut short");
        taken += count;
    }
    return connect_head_parse((struct str){ bytes, whole }, out, err);
}

/* Fails with ERR_DENIED for a stranger. The refusal stays empty for a host that the gate answers for. */
static bool judge(struct gate *gate, struct arena *arena, const struct link *link, struct str host,
                  bool is_known(struct gate *, struct str), struct refusal *out, struct err *err)
{
    struct credential credential;
    struct caller caller = { 0 };
    bool ok = link_credential(link, arena, STR_NONE, &credential, err) &&
              gate_admit(gate, &credential, &caller, err) &&
              ((is_known && is_known(gate, host)) || gate_refuse_host(gate, arena, &caller, host, out, err));
    if (ok && out->verdict.refused)
        denial_note(caller.id, out);
    gate_dismiss(&caller);
    return ok;
}

static bool open_tunnel(struct link *link, const struct connect_head *head, struct endpoint endpoint,
                        struct err *err)
{
    struct buf authority = buf_start(link->arena, ENDPOINT_TEXT_MAX);
    buf_add_endpoint(&authority, endpoint);
    link->forwarded = head->forwarded;
    return buf_finish(&authority, &link->authority, err) &&
           (!head->proxy_authorization.ptr ||
            arena_copy(link->arena, head->proxy_authorization, &link->proxy_authorization, err));
}

static bool decide(struct gate *gate, struct arena *arena, struct link *link, const struct connect_head *head,
                   struct refusal *out, struct err *err)
{
    struct endpoint endpoint;
    if (!endpoint_parse(head->authority, &endpoint))
        return err_set(err, ERR_INVALID, "the CONNECT's target is not HOST:PORT");
    struct link tunnel = *link;
    tunnel.authority = head->authority;
    tunnel.proxy_authorization = head->proxy_authorization;
    tunnel.forwarded = head->forwarded;
    return judge(gate, arena, &tunnel, head->authority, gate_answers_for, out, err) &&
           (out->verdict.refused || open_tunnel(link, head, endpoint, err));
}

static enum connect_outcome word_failure(struct arena *arena, const struct connect_head *head,
                                         const struct err *cause, struct buf *reply)
{
    struct refusal refusal;
    struct err err;
    if (cause->kind == ERR_DENIED && denial_of_stranger(arena, cause, &refusal, &err)) {
        denial_note(STR_NONE, &refusal);
        buf_add_bare_refusal(reply, head->keeps_alive ? CHALLENGE : CHALLENGE CLOSE, &refusal);
        return head->keeps_alive ? CONNECT_CHALLENGED : CONNECT_ENDED;
    }
    if (cause->kind != ERR_INVALID)
        DIAG(DIAG_ERROR, "connect-failed", { "error", str_from(cause->text) });
    buf_add_bare_error(reply,
                       cause->kind == ERR_INVALID ? "400 Bad Request" CLOSE : "503 Service Unavailable" CLOSE,
                       reply_fault_sentence(cause).text);
    return CONNECT_ENDED;
}

enum connect_outcome connect_answer(struct gate *gate, struct wire *wire, struct link *link)
{
    struct err err;
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, &err);
    if (!arena)
        return CONNECT_ENDED;
    struct buf reply = BUF_ON_STACK(BARE_REPLY_MAX);
    struct connect_head head = { 0 };
    struct refusal refusal = { 0 };
    enum connect_outcome outcome = CONNECT_ENDED;
    if (!read_head(wire, arena, &head, &err) || !decide(gate, arena, link, &head, &refusal, &err)) {
        outcome = word_failure(arena, &head, &err, &reply);
    } else if (refusal.verdict.refused) {
        buf_add_bare_refusal(&reply, "403 Sandgate refused this host: it is not one of its registries" CLOSE,
                             &refusal);
    } else {
        buf_adds(&reply, "HTTP/1.1 200 Connection established\r\n\r\n");
        outcome = CONNECT_OPENED;
    }
    return wire_send(wire, buf_text(&reply)) ? outcome : CONNECT_ENDED;
}

void connect_refuse_name(struct gate *gate, const struct link *link, struct str name)
{
    struct err stranger;
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, &stranger);
    struct refusal refusal = { 0 };
    (void)(arena && judge(gate, arena, link, name, NULL, &refusal, &stranger));
}
