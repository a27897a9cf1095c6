#include "gate/strip.h"

#include "base/fs.h"
#include "gate/acquire.h"
#include "gate/examinations.h"

#include <fcntl.h>

struct strip_job {
    struct gate *gate;
    struct package *package;
    const struct listed_file *file;
    struct download original;
    enum source source;
    struct verified stripped;
};

static bool ignore_script(void *context, const struct script *script, struct err *err)
{
    (void)context, (void)script, (void)err;
    return true;
}

/* The child that wrote it had a hostile file before it. */
static bool check_harmless(const struct strip_job *job, struct arena *arena, int fd, struct err *err)
{
    const struct subject *subject = &job->package->subject;
    struct specimen specimen = { .name = subject->name, .file = job->file, .fd = fd };
    struct inspection inspection;
    return subject->ecosystem->inspect(arena, &specimen, (struct script_reader){ ignore_script, NULL },
                                       &inspection, err) &&
           ((!inspection.routes && !inspection.defect.len) ||
            err_set(err, ERR_SYSTEM, "the copy does not pass its own inspection"));
}

static bool measure(int fd, struct copy *out, struct err *err)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return err_errno(err, "read the copy");
    out->size = status.st_size;
    return sha256_of_file(fd, &out->sha256, err) && digest_of_file(DIGEST_SHA1, fd, &out->sha1, err) &&
           digest_of_file(DIGEST_SHA512, fd, &out->sha512, err);
}

static bool pin_copy(const struct strip_job *job, const struct copy *made, struct err *err)
{
    struct copy first = *made;
    AUTO(store_return) struct loan loan = store_borrow(job->gate->store, err);
    return loan.db && db_begin(loan.db, err) &&
           copy_rows_add(loan.db, &job->original.pin.sha256, &first, err) && db_commit(loan.db, err) &&
           (sha256_eq(&first.sha256, &made->sha256) ||
            err_set(err, ERR_SYSTEM, "the copy differs from the one that was first made"));
}

static int make_copy(const struct strip_job *job, struct arena *arena, struct copy *out, struct err *err)
{
    struct gate *gate = job->gate;
    AUTO(draft_discard) struct draft draft = DRAFT_NONE;
    if (cache_draft(gate->cache, &draft, err) &&
        job->package->subject.ecosystem->strip(job->original.fd, draft.fd, gate->config.max_file_size, err) &&
        check_harmless(job, arena, draft.fd, err) && measure(draft.fd, out, err) && pin_copy(job, out, err) &&
        cache_publish(&draft, SHELF_FILES, &out->sha256, err)) {
        uploads_offer(gate->uploads, &(struct parcel){ { out->sha256, out->size }, .fd = draft.fd });
        return fd_take(&draft.fd);
    }
    err_wrap(err, "strip " STR_FMT, STR_ARG(job->file->name));
    upstream_blame(job->package->subject.upstream, err);
    return -1;
}

/* Another gate may have made it since this one loaded the package. */
static bool look_up_copy(const struct strip_job *job, struct copy *out, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(job->gate->store, err);
    return loan.db && copy_rows_get(loan.db, &job->original.pin.sha256, out, err);
}

static bool run_strip(void *data, struct arena *arena, struct err *err)
{
    struct strip_job *job = data;
    struct download *download = &job->stripped.download;
    const struct copy *known = examination_of(job->package, job->file)->copy;
    struct copy copy = known ? *known : (struct copy){ 0 };
    if (known || look_up_copy(job, &copy, err))
        download->fd = acquire_blob(job->gate, &(struct blob){ copy.sha256, copy.size }, job->file->name,
                                    job->source, err);
    if (download->fd < 0 && job->source == FROM_ORIGIN && err->kind == ERR_NOT_FOUND)
        download->fd = make_copy(job, arena, &copy, err);
    if (download->fd < 0)
        return false;
    download->pin = (struct pin){
        .size = copy.size, .sha256 = copy.sha256, .sha512 = copy.sha512, .record = job->original.pin.record
    };
    return verified_note_status(&job->stripped, err) &&
           (known || examinations_add_copy(job->gate, job->package, job->file, &copy, err));
}

static void release_strip(void *data)
{
    struct strip_job *job = data;
    download_close_p(&job->original);
    download_close_p(&job->stripped.download);
    package_release(job->package);
}

static const struct job_kind strip_kind = { sizeof(struct strip_job), run_strip, release_strip };

static bool await_copy(struct gate *gate, struct package *package, const struct listed_file *file,
                       const struct download *original, enum source source, int64_t deadline_ms,
                       struct download *out, struct err *err)
{
    AUTO(job_release) struct job *job = job_new(&strip_kind, ADDRESS_KEY(file), err);
    if (!job)
        return false;
    struct strip_job *strip = job_data(job);
    *strip = (struct strip_job){
        .gate = gate,
        .package = package_hold(package),
        .file = file,
        .original = { fcntl(original->fd, F_DUPFD_CLOEXEC, 0), original->pin },
        .source = source,
        .stripped.download = DOWNLOAD_NONE,
    };
    return (strip->original.fd >= 0 || err_errno(err, "open a cached file")) &&
           jobs_await(acquire_pool(gate, source, gate->inspections), &job, deadline_ms, err) &&
           download_share(package, file, EDITION_STRIPPED, &((struct strip_job *)job_data(job))->stripped,
                          out, err);
}

bool strip_open(struct gate *gate, struct package *package, const struct listed_file *file,
                const struct download *original, int64_t deadline_ms, struct download *out, struct err *err)
{
    if (download_recall(gate, package, file, EDITION_STRIPPED, out))
        return true;
    for (enum source source = FROM_CACHE;
         !await_copy(gate, package, file, original, source, deadline_ms, out, err);)
        if (!acquire_move_on(gate, &source, err))
            return false;
    return true;
}
