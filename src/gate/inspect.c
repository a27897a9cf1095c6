#include "gate/inspect.h"

#include "base/fs.h"
#include "gate/download.h"
#include "gate/examinations.h"
#include "gate/summary.h"

struct inspect_job {
    struct gate *gate;
    struct rulebook *rulebook;
    struct package *package;
    struct specimen specimen;
    struct sha256 sha256, claim;

    struct arena *arena;
    script_finding_list findings;
};

/* ERR_NOT_FOUND too for one whose code was held to other rules. */
static bool read_stored(const struct inspect_job *job, struct str *text, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(job->gate->store, err);
    struct inspection stored;
    return loan.db && inspection_rows_get(loan.db, job->arena, &job->sha256, &job->claim, text, err) &&
           inspection_read(job->arena, *text, &stored, err) &&
           (inspection_is_scanned(&stored, script_rules_digest(job->rulebook->script_rules)) ||
            err_set(err, ERR_NOT_FOUND, "the script rules have changed"));
}

static bool match_script(void *context, const struct script *script, struct err *err)
{
    struct inspect_job *job = context;
    return script_rules_match(job->rulebook->script_rules, job->arena, script, &job->findings, err);
}

static bool look_inside(struct inspect_job *job, struct str *text, struct err *err)
{
    struct inspection inspection;
    if (!job->package->subject.ecosystem->inspect(
            job->arena, &job->specimen, (struct script_reader){ match_script, job }, &inspection, err)) {
        err_wrap(err, "inspect " STR_FMT, STR_ARG(job->specimen.file->name));
        return err_as(err, ERR_UNAVAILABLE);
    }
    inspection.findings = job->findings;
    inspection.rules = *script_rules_digest(job->rulebook->script_rules);
    struct buf json = buf_start(job->arena, 4 * INSPECTION_TEXT_MAX);
    inspection_emit(&json, &inspection);
    return buf_finish(&json, text, err) || upstream_blame(job->package->subject.upstream, err);
}

static bool keep(const struct inspect_job *job, struct str text, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(job->gate->store, err);
    return loan.db && db_begin(loan.db, err) &&
           inspection_rows_put(loan.db, &job->sha256, &job->claim, text, err) && db_commit(loan.db, err);
}

static bool run_inspection(void *data, struct arena *arena, struct err *err)
{
    struct inspect_job *job = data;
    const struct listed_file *file = job->specimen.file;
    const struct examination *known = examination_of(job->package, file);
    struct str text;
    job->arena = arena;
    if (known && inspection_is_scanned(known->inspection, script_rules_digest(job->rulebook->script_rules)))
        return true; /* by a job that ended after our request looked */
    return examinations_claim(job->package, file, &job->claim, err) &&
           (read_stored(job, &text, err) ||
            (err->kind == ERR_NOT_FOUND && look_inside(job, &text, err) && keep(job, text, err))) &&
           examinations_add_inspection(job->gate, job->package, file, text, err);
}

static void release_inspection(void *data)
{
    struct inspect_job *job = data;
    fd_close_p(&job->specimen.fd);
    package_release(job->package);
    rulebook_release(job->rulebook);
}

static const struct job_kind inspection_kind = { sizeof(struct inspect_job), run_inspection,
                                                 release_inspection };

bool inspect_file(struct gate *gate, struct rulebook *rulebook, struct package *package,
                  const struct listed_file *file, int64_t deadline_ms, struct err *err)
{
    AUTO(download_close) struct download download = DOWNLOAD_NONE;
    if (!download_open(gate, package, file, deadline_ms, &download, err))
        return false;
    const struct str parts[] = { ADDRESS_KEY(file),
                                 sha256_bytes(script_rules_digest(rulebook->script_rules)) };
    struct sha256 key = sha256_of_parts(parts, COUNT(parts));
    AUTO(job_release) struct job *job = job_new(&inspection_kind, sha256_bytes(&key), err);
    if (!job)
        return false;
    struct inspect_job *inspect = job_data(job);
    *inspect = (struct inspect_job){
        .gate = gate,
        .rulebook = rulebook_hold(rulebook),
        .package = package_hold(package),
        .specimen = { .name = package->subject.name, .file = file, .fd = fd_take(&download.fd) },
        .sha256 = download.pin.sha256,
    };
    bool has_sidecar = file->sidecar.is_summary && file->sidecar.source == SIDECAR_UPSTREAM;
    return (!has_sidecar || summary_read(gate, job_arena(job), package, file, false, deadline_ms,
                                         &inspect->specimen.summary, err)) &&
           jobs_await(gate->inspections, &job, deadline_ms, err);
}
