/* POST /-/request: a sandbox asks for a review. Nothing here changes what it may have. */
#include "base/emit.h"
#include "base/scan.h"
#include "gate/petition.h"
#include "http/routes.h"
#include "model/purl.h"

#define BODY_MAX (16 * KIB)

static bool read_body(struct exchange *exchange, struct str *package, struct str *note, struct err *err)
{
    struct str body;
    if (!exchange_upload(exchange, &body, err))
        return false;
    if (body.len > BODY_MAX)
        return err_set(err, ERR_INVALID, "the body is longer than %zu bytes", BODY_MAX);
    bool is_json = scan_document(body, &body, err);
    struct str given = is_json ? scan_get(body, "note") : STR_NONE;
    if (is_json && (!scan_text(exchange->arena, scan_get(body, "package"), package, err) ||
                    !scan_text(exchange->arena, given, note, err)))
        return false;
    bool has_fit_note = note->len || !given.len || str_is(given, "\"\"") || str_is(given, "null");
    return (package->len && has_fit_note) ||
           err_set(err, ERR_INVALID,
                   "send JSON such as {\"package\": \"npm:express@5.1.0\", \"note\": \"why\"}");
}

static bool refuse_surplus(struct exchange *exchange, const struct err *cause)
{
    struct refusal refusal;
    struct err err;
    if (!refusal_of_request(exchange->arena, RULE_QUOTA, cause->text, &refusal, &err))
        return routes_fail(exchange, &err);
    refusal.action = "stop";
    refusal.is_quiet = true;
    return denial_send(exchange, &refusal, DENY_PLAINLY);
}

static unsigned emit_receipt(struct buf *json, const struct concern *concern,
                             const struct review_receipt *receipt)
{
    bool is_denied = receipt->state == REVIEW_DENIED;
    struct buf purl = BUF_ON_STACK(PURL_TEXT_MAX);
    buf_add_purl(&purl, concern->ecosystem.ptr, concern->name, concern->version);
    emit_cstr(json, "state", review_state_word(receipt->state));
    emit_cstr(json, "message",
              is_denied ? "A reviewer has denied this; use another package or version."
                        : "A reviewer has been asked; once it is approved, the same install will pass.");
    emit_int(json, "review", receipt->id);
    emit_str(json, "package", buf_text(&purl));
    emit_str(json, "rule", concern->rule);
    if (concern->eligible_ms != TIME_NEVER)
        emit_cstr(json, "eligible_at", time_text_seconds(concern->eligible_ms).text);
    emit_int(json, "log_index", receipt->index);
    return is_denied ? MHD_HTTP_OK : MHD_HTTP_ACCEPTED;
}

static unsigned emit_answer(struct buf *json, const struct petition_answer *answer)
{
    if (answer->concern)
        return emit_receipt(json, answer->concern, &answer->receipt);
    bool is_refused = answer->refusal.verdict.refused;
    emit_cstr(json, "state", is_refused ? "final" : "allowed");
    emit_cstr(json, "message",
              is_refused ? "No reviewer can lift this refusal."
                         : "Nothing keeps this from the sandbox; if an install failed, name the package and "
                           "version that were refused.");
    if (is_refused)
        refusal_emit(json, &answer->refusal);
    return is_refused ? MHD_HTTP_CONFLICT : MHD_HTTP_OK;
}

bool request_route(struct exchange *exchange)
{
    struct str package = STR_NONE, note = STR_NONE, text;
    struct petition_answer answer;
    struct err err;
    if (!str_is(exchange->method, "POST"))
        return reply_error_with(exchange, MHD_HTTP_METHOD_NOT_ALLOWED,
                                "Sandgate takes a POST here, with a package and a note as JSON.",
                                HEADERS({ "Allow", "POST" }));
    if (!read_body(exchange, &package, &note, &err) ||
        !gate_petition(exchange->site->config.gate, exchange->arena, &exchange->caller, package, note,
                       &answer, &err))
        return err.kind == ERR_TAKEN ? refuse_surplus(exchange, &err) : routes_fail(exchange, &err);
    struct buf json = buf_start(exchange->arena, 4 * BODY_MAX);
    emit_object(&json, NULL);
    unsigned status = emit_answer(&json, &answer);
    emit_object_end(&json);
    return buf_finish(&json, &text, &err) ? reply_text(exchange, status, JSON_TYPE, text, NULL)
                                          : reply_fault(exchange, &err);
}
