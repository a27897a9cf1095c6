#include "webhook/post.h"

#include "upstream/handle.h"

#define IGNORED_BODY_MAX (64 * KIB)

static bool make_headers(struct arena *arena, const struct webhook *webhook, const struct message *message,
                         struct curl_slist **headers, struct err *err)
{
    struct buf seconds = BUF_ON_STACK(32);
    buf_add_int(&seconds, clock_now(&system_clock) / SECOND_MS);
    struct str timestamp = buf_text(&seconds), signature;
    return signature_make(arena, &webhook->keys, message->id, timestamp, message->body, &signature, err) &&
           handle_add_header(arena, headers, "Content-Type", STR("application/json"), err) &&
           handle_add_header(arena, headers, "webhook-id", message->id, err) &&
           handle_add_header(arena, headers, "webhook-timestamp", timestamp, err) &&
           handle_add_header(arena, headers, "webhook-signature", signature, err);
}

/* A short body is read to its end, which keeps the connection. */
static size_t ignore_body(__attribute__((unused)) char *bytes, size_t size, size_t count, void *context)
{
    size_t *ignored = context;
    *ignored += size * count;
    return *ignored <= IGNORED_BODY_MAX ? size * count : 0;
}

static bool configure(CURL *handle, const struct webhook *webhook, struct str body,
                      struct curl_slist *headers, size_t *ignored)
{
    const struct url *url = &webhook->url;
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, (long)body.len);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body.ptr);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, ignore_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, ignored);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)POST_TIME_MAX_MS);
    return handle_aim(handle, url, &webhook->proxy, webhook->ca_file) &&
           ((!url->user.len && !url->password.len) ||
            (!curl_easy_setopt(handle, CURLOPT_USERNAME, url->user.ptr) &&
             !curl_easy_setopt(handle, CURLOPT_PASSWORD, url->password.ptr)));
}

/* Once there is a status, it no longer matters how the transfer ended. */
static bool read_answer(CURL *handle, CURLcode result, struct attempt *attempt, struct err *err)
{
    long status = 0;
    curl_off_t wait_s = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &wait_s);
    if (status < 200)
        return handle_explain(result ? result : CURLE_GOT_NOTHING, err);
    attempt->status = status;
    attempt->wait_ms = MAX(0, MIN(wait_s, INT32_MAX)) * SECOND_MS;
    return status < 300 || err_set(err, ERR_UPSTREAM, "it answered HTTP %ld%s", status,
                                   status < 400 ? ", and redirects are not followed" : "");
}

static bool post(struct transfers *transfers, struct arena *arena, const struct webhook *webhook,
                 const struct message *message, struct attempt *attempt, struct err *err)
{
    size_t ignored = 0;
    AUTO(curl_slist_free_all) struct curl_slist *headers = NULL;
    AUTO(curl_easy_cleanup) CURL *handle = curl_easy_init();
    if (!make_headers(arena, webhook, message, &headers, err))
        return false;
    if (!handle || !configure(handle, webhook, message->body, headers, &ignored))
        return err_no_memory(err);
    CURLcode result = transfers_perform(transfers, handle);
    return (!outbound_proxy_for(&webhook->proxy, &webhook->url) || handle_check_proxy(handle, result, err)) &&
           read_answer(handle, result, attempt, err);
}

struct attempt post_message(struct transfers *transfers, struct arena *arena, const struct webhook *webhook,
                            const struct message *message)
{
    struct attempt attempt = { 0 };
    attempt.is_accepted = post(transfers, arena, webhook, message, &attempt, &attempt.cause);
    return attempt;
}
