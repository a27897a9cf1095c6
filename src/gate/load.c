#include "gate/load.h"

#include "base/diag.h"
#include "gate/catalog.h"
#include "gate/dating.h"
#include "gate/retrieval.h"

#define INDEX_MEMORY_MAX (256 * MIB) /* for one package, beside the upstream's bytes */
#define RETRY_AFTER_MS (10 * SECOND_MS)
#define STALE_PATIENCE_MS (3 * SECOND_MS)
#define REFRESH_COST_MS (10 * SECOND_MS)
#define REFRESH_BURST 3

struct load_job {
    struct gate *gate;
    struct subject subject;
    bool forced;
    int64_t generation;
    struct package *package; /* the best that is known so far, and in the end the result */
    bool confirmed;          /* by the upstream, during this job */
};

/* A clock that has stepped back makes everything due. */
static bool is_within(int64_t now_ms, int64_t start_ms, int64_t length_ms)
{
    return now_ms >= start_ms && now_ms - start_ms < length_ms;
}

static bool is_due(const struct gate *gate, const struct package *package)
{
    int64_t now = gate_now(gate), interval = gate->config.revalidate_after_ms;
    return !is_within(now, package->checked_ms, interval) &&
           !is_within(now, package->failed_ms, MIN(interval, RETRY_AFTER_MS));
}

/* An old "no such name" is never served: an outage must not read as a 404. */
static bool may_serve_stale(const struct package *package)
{
    return package && package->listing.files.count;
}

static struct package *start_package(const struct load_job *job, struct err *err)
{
    size_t limit = (size_t)job->gate->config.max_listing_size + INDEX_MEMORY_MAX;
    struct package *package = package_new(&job->subject, limit, err);
    if (package)
        package->generation = job->generation;
    return package;
}

static bool parse(struct package *package, struct err *err)
{
    struct page page = { package->document.url, package->document.body };
    package->checked_ms = package->document.checked_ms;
    if (package->document.kind == DOCUMENT_MISSING ||
        package->subject.ecosystem->parse(package->arena, &page, &package->listing, err))
        return true;
    err_wrap(err, "its listing is unusable");
    return upstream_blame(package->subject.upstream, err);
}

static bool adopt(struct load_job *job, struct package *package, struct err *err)
{
    if (job->package)
        package->refresh_debt_ms = job->package->refresh_debt_ms;
    package_release(job->package);
    job->package = package_hold(package);
    return catalog_put(job->gate->catalog, package, err);
}

static bool read_cached(struct gate *gate, struct package *package, struct err *err)
{
    PERMIT(&gate->heavy_work);
    return document_read(gate->cache, package->arena, &package->key, &package->document, err) &&
           parse(package, err);
}

/* Takes the cached copy if it is newer than what is in memory; another process may have fetched it. One that
 * cannot be read is as good as none. */
static void consult_cache(struct load_job *job, struct arena *arena, const struct sha256 *key)
{
    struct gate *gate = job->gate;
    struct document head;
    struct err unreadable;
    if (!document_read_head(gate->cache, arena, key, &head, &unreadable) ||
        (job->package && head.checked_ms <= job->package->checked_ms))
        return;
    AUTO(package_release) struct package *package = start_package(job, &unreadable);
    if (!package || !read_cached(gate, package, &unreadable) ||
        !package_date(gate, package, false, &unreadable) || !adopt(job, package, &unreadable))
        DIAG(DIAG_INFO, "cached-listing-unusable", { "package", job->subject.name },
             { "error", str_from(unreadable.text) });
}

/* A listing that still lacks dates is read afresh even when unchanged, since its second source may have them
 * now. */
static const struct document *confirmable(const struct package *package)
{
    bool awaits_dates = package && package->first_seen.source && package->subject.ecosystem->read_dates;
    return package && !awaits_dates ? &package->document : NULL;
}

static bool ask_upstream(struct load_job *job, struct arena *arena, struct retrieval *retrieval,
                         struct err *err)
{
    const struct subject *subject = &job->subject;
    const struct document *known = confirmable(job->package);
    struct fetch_request request = {
        .upstream = subject->upstream,
        .accept = subject->ecosystem->listing_accept,
        .etag = known ? known->etag : STR_NONE,
        .last_modified = known ? known->last_modified : STR_NONE,
        .limit = job->gate->config.max_listing_size,
    };
    struct buf url = buf_start(arena, URL_MAX);
    subject->ecosystem->add_listing_url(&url, subject->upstream->url.text, subject->name);
    if (!buf_finish(&url, &request.link, err) ||
        !retrieval_fetch(job->gate, arena, request, DOCUMENT_LISTING, retrieval, err))
        return false;
    if (retrieval_is_gone(retrieval))
        retrieval->document.kind = DOCUMENT_MISSING;
    bool was_conditional = request.etag.len || request.last_modified.len;
    return retrieval->status == 200 || retrieval_is_gone(retrieval) ||
           (retrieval->status == 304 && was_conditional) ||
           fetch_unexpected(subject->upstream, retrieval->status, err);
}

static bool read_retrieved(struct gate *gate, struct package *package, struct retrieval *retrieval,
                           struct err *err)
{
    PERMIT(&gate->heavy_work);
    if (!retrieval_read(package->arena, retrieval, err))
        return false;
    package->document = retrieval->document;
    return parse(package, err);
}

static bool revalidate(struct load_job *job, struct retrieval *retrieval, struct err *err)
{
    struct gate *gate = job->gate;
    AUTO(package_release) struct package *package = start_package(job, err);
    if (!package || !ask_upstream(job, package->arena, retrieval, err))
        return false;
    if (retrieval->status != 304)
        return read_retrieved(gate, package, retrieval, err) && package_date(gate, package, true, err) &&
               retrieval_keep(retrieval, &package->key, err) && adopt(job, package, err);

    struct document confirmed = job->package->document;
    job->package->checked_ms = confirmed.checked_ms = retrieval->document.checked_ms;
    job->package->failed_ms = 0;
    return document_confirm(gate->cache, &package->key, &confirmed, err);
}

static bool run_load(void *data, struct arena *arena, struct err *err)
{
    struct load_job *job = data;
    struct gate *gate = job->gate;
    struct sha256 key = subject_key(&job->subject, STR_NONE);
    job->generation = store_counters(gate->store)->cache_generation;
    job->package = catalog_get(gate->catalog, &key, job->generation);
    if (!job->package || is_due(gate, job->package))
        consult_cache(job, arena, &key);
    if (job->package && !job->forced && !is_due(gate, job->package))
        return true;

    AUTO(retrieval_end) struct retrieval retrieval = RETRIEVAL_NONE;
    job->confirmed = revalidate(job, &retrieval, err);
    if (job->confirmed) {
        if (job->forced)
            job->package->refresh_debt_ms =
                MAX(job->package->refresh_debt_ms, monotonic_ms()) + REFRESH_COST_MS;
        return true;
    }
    if (job->forced || !may_serve_stale(job->package) || fetch_was_turned_away(retrieval.status))
        return false;
    job->package->failed_ms = gate_now(gate);
    if (!gate->config.fetcher.offline)
        DIAG(DIAG_WARNING, "serving-stale", { "package", job->subject.name },
             { "error", str_from(err->text) });
    return true;
}

static void release_load(void *data)
{
    package_release(((struct load_job *)data)->package);
}

static const struct job_kind load_kind = { sizeof(struct load_job), run_load, release_load };

static void settle(struct loaded *loaded, struct package *package, enum freshness freshness)
{
    package_hold(package);
    package_release(loaded->package);
    *loaded = (struct loaded){ package, package->failed_ms ? STALE : freshness };
}

static bool await_load(struct gate *gate, const struct subject *subject, bool forced, int64_t deadline_ms,
                       struct loaded *loaded, struct err *err)
{
    struct sha256 key = subject_key(subject, forced ? STR("refresh") : STR_NONE);
    AUTO(job_release) struct job *job = job_new(&load_kind, sha256_bytes(&key), err);
    if (!job)
        return false;
    struct load_job *load = job_data(job);
    *load = (struct load_job){ .gate = gate, .subject = *subject, .forced = forced };
    if (!arena_copy(job_arena(job), subject->name, &load->subject.name, err) ||
        !jobs_await(gate->jobs, &job, deadline_ms, err))
        return false;
    load = job_data(job);
    settle(loaded, load->package, load->confirmed ? JUST_CONFIRMED : CURRENT);
    return true;
}

static struct package *from_memory(struct gate *gate, const struct subject *subject)
{
    struct sha256 key = subject_key(subject, STR_NONE);
    return catalog_get(gate->catalog, &key, store_counters(gate->store)->cache_generation);
}

bool load_package(struct gate *gate, const struct subject *subject, int64_t deadline_ms,
                  struct loaded *loaded, struct err *err)
{
    AUTO(package_release) struct package *known = from_memory(gate, subject);
    if (known && !is_due(gate, known)) {
        settle(loaded, known, CURRENT);
        return true;
    }
    if (await_load(gate, subject, false, MIN(deadline_ms, monotonic_ms() + STALE_PATIENCE_MS), loaded, err))
        return true;
    if (err->kind != ERR_PENDING)
        return false;

    /* By now the job has brought any cached copy into memory. */
    AUTO(package_release) struct package *cached = from_memory(gate, subject);
    if (!may_serve_stale(cached))
        return await_load(gate, subject, false, deadline_ms, loaded, err);
    settle(loaded, cached, is_due(gate, cached) ? STALE : CURRENT);
    return true;
}

bool load_anew(struct gate *gate, int64_t deadline_ms, struct loaded *loaded, struct err *err)
{
    const struct package *package = loaded->package;
    bool in_debt = package->refresh_debt_ms - monotonic_ms() > (REFRESH_BURST - 1) * REFRESH_COST_MS;
    return loaded->freshness == JUST_CONFIRMED || (in_debt && loaded->freshness != STALE) ||
           await_load(gate, &package->subject, true, deadline_ms, loaded, err);
}

void loaded_release_p(struct loaded *loaded)
{
    package_release(loaded->package);
}
