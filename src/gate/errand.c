#include "gate/errand.h"

#include "gate/download.h"
#include "gate/summary.h"

static bool run_errand(void *data, struct arena *arena, struct err *err)
{
    struct errand *errand = data;
    struct gate *gate = errand->gate;
    int64_t deadline_ms = monotonic_ms() + DAY_MS; /* fetches have their own limits, and each walk its own */
    switch (errand->kind) {
    case LACK_LISTING:
        return load_package(gate, &errand->subject, errand->urgency, deadline_ms, &errand->loaded, err);
    case LACK_FRESH_LISTING:
        return load_package(gate, &errand->subject, errand->urgency, deadline_ms, &errand->loaded, err) &&
               load_anew(gate, &errand->subject, deadline_ms, &errand->loaded, err);
    default:
        return summary_read(gate, arena, errand->loaded.package, errand->file, errand->may_download,
                            deadline_ms, &errand->summary, err);
    }
}

static void release_errand(void *data)
{
    loaded_release_p(&((struct errand *)data)->loaded);
}

static const struct job_kind errand_kind = { sizeof(struct errand), run_errand, release_errand };

static struct sha256 key_of(const struct subject *subject, const struct package *package,
                            const struct lack *lack)
{
    if (lack->kind == LACK_CONTENTS)
        return download_key(package, lack->file, lack->may_download ? "contents" : "outline");
    return subject_key(subject, lack->kind == LACK_LISTING ? STR_NONE : STR("fresh"));
}

bool errand_start(struct gate *gate, const struct subject *subject, struct package *package,
                  struct lack *lack, enum urgency urgency, struct inbox *inbox, struct err *err)
{
    struct sha256 key = key_of(subject, package, lack);
    AUTO(job_release) struct job *job = job_new(&errand_kind, sha256_bytes(&key), err);
    if (!job)
        return false;
    struct errand *errand = job_data(job);
    *errand = (struct errand){
        .gate = gate,
        .subject = *subject,
        .kind = lack->kind,
        .file = lack->file,
        .may_download = lack->may_download,
        .urgency = urgency,
        .loaded.package = lack->kind == LACK_CONTENTS ? package_hold(package) : NULL,
    };
    return arena_copy(job_arena(job), subject->name, &errand->subject.name, err) &&
           jobs_start(gate_pools(gate, subject->upstream)->errands, job, inbox, lack, err);
}
