#include "upstream/fetch.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/units.h"
#include "upstream/transfers.h"

#include <stdlib.h>

#define REDIRECTS_MAX 8
#define HEADER_VALUE_MAX 256
#define HEADER_BYTES_MAX (256 * KIB)
#define IGNORED_BODY_MAX ((int64_t)MIB)
#define SLOWEST_BYTES_PER_SECOND 32L /* below this, a trickle counts as silence */
#define DOCUMENT_TIME_MAX_MS (10 * MINUTE_MS)
#define FILE_TIME_MAX_MS (4 * HOUR_MS)

DEFINE_AUTO(CURL *, curl_easy_cleanup);
DEFINE_AUTO(struct curl_slist *, curl_slist_free_all);

struct fetcher {
    struct fetcher_config config;
    struct transfers *transfers;
    char mark[33];
};

/* One request and its answer; a redirect starts another. */
struct hop {
    const struct fetch_request *request;
    struct arena *arena;
    CURL *handle;
    struct fetch_response response;
    struct str location;
    size_t header_bytes;
    struct err stop; /* why a callback ended the transfer */
};

struct fetcher *fetcher_new(const struct fetcher_config *config, struct err *err)
{
    struct fetcher *fetcher = malloc(sizeof *fetcher);
    if (!fetcher) {
        err_no_memory(err);
        return NULL;
    }
    *fetcher = (struct fetcher){ .config = *config, .transfers = transfers_start(err) };
    if (!fetcher->transfers) {
        free(fetcher);
        return NULL;
    }
    struct buf mark = buf_fixed(fetcher->mark, sizeof fetcher->mark);
    buf_add_random_hex(&mark, 16);
    return fetcher;
}

void fetcher_stop(struct fetcher *fetcher)
{
    transfers_abort(fetcher->transfers);
}

void fetcher_free(struct fetcher *fetcher)
{
    if (fetcher)
        transfers_free(fetcher->transfers);
    free(fetcher);
}

const char *fetcher_mark(const struct fetcher *fetcher)
{
    return fetcher->mark;
}

static bool keep_header(struct hop *hop, struct str name, struct str value)
{
    struct fetch_response *response = &hop->response;
    if (str_is_nocase(name, "content-length") || str_is_nocase(name, "transfer-encoding"))
        response->delimited = true;
    if (str_is_nocase(name, "content-type"))
        response->is_html = str_is_nocase(str_trim(str_before(value, ';')), "text/html");
    if (str_is_nocase(name, "location"))
        return arena_copy(hop->arena, value, &hop->location, &hop->stop);

    struct str *kept = str_is_nocase(name, "etag")            ? &response->etag
                       : str_is_nocase(name, "last-modified") ? &response->last_modified
                                                              : NULL;
    return !kept || value.len > HEADER_VALUE_MAX || str_has_control(value) ||
           arena_copy(hop->arena, value, kept, &hop->stop);
}

static size_t on_header(char *bytes, size_t size, size_t count, void *context)
{
    struct hop *hop = context;
    struct str line = { bytes, size * count }, name, value;
    hop->header_bytes += line.len;
    if (hop->header_bytes > HEADER_BYTES_MAX)
        return err_set(&hop->stop, ERR_UPSTREAM, "its headers are over the limit of %zu bytes",
                       HEADER_BYTES_MAX);
    if (str_starts(line, "HTTP/")) /* what came before was a proxy's, or an interim answer's */
        hop->response = (struct fetch_response){ .delimited = !str_starts(line, "HTTP/1") };
    else if (str_cut(line, ':', &name, &value) && !keep_header(hop, name, str_trim(value)))
        return 0;
    return line.len;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct hop *hop = context;
    struct str chunk = { bytes, size * count };
    long status = 0;
    curl_easy_getinfo(hop->handle, CURLINFO_RESPONSE_CODE, &status);
    int64_t limit = status == 200 ? hop->request->limit : IGNORED_BODY_MAX;
    hop->response.size += (int64_t)chunk.len;
    if (hop->response.size > limit)
        return err_set(&hop->stop, ERR_UPSTREAM, "its answer is over the limit of %s", size_text(limit).text);
    if (status == 200 && !fd_write(hop->request->fd, chunk, &hop->stop))
        return err_wrap(&hop->stop, "cache a download");
    return chunk.len;
}

static bool add_header(struct hop *hop, struct curl_slist **headers, const char *name, struct str value,
                       struct err *err)
{
    struct str line;
    if (!value.len)
        return true;
    if (!arena_printf(hop->arena, &line, err, "%s: " STR_FMT, name, STR_ARG(value)))
        return false;
    struct curl_slist *longer = curl_slist_append(*headers, line.ptr);
    if (!longer)
        return err_no_memory(err);
    *headers = longer;
    return true;
}

static bool make_headers(struct fetcher *fetcher, struct hop *hop, const struct url *url,
                         struct curl_slist **headers, struct err *err)
{
    const struct fetch_request *request = hop->request;
    bool own_origin = str_eq(url->origin, request->upstream->url.origin);
    return add_header(hop, headers, "Accept", str_from(request->accept), err) &&
           add_header(hop, headers, "Accept-Encoding", request->accept ? STR_NONE : STR("identity"), err) &&
           add_header(hop, headers, "If-None-Match", request->etag, err) &&
           add_header(hop, headers, "If-Modified-Since",
                      request->etag.len ? STR_NONE : request->last_modified, err) &&
           add_header(hop, headers, FETCH_LOOP_HEADER, str_from(fetcher->mark), err) &&
           add_header(hop, headers, "Authorization", own_origin ? request->upstream->authorization : STR_NONE,
                      err);
}

static bool configure(struct fetcher *fetcher, struct hop *hop, const struct url *url,
                      struct curl_slist *headers)
{
    CURL *handle = hop->handle;
    const struct fetch_request *request = hop->request;
    long silence_ms = (long)fetcher->config.silence_ms;
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, hop);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, hop);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PIPEWAIT, (long)url->secure);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, silence_ms);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, SLOWEST_BYTES_PER_SECOND);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (silence_ms + 999) / 1000);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS,
                     (long)(request->accept ? DOCUMENT_TIME_MAX_MS : FILE_TIME_MAX_MS));

    /* These copy their text, so they can fail. */
    const char *ca_file = request->upstream->ca_file;
    return !curl_easy_setopt(handle, CURLOPT_URL, url->text.ptr) &&
           !curl_easy_setopt(handle, CURLOPT_USERAGENT, "sandgate/" SANDGATE_VERSION) &&
           (!request->accept || !curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "gzip")) &&
           (!ca_file || !curl_easy_setopt(handle, CURLOPT_CAINFO, ca_file));
}

static bool explain(const struct hop *hop, CURLcode result, struct err *err)
{
    if (hop->stop.kind) {
        *err = hop->stop;
        return false;
    }
    switch (result) {
    case CURLE_ABORTED_BY_CALLBACK:
        return err_set(err, ERR_UNAVAILABLE, "the gate is stopping");
    case CURLE_PARTIAL_FILE:
        return err_set(err, ERR_UPSTREAM, "its answer was cut short");
    case CURLE_PEER_FAILED_VERIFICATION:
        return err_set(err, ERR_UPSTREAM, "its TLS certificate is not trusted (a private CA needs ca_file)");
    default:
        return err_set(err, ERR_UPSTREAM, "%s", curl_easy_strerror(result));
    }
}

static bool perform(struct fetcher *fetcher, struct hop *hop, const struct url *url, struct err *err)
{
    AUTO(curl_slist_free_all) struct curl_slist *headers = NULL;
    AUTO(curl_easy_cleanup) CURL *handle = hop->handle = curl_easy_init();
    if (!make_headers(fetcher, hop, url, &headers, err))
        return false;
    if (!handle || !configure(fetcher, hop, url, headers))
        return err_no_memory(err);
    CURLcode result = transfers_perform(fetcher->transfers, handle);
    if (result != CURLE_OK)
        return explain(hop, result, err);
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &hop->response.status);
    hop->response.url = url->text;
    return true;
}

static bool is_redirect(long status)
{
    return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

static bool follow(struct fetcher *fetcher, struct arena *arena, const struct fetch_request *request,
                   struct fetch_response *out, struct err *err)
{
    struct str base = request->base, link = request->link;
    for (int redirects = 0; redirects <= REDIRECTS_MAX; redirects++) {
        struct url url;
        if (!url_resolve(arena, base, link, &url, err))
            return err->kind == ERR_INVALID &&
                   err_set(err, ERR_UPSTREAM, "it gave a link that is %s", err->text);
        if (request->upstream->url.secure && !url.secure)
            return err_set(err, ERR_UPSTREAM, "it points from https to plain http");

        struct hop hop = { .request = request, .arena = arena };
        if (!perform(fetcher, &hop, &url, err))
            return false;
        if (!is_redirect(hop.response.status) || !hop.location.len) {
            *out = hop.response;
            return true;
        }
        base = url.text;
        link = hop.location;
    }
    return err_set(err, ERR_UPSTREAM, "it redirects more than %d times", REDIRECTS_MAX);
}

bool fetch(struct fetcher *fetcher, struct arena *arena, const struct fetch_request *request,
           struct fetch_response *out, struct err *err)
{
    if (fetcher->config.offline)
        return err_set(err, ERR_UNAVAILABLE, "the gate is offline, and this is not in its cache");
    return follow(fetcher, arena, request, out, err) ||
           (err->kind == ERR_UPSTREAM && upstream_blame(request->upstream, err));
}

bool fetch_was_turned_away(long status)
{
    return status == 401 || status == 403;
}

bool fetch_unexpected(const struct upstream *upstream, long status, struct err *err)
{
    const char *meaning = "";
    if (fetch_was_turned_away(status))
        meaning = upstream->authorization.len ? ", so it does not accept the gate's credential"
                                              : ", and the gate has no credential for it";
    else if (status == 508)
        meaning = ", so it leads back to this gate";
    err_set(err, ERR_UPSTREAM, "it answered HTTP %ld%s", status, meaning);
    return upstream_blame(upstream, err);
}
