#include "upstream/s3.h"

#include "base/clock.h"
#include "base/fs.h"
#include "upstream/handle.h"
#include "upstream/transfers.h"

#define OLDEST_LIBCURL 0x075800 /* 7.88 signs over the payload's hash if we give that as a header */
#define REQUEST_MEMORY_MAX (4 * MIB)
#define COMPLAINT_KEPT 1024
#define COMPLAINT_MAX (64 * KIB)
#define CODE_MAX 48
#define SLOWEST_GET_BYTES_PER_MS 1024 /* any slower, and the upstream is the better source */
#define SLOWEST_PUT_BYTES_PER_MS 128
#define PUT_SILENCE_MS MINUTE_MS /* a server may take a while to store what it has received */
#define WRONG_MD5 "AAAAAAAAAAAAAAAAAAAAAA=="

struct exchange {
    const struct s3_config *config;
    const struct s3_request *request;
    CURL *handle;
    CURLcode result;
    long status;
    int64_t size; /* of the object, as far as it has come or gone */
    struct buf complaint;
    size_t complaint_size;
    struct err stop; /* why a callback ended the transfer */
};

bool s3_check_library(struct err *err)
{
    const curl_version_info_data *library = curl_version_info(CURLVERSION_NOW);
    return library->version_num >= OLDEST_LIBCURL ||
           err_set(err, ERR_INVALID, "it needs libcurl 7.88 or later, and this is %s", library->version);
}

static bool take_part(struct exchange *exchange, struct str part, struct err *err)
{
    const struct s3_request *request = exchange->request;
    exchange->size += (int64_t)part.len;
    if (exchange->size > request->size)
        return err_set(err, ERR_MISMATCH, "it is too large");
    if (request->meter.add && !request->meter.add(request->meter.context, (int64_t)part.len, err))
        return false;
    if (request->body.fd >= 0)
        return fd_write(request->body.fd, part, err) || err_wrap(err, "cache a download");
    buf_add(request->body.text, part);
    return true;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct exchange *exchange = context;
    struct str part = { bytes, size * count };
    curl_easy_getinfo(exchange->handle, CURLINFO_RESPONSE_CODE, &exchange->status);
    if (exchange->status == 200 && exchange->request->method == S3_GET)
        return take_part(exchange, part, &exchange->stop) ? part.len : 0;
    buf_add(&exchange->complaint, str_head(part, COMPLAINT_KEPT - exchange->complaint.len));
    exchange->complaint_size += part.len;
    return exchange->complaint_size <= COMPLAINT_MAX ? part.len : 0;
}

static size_t on_room(char *bytes, size_t size, size_t count, void *context)
{
    struct exchange *exchange = context;
    const struct s3_body *body = &exchange->request->body;
    size_t length = MIN(size * count, (size_t)(exchange->request->size - exchange->size));
    if (body->fd < 0)
        memcpy(bytes, body->text->ptr + exchange->size, length);
    else if (!fd_read_at(body->fd, exchange->size, bytes, length, &exchange->stop))
        return CURL_READFUNC_ABORT;
    exchange->size += (int64_t)length;
    return length;
}

/* libcurl starts a request over when the connection that it had kept turns out to be dead. */
static int on_rewind(void *context, curl_off_t offset, int origin)
{
    (void)origin;
    ((struct exchange *)context)->size = offset;
    return CURL_SEEKFUNC_OK;
}

/* Left alone, libcurl 7.88 sends no hash of the payload and signs over that of an empty one. */
static bool make_headers(struct arena *arena, const struct s3_request *request, const struct s3_key *key,
                         struct curl_slist **headers, struct err *err)
{
    struct sha256 payload = request->method == S3_PUT ? request->sha256 : sha256_of(STR(""));
    return handle_add_header(arena, headers, "x-amz-content-sha256", str_from(sha256_hex(&payload).text),
                             err) &&
           handle_add_header(arena, headers, "x-amz-security-token", key->token, err) &&
           handle_add_header(arena, headers, "Content-MD5", request->is_trial ? STR(WRONG_MD5) : STR_NONE,
                             err);
}

static void configure_bodies(struct exchange *exchange)
{
    CURL *handle = exchange->handle;
    curl_easy_setopt(handle, CURLOPT_NOBODY, (long)(exchange->request->method == S3_HEAD));
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, exchange);
    if (exchange->request->method != S3_PUT)
        return;
    curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, (curl_off_t)exchange->request->size);
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, on_room);
    curl_easy_setopt(handle, CURLOPT_READDATA, exchange);
    curl_easy_setopt(handle, CURLOPT_SEEKFUNCTION, on_rewind);
    curl_easy_setopt(handle, CURLOPT_SEEKDATA, exchange);
}

static void configure_times(const struct exchange *exchange)
{
    CURL *handle = exchange->handle;
    bool is_put = exchange->request->method == S3_PUT;
    int64_t timeout_ms = exchange->config->timeout_ms, silence_ms = is_put ? PUT_SILENCE_MS : timeout_ms;
    int64_t allowed_ms =
        exchange->request->size / (is_put ? SLOWEST_PUT_BYTES_PER_MS : SLOWEST_GET_BYTES_PER_MS);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)timeout_ms);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)(timeout_ms + allowed_ms));
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, (long)KIB);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)((silence_ms + SECOND_MS - 1) / SECOND_MS));
}

static bool sign(CURL *handle, const char *region, const struct s3_key *key)
{
    struct buf scope = BUF_ON_STACK(KIB);
    buf_addf(&scope, "aws:amz:%s:s3", region);
    return !curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, scope.ptr) &&
           !curl_easy_setopt(handle, CURLOPT_USERNAME, key->id.ptr) &&
           !curl_easy_setopt(handle, CURLOPT_PASSWORD, key->secret.ptr);
}

/* Of all that an error's body says, only this is repeated: the rest may quote the request, key and token. */
static struct str error_code(const struct exchange *exchange)
{
    const char *tag = strstr(exchange->complaint.ptr, "<Code>");
    struct str rest = str_skip(str_from(tag), strlen("<Code>")), code = str_eat_while(&rest, ascii_is_alpha);
    return str_starts(rest, "</Code>") && code.len <= CODE_MAX ? code : STR_NONE;
}

static bool explain_status(const struct exchange *exchange, struct err *err)
{
    const struct s3_request *request = exchange->request;
    struct str code = error_code(exchange);
    long status = exchange->status;
    if (request->is_trial && (str_is(code, "BadDigest") || str_is(code, "InvalidDigest")))
        return true;
    if (status == 404 && request->method != S3_PUT && !str_is(code, "NoSuchBucket"))
        return err_set(err, ERR_NOT_FOUND, "the bucket does not have it");
    bool is_elsewhere = status / 100 == 3 || str_is(code, "AuthorizationHeaderMalformed");
    return err_set(err, ERR_UPSTREAM, "it answered HTTP %ld%s" STR_FMT "%s", status, code.len ? " " : "",
                   STR_ARG(code), is_elsewhere ? ", so it may be in another region" : "");
}

static bool conclude(struct exchange *exchange, bool is_proxied, struct err *err)
{
    curl_easy_getinfo(exchange->handle, CURLINFO_RESPONSE_CODE, &exchange->status);
    if (exchange->stop.kind) {
        *err = exchange->stop;
        return false;
    }
    if (is_proxied && !handle_check_proxy(exchange->handle, exchange->result, err))
        return false;
    if (exchange->status > 200)
        return explain_status(exchange, err);
    if (exchange->result != CURLE_OK)
        return handle_explain(exchange->result, err);
    if (exchange->request->method == S3_HEAD)
        curl_easy_getinfo(exchange->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &exchange->size);
    return true;
}

static bool attempt(struct transfers *transfers, struct exchange *exchange, struct err *err)
{
    static const struct outbound_proxy proxy = { PROXY_OF_ENVIRONMENT };
    const struct s3_config *config = exchange->config;
    struct s3_key key = config->key;
    struct url url;
    AUTO(arena_free) struct arena *arena = arena_new(REQUEST_MEMORY_MAX, err);
    if (!arena || !url_resolve(arena, config->url.text, str_from(exchange->request->object), &url, err))
        return false;
    if (config->key_file && !s3_key_from_file(arena, config->key_file, config->profile, &key, err))
        return err_as(err, ERR_UPSTREAM);
    AUTO(curl_slist_free_all) struct curl_slist *headers = NULL;
    AUTO(curl_easy_cleanup) CURL *handle = exchange->handle = curl_easy_init();
    if (!make_headers(arena, exchange->request, &key, &headers, err))
        return false;
    if (!handle || !handle_aim(handle, &url, &proxy, config->ca_file) || !sign(handle, config->region, &key))
        return err_no_memory(err);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    configure_bodies(exchange);
    configure_times(exchange);
    exchange->result = transfers_perform(transfers, handle);
    return conclude(exchange, outbound_proxy_for(&proxy, &url), err);
}

/* S3 gives a 500 or a 503, or drops a connection, now and then. */
static bool may_pass(const struct exchange *exchange)
{
    CURLcode result = exchange->result;
    bool was_dropped =
        result == CURLE_GOT_NOTHING || result == CURLE_SEND_ERROR || result == CURLE_RECV_ERROR;
    return exchange->status >= 500 || (was_dropped && exchange->status < 200);
}

bool s3_perform(struct transfers *transfers, const struct s3_config *config, const struct s3_request *request,
                int64_t *size, struct err *err)
{
    for (bool is_first = true;; is_first = false) {
        struct exchange exchange = { config, request, .complaint = BUF_ON_STACK(COMPLAINT_KEPT) };
        if (attempt(transfers, &exchange, err)) {
            *size = exchange.size;
            return true;
        }
        if (!is_first || !may_pass(&exchange))
            return false;
    }
}
