#include "upstream/bucket.h"

#include "base/diag.h"
#include "base/measure.h"
#include "upstream/breaker.h"
#include "upstream/transfers.h"

#include <inttypes.h>
#include <stdlib.h>

#define LABEL_MAX 128
#define POLL_MS 100

static const char *const use_words[] = { [BUCKET_READING] = "reading", [BUCKET_WRITING] = "writing" };

struct bucket {
    const struct s3_config *config;
    enum bucket_use use;
    struct transfers *transfers;
    struct curfew curfew;
    struct breaker breaker;
    counter requests, failures, files, bytes, damaged;

    pthread_mutex_t mutex;
    struct err last_failure;
};

struct object_name {
    char text[sizeof "sha256/" + 2 * (size_t)SHA256_SIZE];
};

static struct object_name object_name(const char *folder, const struct sha256 *hash)
{
    struct object_name name;
    struct buf text = buf_fixed(name.text, sizeof name.text);
    buf_addf(&text, "%s/%s", folder, sha256_hex(hash).text);
    return name;
}

static struct object_name name_of_file(const struct blob *blob)
{
    return object_name("sha256", &blob->sha256);
}

static struct object_name name_of_label(const struct sha256 *label)
{
    return object_name("labels", label);
}

struct bucket *bucket_open(const struct s3_config *config, enum bucket_use use, struct err *err)
{
    AUTO(bucket_free) struct bucket *bucket = malloc(sizeof *bucket);
    if (!bucket) {
        err_no_memory(err);
        return NULL;
    }
    *bucket = (struct bucket){ config,
                               use,
                               transfers_start(err),
                               CURFEW_INIT,
                               .breaker.mutex = PTHREAD_MUTEX_INITIALIZER,
                               .mutex = PTHREAD_MUTEX_INITIALIZER };
    return bucket->transfers ? TAKE(bucket) : NULL;
}

void bucket_stop(struct bucket *bucket)
{
    curfew_begin(&bucket->curfew);
    transfers_abort(bucket->transfers);
}

void bucket_free(struct bucket *bucket)
{
    if (bucket)
        transfers_free(bucket->transfers);
    free(bucket);
}

static bool repeat_failure(struct bucket *bucket, struct err *err)
{
    LOCK(&bucket->mutex);
    *err = bucket->last_failure;
    return false;
}

static void note_failure(struct bucket *bucket, int64_t began_ms, struct err *err)
{
    err_wrap(err, "%s %s", use_words[bucket->use], bucket->config->name);
    counter_add(&bucket->failures, 1);
    LOCK(&bucket->mutex);
    bucket->last_failure = *err;
    if (breaker_note_failure(&bucket->breaker, began_ms, monotonic_ms()))
        DIAG(DIAG_WARNING, "bucket-failing", { "error", str_from(err->text) });
}

static bool await_turn(struct bucket *bucket, struct err *err)
{
    for (; !bucket->curfew.has_begun; curfew_rest(&bucket->curfew, POLL_MS)) {
        if (breaker_admits(&bucket->breaker, monotonic_ms()))
            return true;
        if (bucket->use == BUCKET_READING)
            return repeat_failure(bucket, err);
    }
    return err_set(err, ERR_UNAVAILABLE, "the gate is stopping");
}

static bool ask(struct bucket *bucket, const struct s3_request *request, int64_t *size, struct err *err)
{
    if (!await_turn(bucket, err))
        return false;
    int64_t began_ms = monotonic_ms();
    counter_add(&bucket->requests, 1);
    bool ok = s3_perform(bucket->transfers, bucket->config, request, size, err);
    bool has_answered = ok || err->kind == ERR_NOT_FOUND || err->kind == ERR_MISMATCH;
    if (has_answered && breaker_note_success(&bucket->breaker, began_ms))
        DIAG(DIAG_INFO, "bucket-recovered", { "for", str_from(use_words[bucket->use]) });
    if (!ok && err->kind == ERR_UPSTREAM)
        note_failure(bucket, began_ms, err);
    return ok;
}

static bool note_file(struct bucket *bucket, const struct blob *blob)
{
    counter_add(&bucket->files, 1);
    counter_add(&bucket->bytes, blob->size);
    return true;
}

static bool note_damage(struct bucket *bucket, const struct object_name *name, struct err *err)
{
    counter_add(&bucket->damaged, 1);
    DIAG(DIAG_WARNING, "bucket-object-damaged", { "object", str_from(name->text) });
    return err_set(err, ERR_NOT_FOUND, "the bucket's copy is damaged");
}

bool bucket_get(struct bucket *bucket, const struct blob *blob, int fd, struct meter meter, struct err *err)
{
    struct object_name name = name_of_file(blob);
    struct s3_request request = { S3_GET, name.text, { fd, NULL }, blob->size, .meter = meter };
    struct blob found;
    if (!ask(bucket, &request, &found.size, err) || !sha256_of_file(fd, &found.sha256, err))
        return err->kind == ERR_MISMATCH && note_damage(bucket, &name, err);
    return found.size == blob->size && sha256_eq(&found.sha256, &blob->sha256)
               ? note_file(bucket, blob)
               : note_damage(bucket, &name, err);
}

bool bucket_has(struct bucket *bucket, const struct blob *blob, struct err *err)
{
    struct object_name name = name_of_file(blob);
    int64_t size;
    return ask(bucket, &(struct s3_request){ .method = S3_HEAD, .object = name.text }, &size, err) &&
           (size == blob->size || note_damage(bucket, &name, err));
}

bool bucket_put(struct bucket *bucket, const struct blob *blob, int fd, struct err *err)
{
    struct object_name name = name_of_file(blob);
    struct s3_request request = { S3_PUT, name.text, { fd, NULL }, blob->size, .sha256 = blob->sha256 };
    return ask(bucket, &request, &(int64_t){ 0 }, err) && note_file(bucket, blob);
}

bool bucket_get_label(struct bucket *bucket, const struct sha256 *label, struct blob *out, struct err *err)
{
    struct object_name name = name_of_label(label);
    struct buf text = BUF_ON_STACK(LABEL_MAX);
    struct s3_request request = { S3_GET, name.text, { -1, &text }, .size = LABEL_MAX };
    struct str hex, digits;
    struct blob blob;
    if (!ask(bucket, &request, &(int64_t){ 0 }, err))
        return err->kind == ERR_MISMATCH && note_damage(bucket, &name, err);
    if (!str_cut(str_trim(buf_text(&text)), ' ', &hex, &digits) || !sha256_from_hex(hex, &blob.sha256) ||
        !str_to_int(digits, &blob.size))
        return note_damage(bucket, &name, err);
    *out = blob;
    return true;
}

static bool put_text(struct bucket *bucket, struct object_name name, struct buf *text, bool is_trial,
                     struct err *err)
{
    struct s3_request request = {
        S3_PUT, name.text, { -1, text }, (int64_t)text->len, sha256_of(buf_text(text)), .is_trial = is_trial
    };
    return ask(bucket, &request, &(int64_t){ 0 }, err);
}

bool bucket_put_label(struct bucket *bucket, const struct sha256 *label, const struct blob *blob,
                      struct err *err)
{
    struct buf text = BUF_ON_STACK(LABEL_MAX);
    buf_addf(&text, "%s %" PRId64 "\n", sha256_hex(&blob->sha256).text, blob->size);
    return put_text(bucket, name_of_label(label), &text, false, err);
}

/* Asking for what is not there shows, too, that the key may learn so: without that right AWS gives a 403. */
static bool try_reading(struct bucket *bucket, struct err *err)
{
    struct sha256 label;
    random_fill(label.bytes, sizeof label.bytes);
    struct object_name name = name_of_label(&label);
    struct buf none = BUF_ON_STACK(0);
    if (ask(bucket, &(struct s3_request){ S3_GET, name.text, .body = { -1, &none } }, &(int64_t){ 0 }, err) ||
        err->kind == ERR_MISMATCH)
        return err_set(err, ERR_UPSTREAM, "%s has an object under a made-up name, so it is no bucket",
                       bucket->config->url.text.ptr);
    return err->kind == ERR_NOT_FOUND;
}

static bool try_writing(struct bucket *bucket, struct err *err)
{
    struct buf empty = BUF_ON_STACK(0);
    return put_text(bucket, name_of_file(&(struct blob){ sha256_of(STR("")), 0 }), &empty, true, err);
}

bool bucket_try(struct bucket *bucket, struct err *err)
{
    return bucket->use == BUCKET_READING ? try_reading(bucket, err) : try_writing(bucket, err);
}

bool bucket_check_rested(struct bucket *bucket, struct err *err)
{
    return !breaker_is_pausing(&bucket->breaker, monotonic_ms()) || repeat_failure(bucket, err);
}

struct bucket_figures bucket_figures(struct bucket *bucket)
{
    return (struct bucket_figures){
        .is_failing = breaker_is_failing(&bucket->breaker),
        .requests = bucket->requests,
        .failures = bucket->failures,
        .files = bucket->files,
        .bytes = bucket->bytes,
        .damaged = bucket->damaged,
    };
}
