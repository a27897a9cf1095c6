#include "gate/uploads.h"

#include "base/diag.h"
#include "base/fs.h"
#include "base/jobs.h"
#include "base/measure.h"
#include "base/sponsor.h"
#include "gate/acquire.h"

#include <fcntl.h>
#include <stdlib.h>

#define THREADS 8
#define ATTEMPTS_MAX 3 /* so that a file which the bucket will never take cannot block the rest */
#define HELD_FILES_MAX 256
#define ENSURED_AT_ONCE 64
#define POLL_MS 20

struct uploads {
    struct cache *cache;
    struct bucket *bucket;
    struct jobs *jobs;
    struct curfew curfew;
    int64_t held_bytes_max;
    _Atomic int64_t waiting, held_files, held_bytes;
    counter given_up;
};

struct upload_job {
    struct uploads *uploads;
    struct parcel parcel; /* with a descriptor of its own, or none */
    bool replaces, was_sent;
};

struct uploads *uploads_start(const struct gate_config *config, struct cache *cache, struct err *err)
{
    AUTO(bucket_free) struct bucket *bucket = bucket_open(&config->blobs, BUCKET_WRITING, err);
    struct jobs *jobs = bucket ? jobs_new(THREADS, err) : NULL;
    if (!jobs)
        return NULL;
    struct uploads *uploads = malloc(sizeof *uploads);
    if (!uploads) {
        jobs_free(jobs);
        err_no_memory(err);
        return NULL;
    }
    *uploads =
        (struct uploads){ cache, TAKE(bucket), jobs, CURFEW_INIT, .held_bytes_max = config->max_file_size };
    return uploads;
}

void uploads_finish(struct uploads *uploads, int64_t deadline_ms)
{
    if (!uploads || uploads->curfew.has_begun)
        return;
    struct err failure = { .text = "the time to stop has come" };
    while (uploads->waiting && monotonic_ms() < deadline_ms && bucket_check_rested(uploads->bucket, &failure))
        curfew_rest(&uploads->curfew, POLL_MS);
    struct buf left = BUF_ON_STACK(32);
    buf_add_int(&left, uploads->waiting);
    if (uploads->waiting)
        DIAG(DIAG_WARNING, "uploads-given-up", { "files", buf_text(&left) },
             { "error", str_from(failure.text) });
    curfew_begin(&uploads->curfew);
    bucket_stop(uploads->bucket);
}

void uploads_free(struct uploads *uploads)
{
    if (!uploads)
        return;
    uploads_finish(uploads, 0);
    jobs_free(uploads->jobs);
    bucket_free(uploads->bucket);
    free(uploads);
}

static bool check_goes_on(const struct uploads *uploads, struct err *err)
{
    return !uploads->curfew.has_begun || err_set(err, ERR_UNAVAILABLE, "the gate is stopping");
}

static bool send_file(struct upload_job *job, struct err *err)
{
    struct uploads *uploads = job->uploads;
    const struct parcel *parcel = &job->parcel;
    if (!job->replaces && bucket_has(uploads->bucket, &parcel->blob, err))
        return true;
    if (!job->replaces && err->kind != ERR_NOT_FOUND)
        return false;
    struct hex_text name = sha256_hex(&parcel->blob.sha256);
    AUTO(fd_close)
    int cached =
        parcel->fd < 0 ? acquire_cached(uploads->cache, &parcel->blob.sha256, str_from(name.text)) : -1;
    if (parcel->fd < 0 && cached < 0)
        return err_set(err, ERR_NOT_FOUND, "it left the cache before it could be uploaded");
    return job->was_sent = bucket_put(uploads->bucket, &parcel->blob, MAX(parcel->fd, cached), err);
}

static bool send_label(const struct upload_job *job, struct err *err)
{
    struct bucket *bucket = job->uploads->bucket;
    const struct parcel *parcel = &job->parcel;
    struct blob named;
    bool is_right = !job->replaces && bucket_get_label(bucket, &parcel->label, &named, err) &&
                    sha256_eq(&named.sha256, &parcel->blob.sha256) && named.size == parcel->blob.size;
    return is_right || bucket_put_label(bucket, &parcel->label, &parcel->blob, err);
}

static bool send_parcel(struct upload_job *job, struct err *err)
{
    for (int attempt = 1;; attempt++) {
        if (check_goes_on(job->uploads, err) && (job->was_sent || send_file(job, err)) &&
            (!job->parcel.has_label || send_label(job, err)))
            return true;
        if (err->kind != ERR_UPSTREAM || attempt == ATTEMPTS_MAX)
            return false;
    }
}

static void give_up(struct uploads *uploads, const struct parcel *parcel, const struct err *cause)
{
    counter_add(&uploads->given_up, 1);
    if (cause->kind != ERR_UNAVAILABLE) /* those come by the thousand, when it stops or its queue is full */
        DIAG(DIAG_WARNING, "upload-given-up", { "sha256", str_from(sha256_hex(&parcel->blob.sha256).text) },
             { "error", str_from(cause->text) });
}

static bool run_upload(void *data, struct arena *arena, struct err *err)
{
    (void)arena;
    struct upload_job *job = data;
    bool ok = send_parcel(job, err);
    if (!ok)
        give_up(job->uploads, &job->parcel, err);
    return ok;
}

static void let_go(struct uploads *uploads, const struct blob *blob)
{
    uploads->held_files--;
    uploads->held_bytes -= blob->size;
}

/* A descriptor keeps the file through its eviction, but also keeps its space, so only some get one. */
static int hold(struct uploads *uploads, const struct parcel *parcel)
{
    uploads->held_files++;
    uploads->held_bytes += parcel->blob.size;
    bool has_room = uploads->held_files <= HELD_FILES_MAX && uploads->held_bytes <= uploads->held_bytes_max;
    int fd = has_room && parcel->fd >= 0 ? fcntl(parcel->fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0)
        let_go(uploads, &parcel->blob);
    return fd;
}

static void release_upload(void *data)
{
    struct upload_job *job = data;
    if (job->parcel.fd >= 0)
        let_go(job->uploads, &job->parcel.blob);
    fd_close_p(&job->parcel.fd);
    job->uploads->waiting--;
}

static const struct job_kind upload_kind = { sizeof(struct upload_job), run_upload, release_upload };

/* With an inbox, the job only sends what is lacking. */
static bool start(struct uploads *uploads, const struct parcel *parcel, struct inbox *inbox, struct err *err)
{
    if (parcel->blob.size > S3_OBJECT_MAX)
        return err_set(err, ERR_TOO_BIG, "it is over the 5 GB that one upload to the bucket can carry");
    SPONSORED(NULL); /* it outlives the sandbox that asked for the file */
    const struct str parts[] = { sha256_bytes(&parcel->blob.sha256), sha256_bytes(&parcel->label) };
    struct sha256 key = sha256_of_parts(parts, COUNT(parts));
    AUTO(job_release) struct job *job = job_new(&upload_kind, sha256_bytes(&key), err);
    if (!job)
        return false;
    struct upload_job *upload = job_data(job);
    *upload = (struct upload_job){ uploads, *parcel, .replaces = !inbox };
    upload->parcel.fd = hold(uploads, parcel);
    uploads->waiting++;
    return jobs_start(uploads->jobs, job, inbox, NULL, err);
}

void uploads_offer(struct uploads *uploads, const struct parcel *parcel)
{
    struct err err;
    if (uploads && !start(uploads, parcel, NULL, &err))
        give_up(uploads, parcel, &err);
}

/* Unlike the jobs, whoever waits for them does not sit out a failure. */
static struct job *await_next(struct uploads *uploads, struct inbox *inbox, struct err *err)
{
    struct job *job;
    void *tag;
    while (!(job = inbox_take(inbox, monotonic_ms() + POLL_MS, &tag)) &&
           bucket_check_rested(uploads->bucket, err))
        continue;
    return job;
}

bool uploads_ensure(struct uploads *uploads, const struct parcel *parcel, struct err *err)
{
    if (!uploads)
        return true;
    AUTO(inbox_release) struct inbox *inbox = inbox_new(err);
    AUTO(job_release)
    struct job *job = inbox && start(uploads, parcel, inbox, err) ? await_next(uploads, inbox, err) : NULL;
    return job && job_outcome(job, err);
}

static void tally(struct cache_tally *tally, int64_t size)
{
    tally->entries++;
    tally->bytes += size;
}

static bool collect(struct uploads *uploads, struct inbox *inbox, struct upload_report *report,
                    struct err *err)
{
    AUTO(job_release) struct job *job = await_next(uploads, inbox, err);
    if (!job)
        return false;
    const struct upload_job *upload = job_data(job);
    bool ok = job_outcome(job, err);
    tally(!ok                ? &report->skipped
          : upload->was_sent ? &report->sent
                             : &report->present,
          upload->parcel.blob.size);
    return ok || err->kind == ERR_NOT_FOUND;
}

bool uploads_ensure_all(struct uploads *uploads, struct arena *arena, struct progress progress,
                        struct upload_report *out, struct err *err)
{
    AUTO(inbox_release) struct inbox *inbox = inbox_new(err);
    struct upload_report report = { 0 };
    cache_entry_list entries;
    if (!inbox || !cache_list(uploads->cache, arena, &entries, err))
        return false;
    for (size_t next = 0, started = 0, done = 0; next < entries.count || done < started;) {
        if (next == entries.count || started - done == ENSURED_AT_ONCE) {
            if (!collect(uploads, inbox, &report, err))
                return false;
            progress_report(&progress, ++done);
            continue;
        }
        const struct cache_entry *entry = &entries.items[next++];
        if (entry->shelf != SHELF_FILES)
            continue;
        if (start(uploads, &(struct parcel){ { entry->name, entry->size }, .fd = -1 }, inbox, err))
            started++;
        else if (err->kind == ERR_TOO_BIG)
            tally(&report.skipped, entry->size);
        else
            return false;
    }
    *out = report;
    return true;
}

struct upload_figures uploads_figures(struct uploads *uploads)
{
    return (struct upload_figures){ bucket_figures(uploads->bucket), uploads->waiting, uploads->given_up };
}
