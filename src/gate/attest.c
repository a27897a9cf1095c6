#include "gate/attest.h"

#include "base/diag.h"
#include "base/emit.h"
#include "gate/download.h"
#include "gate/evidence.h"
#include "gate/examinations.h"

#define VERIFICATION_MEMORY_MAX (256 * MIB)
#define PROVENANCE_ROW_MAX (32 * KIB)

struct verification {
    struct gate *gate;
    struct mandate *mandate;
    struct arena *arena;
    struct package *package;
    struct evidence evidence;
};

/* A delivered file is held to its listed hash, so what holds for that holds for its bytes. */
static bool find_digest(struct verification *work, int64_t deadline_ms, struct err *err)
{
    enum digest_kind kind = work->package->subject.ecosystem->attested_digest;
    struct evidence *evidence = &work->evidence;
    evidence->digest = evidence->file->digest;
    if (evidence->digest.kind == kind || !evidence->attestations.len)
        return true;
    AUTO(download_close) struct download download = DOWNLOAD_NONE;
    if (!download_open(work->gate, work->package, evidence->file, deadline_ms, &download, err))
        return false;
    evidence->digest = kind == DIGEST_SHA512 ? download.pin.sha512 : digest_from_sha256(&download.pin.sha256);
    return true;
}

static bool store_row(const struct verification *work, const struct provenance_row *row, struct err *err)
{
    const struct subject *subject = &work->package->subject;
    AUTO(store_return) struct loan loan = store_borrow(work->gate->store, err);
    return loan.db && db_begin(loan.db, err) &&
           provenance_rows_put(loan.db, subject->upstream->url.text, subject->name, row, err) &&
           db_commit(loan.db, err);
}

static bool keep(const struct verification *work, const struct provenance *provenance, struct err *err)
{
    struct gate *gate = work->gate;
    const struct listed_file *file = work->evidence.file;
    bool may_be_mended = file->attestations.len &&
                         (provenance->attestation == PROOF_NONE || provenance->attestation == PROOF_INVALID);
    struct provenance_row row = {
        .file = file->name,
        .trust = *trust_digest(work->mandate->trust),
        .until_ms =
            may_be_mended ? gate_now(gate) + MAX(gate->config.revalidate_after_ms, SECOND_MS) : TIME_NEVER,
    };
    struct buf json = buf_start(work->arena, PROVENANCE_ROW_MAX);
    emit_object(&json, NULL);
    provenance_emit(&json, provenance);
    emit_object_end(&json);
    bool is_worth_a_write = file->attestations.len || provenance_is_invalid(provenance);
    return buf_finish(&json, &row.text, err) && examinations_basis(work->package, file, &row.basis, err) &&
           (!is_worth_a_write || store_row(work, &row, err)) &&
           examinations_add_provenance(gate, work->package, &row, err);
}

/* Once for a mandate, since after a rotation it holds for every package. */
static void warn_of_root(const struct verification *work, const struct provenance *provenance)
{
    if (provenance_has_unknown_root(provenance) && !atomic_exchange(&work->mandate->warned_of_root, true))
        DIAG(DIAG_WARNING, "unknown-trust-root", { "package", work->package->subject.name },
             { "error", provenance->reason });
}

/* Those who waited for the same document share the first one's outcome. */
static bool verify_once(const struct verification *work, const struct examination *before, struct err *err)
{
    LOCK(&work->package->verifying_mutex);
    const struct examination *now = examination_of(work->package, work->evidence.file);
    if (now && now->provenance != (before ? before->provenance : NULL))
        return true;
    struct provenance provenance = { 0 };
    if (!work->package->subject.ecosystem->verify(work->arena, work->mandate->trust, &work->evidence,
                                                  &provenance, err))
        return err_as(err, ERR_SYSTEM);
    warn_of_root(work, &provenance);
    return keep(work, &provenance, err);
}

bool attest_file(struct gate *gate, struct mandate *mandate, struct package *package,
                 const struct listed_file *file, int64_t deadline_ms, struct err *err)
{
    const struct examination *before = examination_of(package, file);
    AUTO(arena_free) struct arena *arena = arena_new(VERIFICATION_MEMORY_MAX, err);
    struct verification work = {
        .gate = gate,
        .mandate = mandate,
        .arena = arena,
        .package = package,
        .evidence = { .name = package->subject.name, .file = file },
    };
    return arena &&
           (!file->attestations.len || evidence_attestations(gate, arena, package, file, deadline_ms,
                                                             &work.evidence.attestations, err)) &&
           find_digest(&work, deadline_ms, err) && verify_once(&work, before, err);
}
