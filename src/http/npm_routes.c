#include "base/emit.h"
#include "gate/npm_keys.h"
#include "http/negotiate.h"
#include "http/routes.h"
#include "model/names.h"
#include "model/semver.h"
#include "npm/npm.h"
#include "npm/tarball_path.h"

#define TARBALL_NAME_MAX (PACKAGE_NAME_MAX + SEMVER_TEXT_MAX + sizeof "-.tgz")

static enum denial_style denial_style(const struct exchange *exchange)
{
    return exchange_client(exchange) == CLIENT_SHOWS_ONLY_URL ? DENY_BY_REDIRECT : DENY_PLAINLY;
}

static bool check_part(const char *what, struct str text, size_t limit, struct err *err)
{
    return (text.len <= limit && str_is_word(text, "._-+~!*'()")) ||
           err_set(err, ERR_INVALID, "the %s is malformed", what);
}

static bool answer_listing(struct exchange *exchange, struct str name, const struct form *form,
                           struct str selector)
{
    struct ask ask = routes_ask(exchange, &ecosystem_npm, PATIENCE_MS);
    ask.name = name;
    ask.form = form;
    ask.selector = selector;
    AUTO(answer_release) struct answer answer = ANSWER_NONE;
    struct err err;
    bool ok = npm_name_check(name, &err) && check_part("version or tag", selector, SEMVER_TEXT_MAX, &err) &&
              gate_listing(exchange->site->config.gate, exchange->arena, &ask, &answer, &err);
    return routes_deliver(exchange, &answer, ok ? NULL : &err, denial_style(exchange));
}

static const struct form *packument_form(const struct exchange *exchange)
{
    struct str accept = exchange_header(exchange, "Accept");
    struct acceptance abbreviated = negotiate_acceptance(accept, npm_abbreviated_packument.content_type);
    struct acceptance full = negotiate_acceptance(accept, npm_full_packument.content_type);
    bool prefers_abbreviated =
        abbreviated.named && abbreviated.quality && abbreviated.quality >= full.quality;
    return prefers_abbreviated ? &npm_abbreviated_packument : &npm_full_packument;
}

static bool answer_whoami(struct exchange *exchange)
{
    struct buf json = BUF_ON_STACK(KIB);
    emit_object(&json, NULL);
    emit_str(&json, "username", exchange->caller.id);
    emit_object_end(&json);
    return reply_text(exchange, MHD_HTTP_OK, JSON_TYPE, buf_text(&json), NULL);
}

bool npm_route_keys(struct exchange *exchange)
{
    struct ask ask = routes_ask(exchange, &ecosystem_npm, PATIENCE_MS);
    struct str json;
    struct err err;
    return gate_npm_keys(exchange->site->config.gate, exchange->arena, &ask, &json, &err)
               ? reply_text(exchange, MHD_HTTP_OK, JSON_TYPE, json, NULL)
               : routes_fail(exchange, &err);
}

static bool answer_service(struct exchange *exchange, struct str rest)
{
    if (str_is(rest, "ping"))
        return reply_text(exchange, MHD_HTTP_OK, JSON_TYPE, STR("{}"), NULL);
    if (str_is(rest, "whoami"))
        return answer_whoami(exchange);

    if (str_is(rest, "v1/search"))
        return reply_error(exchange, MHD_HTTP_NOT_FOUND,
                           "Sandgate does not search, since only package names may leave a sandbox.");
    if (str_eat(&rest, "package/") && str_eat_suffix(&rest, "/dist-tags"))
        return answer_listing(exchange, rest, &npm_dist_tags, STR_NONE);
    return routes_unknown(exchange);
}

bool npm_route(struct exchange *exchange, struct str rest)
{
    if (str_eat(&rest, "-/"))
        return answer_service(exchange, rest);
    if (!rest.len)
        return routes_unknown(exchange);
    struct str name = npm_eat_name(&rest);
    str_eat_suffix(&rest, "/");
    return answer_listing(exchange, name, rest.len ? &npm_manifest : packument_form(exchange), rest);
}

bool npm_route_tarball(struct exchange *exchange, const struct file_path *tarball)
{
    struct ask ask = routes_ask(exchange, &ecosystem_npm, PATIENCE_MS);
    ask.name = tarball->name;
    ask.file_name = tarball->file_name;
    ask.expected = digest_from_integrity(exchange_header(exchange, "pacote-integrity"));
    AUTO(answer_release) struct answer answer = ANSWER_NONE;
    struct err err;
    bool ok = npm_name_check(ask.name, &err) &&
              check_part("file name", ask.file_name, TARBALL_NAME_MAX, &err) &&
              gate_file(exchange->site->config.gate, exchange->arena, &ask, &answer, &err);
    return routes_deliver(exchange, &answer, ok ? NULL : &err, denial_style(exchange));
}

bool npm_find_attestations(struct str path, struct str *release)
{
    for (; path.len; path = str_skip(path, 1 + str_before(str_skip(path, 1), '/').len)) {
        *release = path;
        if (str_eat(release, NPM_ATTESTATIONS_PATH))
            return true;
    }
    return false;
}

bool npm_route_attestations(struct exchange *exchange, struct str release)
{
    struct ask ask = routes_ask(exchange, &ecosystem_npm, PATIENCE_MS);
    struct str version = STR_NONE;
    str_cut_last(release, '@', &ask.name, &version);
    AUTO(answer_release) struct answer answer = ANSWER_NONE;
    struct err err;
    bool ok = npm_name_check(ask.name, &err) && check_part("version", version, SEMVER_TEXT_MAX, &err) &&
              arena_printf(exchange->arena, &ask.file_name, &err, STR_FMT "-" STR_FMT ".tgz",
                           STR_ARG(str_after_last(ask.name, '/')), STR_ARG(version)) &&
              gate_attestations(exchange->site->config.gate, exchange->arena, &ask, &answer, &err);
    return routes_deliver(exchange, &answer, ok ? NULL : &err, DENY_PLAINLY);
}
