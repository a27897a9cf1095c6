#include "http/denial.h"

#include "base/diag.h"
#include "base/emit.h"
#include "http/reply.h"

#include <stdlib.h>

#define REMEMBERED_MAX 1024
#define MEMBERS_MAX (16 * KIB)
#define SLUG_MAX 600
#define REFERENCE_BYTES 8

/* A refusal as it goes out: its rule, its sentence, and its JSON members. */
struct wording {
    enum rule rule;
    struct str error, members;
    int64_t wait_s;
};

/* A redirect comes back within moments, so a small table that overwrites itself will do. The key is the hash
 * of the whole target, whose random reference only the refused client has seen. */
struct denials {
    pthread_mutex_t mutex;
    size_t next;
    struct remembered {
        struct sha256 target;
        struct arena *arena;
        struct wording wording;
    } slots[REMEMBERED_MAX];
};

struct denials *denials_new(struct err *err)
{
    struct denials *denials = calloc(1, sizeof *denials);
    if (denials)
        pthread_mutex_init(&denials->mutex, NULL);
    else
        err_no_memory(err);
    return denials;
}

void denials_free(struct denials *denials)
{
    for (size_t i = 0; denials && i < REMEMBERED_MAX; i++)
        arena_free(denials->slots[i].arena);
    free(denials);
}

static bool copy_wording(struct arena *arena, const struct wording *from, struct wording *to, struct err *err)
{
    to->rule = from->rule;
    return arena_copy(arena, from->error, &to->error, err) &&
           arena_copy(arena, from->members, &to->members, err);
}

static bool remember(struct denials *denials, struct str target, const struct wording *wording,
                     struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(4 * MEMBERS_MAX, err);
    struct remembered fresh = { .target = sha256_of(target) };
    if (!arena || !copy_wording(arena, wording, &fresh.wording, err))
        return false;
    LOCK(&denials->mutex);
    struct remembered *slot = &denials->slots[denials->next++ % REMEMBERED_MAX];
    fresh.arena = arena;
    arena = slot->arena;
    *slot = fresh;
    return true;
}

static bool recall(struct exchange *exchange, struct wording *out)
{
    struct denials *denials = exchange->site->denials;
    struct sha256 target = sha256_of(exchange->local_target);
    struct err err;
    LOCK(&denials->mutex);
    for (size_t i = 0; i < REMEMBERED_MAX; i++)
        if (sha256_eq(&denials->slots[i].target, &target))
            return copy_wording(exchange->arena, &denials->slots[i].wording, out, &err);
    return false;
}

static unsigned status_of(enum rule rule)
{
    switch (rule) {
    case RULE_SANDBOX:
        return MHD_HTTP_UNAUTHORIZED;
    case RULE_READ_ONLY:
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    case RULE_QUOTA:
        return MHD_HTTP_TOO_MANY_REQUESTS;
    case RULE_NOT_FOUND:
        return MHD_HTTP_NOT_FOUND;
    default:
        return MHD_HTTP_FORBIDDEN;
    }
}

static bool send_wording(struct exchange *exchange, unsigned status, const struct wording *wording,
                         const char *location)
{
    bool as_proxy =
        status == MHD_HTTP_UNAUTHORIZED && exchange->is_absolute && !exchange->link->authority.len;
    status = as_proxy ? MHD_HTTP_PROXY_AUTHENTICATION_REQUIRED : status;
    /* RFC 9457, under exactly this type, is all that uv reads of a body. */
    bool as_problem = exchange_client(exchange) == CLIENT_UV;
    struct buf json = buf_start(exchange->arena, 2 * MEMBERS_MAX);
    emit_object(&json, NULL);
    emit_json(&json, NULL, wording->members);
    if (as_problem) {
        emit_int(&json, "status", status);
        emit_str(&json, "detail", wording->error);
    }
    emit_object_end(&json);

    enum rule rule = wording->rule;
    struct buf wait = BUF_ON_STACK(32);
    buf_add_int(&wait, wording->wait_s);
    return !json.failure &&
           reply_text(exchange, status, as_problem ? "application/problem+json" : JSON_TYPE, buf_text(&json),
                      HEADERS({ "Sandgate-Rule", rule_id(rule) }, { "npm-notice", wording->error.ptr },
                              { "Location", location },
                              { "Allow", rule == RULE_READ_ONLY ? "GET, HEAD" : NULL },
                              { as_proxy ? "Proxy-Authenticate" : "WWW-Authenticate",
                                rule == RULE_SANDBOX ? "Basic realm=\"Sandgate\"" : NULL },
                              { "Retry-After", wording->wait_s ? wait.ptr : NULL }));
}

/* The sentence as one path segment that no client needs to escape. */
static void add_slug(struct buf *out, struct str sentence)
{
    str_eat_suffix(&sentence, ".");
    bool in_gap = false;
    for (size_t i = 0; i < MIN(sentence.len, SLUG_MAX); i++) {
        char c = sentence.ptr[i];
        bool kept = ascii_is_alnum(c) || ascii_is_one_of(c, "._@=") ||
                    (c == ':' && i + 1 < sentence.len && ascii_is_digit(sentence.ptr[i + 1]));
        if (kept)
            buf_addf(out, "%s%c", in_gap ? "-" : "", c);
        else if (str_starts(str_skip(sentence, i), " > "))
            buf_adds(out, "-needs");
        in_gap = !kept;
    }
}

static bool redirect(struct exchange *exchange, const struct wording *wording)
{
    struct buf url = buf_start(exchange->arena, 2 * URL_MAX);
    buf_addf(&url, STR_FMT DENIED_ROOT "%s/", STR_ARG(exchange->base), rule_id(wording->rule));
    add_slug(&url, wording->error);
    buf_adds(&url, "?ref=");
    buf_add_random_hex(&url, REFERENCE_BYTES);
    struct str location;
    struct err err;
    if (!buf_finish(&url, &location, &err) ||
        !remember(exchange->site->denials, str_skip(location, exchange->base.len), wording, &err))
        return send_wording(exchange, status_of(wording->rule), wording, NULL);
    return send_wording(exchange, MHD_HTTP_FOUND, wording, location.ptr);
}

static bool word(struct exchange *exchange, const struct refusal *refusal, struct wording *out)
{
    struct buf members = buf_start(exchange->arena, MEMBERS_MAX);
    struct err err;
    refusal_emit(&members, refusal);
    *out = (struct wording){ .rule = rules_leading(refusal->verdict.refused),
                             .error = refusal->error,
                             .wait_s = refusal->wait_s };
    return buf_finish(&members, &out->members, &err);
}

void denial_note(struct str sandbox, const struct refusal *refusal)
{
    DIAG(DIAG_INFO, "refused", { "sandbox", sandbox },
         { "rule", str_from(rule_id(rules_leading(refusal->verdict.refused))) },
         { "package", refusal->package }, { "error", refusal->error });
}

bool denial_send(struct exchange *exchange, const struct refusal *refusal, enum denial_style style)
{
    struct wording wording;
    if (!word(exchange, refusal, &wording))
        return false;
    vitals_note_refusal(gate_vitals(exchange->site->config.gate), refusal);
    if (!refusal->is_quiet)
        denial_note(exchange->caller.id, refusal);
    unsigned status = status_of(wording.rule);
    if (status != MHD_HTTP_FORBIDDEN || style == DENY_PLAINLY)
        return send_wording(exchange, status, &wording, NULL);
    if (style == DENY_AS_ILLEGAL)
        return send_wording(exchange, MHD_HTTP_UNAVAILABLE_FOR_LEGAL_REASONS, &wording, NULL);
    return redirect(exchange, &wording);
}

bool denial_of_stranger(struct arena *arena, const struct err *cause, struct refusal *out, struct err *err)
{
    struct buf why = BUF_ON_STACK(sizeof cause->text + 64);
    buf_addf(&why, "%s; stop, since trying again will not help", cause->text);
    return refusal_of_request(arena, RULE_SANDBOX, why.ptr, out, err);
}

bool denial_send_unknown_sandbox(struct exchange *exchange, const struct err *cause)
{
    struct refusal refusal;
    struct err err;
    return denial_of_stranger(exchange->arena, cause, &refusal, &err) &&
           denial_send(exchange, &refusal, DENY_PLAINLY);
}

bool denial_explain(struct exchange *exchange, struct str rest)
{
    struct wording wording;
    struct refusal refusal;
    struct err err;
    enum rule rule;
    if (!rule_from_id(str_before(rest, '/'), &rule))
        return reply_error(exchange, MHD_HTTP_NOT_FOUND, "Sandgate has no such rule.");
    /* One that was forgotten, or that another gate made, still has its reason in the URL. */
    bool worded =
        recall(exchange, &wording) ||
        (refusal_of_request(exchange->arena, rule, "the URL and /-/why give the reason", &refusal, &err) &&
         word(exchange, &refusal, &wording));
    return worded && send_wording(exchange, MHD_HTTP_FORBIDDEN, &wording, NULL);
}
