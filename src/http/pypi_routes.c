#include "base/encoding.h"
#include "http/negotiate.h"
#include "http/routes.h"
#include "model/dist_file.h"
#include "model/names.h"
#include "pypi/file_path.h"
#include "pypi/pypi.h"

/* pip gives up after 15 silent seconds, but follows redirects. These stay below each client's own limit. */
#define WAIT_REDIRECTS_MAX 25
#define UV_WAIT_REDIRECTS_MAX 8

/* Among equals, a type that the client named beats those above it; one that fits a wildcard does not. */
static const struct offer {
    const char *media_type;
    const struct form *form;
} offers[] = {
    { "text/html", &pypi_plain_html_page },
    { "application/vnd.pypi.simple.latest+html", &pypi_html_page },
    { "application/vnd.pypi.simple.v1+html", &pypi_html_page },
    { "application/json", &pypi_json_page },
    { "application/vnd.pypi.simple.latest+json", &pypi_json_page },
    { "application/vnd.pypi.simple.v1+json", &pypi_json_page },
};

/* Null if the client takes none of them. */
static const struct form *choose_form(const struct exchange *exchange)
{
    struct str accept = exchange_parameter(exchange, "format");
    struct err malformed;
    if (!accept.len || !percent_decode(exchange->arena, accept, &accept, &malformed))
        accept = exchange_header(exchange, "Accept");
    const struct form *chosen = accept.len ? NULL : offers[0].form;
    int best = 0;
    for (size_t i = 0; i < COUNT(offers); i++) {
        struct acceptance acceptance = negotiate_acceptance(accept, offers[i].media_type);
        if (acceptance.quality > best || (best && acceptance.quality == best && acceptance.named)) {
            chosen = offers[i].form;
            best = acceptance.quality;
        }
    }
    return chosen;
}

static int64_t waits_so_far(const struct exchange *exchange)
{
    int64_t count;
    return str_to_int(exchange_parameter(exchange, "wait"), &count) ? count : 0;
}

static bool may_redirect(const struct exchange *exchange)
{
    return waits_so_far(exchange) <
           (exchange_client(exchange) == CLIENT_UV ? UV_WAIT_REDIRECTS_MAX : WAIT_REDIRECTS_MAX);
}

static struct ask start_ask(struct exchange *exchange)
{
    return routes_ask(exchange, &ecosystem_pypi,
                      may_redirect(exchange) ? exchange->site->config.redirect_after_ms : PATIENCE_MS);
}

static bool redirect_to_wait(struct exchange *exchange)
{
    struct str format = exchange_parameter(exchange, "format");
    struct buf location = buf_start(exchange->arena, 4 * URL_MAX);
    buf_add(&location, exchange->base);
    buf_add_percent(&location, exchange->path, "/");
    buf_adds(&location, "?wait=");
    buf_add_int(&location, waits_so_far(exchange) + 1);
    buf_adds(&location, format.len ? "&format=" : "");
    buf_add_percent(&location, format, "%+/");
    return !location.failure && reply_text(exchange, MHD_HTTP_TEMPORARY_REDIRECT, "text/plain", STR_NONE,
                                           HEADERS({ "Location", location.ptr }));
}

static bool deliver(struct exchange *exchange, struct answer *answer, const struct err *err,
                    enum denial_style style)
{
    if (err && err->kind == ERR_PENDING && may_redirect(exchange))
        return redirect_to_wait(exchange);
    answer->notice = STR_NONE; /* a yank carries the reason */
    return routes_deliver(exchange, answer, err, style);
}

static bool answer_root(struct exchange *exchange, const struct form *form)
{
    struct buf page = BUF_ON_STACK(KIB);
    form->render(&page, &(struct view){ 0 });
    return reply_text(exchange, MHD_HTTP_OK, form->content_type, buf_text(&page), NULL);
}

bool pypi_route_index(struct exchange *exchange, struct str rest)
{
    struct ask ask = start_ask(exchange);
    ask.form = choose_form(exchange);
    ask.lists_refused = exchange_client(exchange) != CLIENT_UV;
    if (!ask.form)
        return reply_error(exchange, MHD_HTTP_NOT_ACCEPTABLE,
                           "Sandgate serves version 1 of the simple API, as JSON or HTML.");
    if (!rest.len)
        return answer_root(exchange, ask.form);

    str_eat_suffix(&rest, "/");
    AUTO(answer_release) struct answer answer = ANSWER_NONE;
    struct err err;
    bool ok = pypi_name_normalize(exchange->arena, rest, &ask.name, &err) &&
              gate_listing(exchange->site->config.gate, exchange->arena, &ask, &answer, &err);
    return deliver(exchange, &answer, ok ? NULL : &err, DENY_AS_ILLEGAL);
}

static bool check_file_name(struct str name, struct err *err)
{
    return (name.len && name.len <= DIST_FILE_NAME_MAX && str_is_word(name, "._-+!")) ||
           err_set(err, ERR_INVALID, "the file name is malformed");
}

bool pypi_route_part(struct exchange *exchange, const struct file_path *file)
{
    static __typeof__(gate_file) *const servers[] = {
        [PART_FILE] = gate_file,
        [PART_SIDECAR] = gate_sidecar,
        [PART_ATTESTATIONS] = gate_attestations,
    };
    struct ask ask = start_ask(exchange);
    ask.file_name = file->file_name;
    ask.looks_ahead = exchange_client(exchange) == CLIENT_UV;
    AUTO(answer_release) struct answer answer = ANSWER_NONE;
    struct err err;
    bool ok = pypi_name_normalize(exchange->arena, file->name, &ask.name, &err) &&
              check_file_name(ask.file_name, &err) &&
              servers[file->part](exchange->site->config.gate, exchange->arena, &ask, &answer, &err);
    return deliver(exchange, &answer, ok ? NULL : &err, DENY_BY_REDIRECT);
}

bool pypi_route_file(struct exchange *exchange, struct str rest)
{
    struct file_path file = { .name = rest };
    str_cut(rest, '/', &file.name, &file.file_name);
    file.part = pypi_eat_part(&file.file_name);
    return pypi_route_part(exchange, &file);
}

bool pypi_find_legacy(struct str path, struct pypi_release *out)
{
    struct pep440 version;
    str_eat_suffix(&path, "/");
    *out = (struct pypi_release){ 0 };
    if (!str_eat_suffix(&path, "/json") || !str_cut_last(path, '/', &path, &out->name))
        return false;
    if (str_ends(path, "/pypi"))
        return true;
    out->version = out->name;
    return out->version.len <= DIST_FILE_NAME_MAX && str_is_word(out->version, "._-+!") &&
           pep440_parse(out->version, &version) && str_cut_last(path, '/', &path, &out->name) &&
           str_ends(path, "/pypi");
}

/* To Poetry a refusal here means that there is no such release, so it gets files whose download explains. */
bool pypi_route_legacy(struct exchange *exchange, const struct pypi_release *release)
{
    struct ask ask = start_ask(exchange);
    ask.form = &pypi_legacy_json;
    ask.selector = release->version;
    ask.lists_refused = exchange_client(exchange) == CLIENT_POETRY;
    AUTO(answer_release) struct answer answer = ANSWER_NONE;
    struct err err;
    bool ok = pypi_name_normalize(exchange->arena, release->name, &ask.name, &err) &&
              gate_listing(exchange->site->config.gate, exchange->arena, &ask, &answer, &err);
    return deliver(exchange, &answer, ok ? NULL : &err, DENY_PLAINLY);
}
