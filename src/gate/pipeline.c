/* The way of a request for a listing, a file or a sidecar. */
#include "base/diag.h"
#include "base/emit.h"
#include "base/fs.h"
#include "gate/download.h"
#include "gate/load.h"
#include "gate/rendering.h"
#include "gate/roster.h"
#include "gate/sidecar.h"

#include <assert.h>

#define TEXT_MAX (4 * KIB)

struct passage {
    struct gate *gate;
    struct arena *arena;
    const struct ask *ask;
    struct answer *answer;
    struct loaded loaded;
    const struct listed_file *file; /* the one that is asked for, if it is listed */
    int64_t now_ms;                 /* read once, when the facts are in */
    struct facts facts;
    struct verdict verdict;
};

static void passage_end_p(struct passage *passage)
{
    loaded_release_p(&passage->loaded);
}

static const struct listed_file *find(const struct passage *passage)
{
    const struct ask *ask = passage->ask;
    const struct listing *listing = &passage->loaded.package->listing;
    if (ask->file_name.len)
        return ask->ecosystem->find(listing, ask->file_name);
    if (listing->files.count && ask->selector.len)
        return ask->ecosystem->pick(&(struct view){ .listing = listing, .selector = ask->selector });
    return listing->files.count ? listing->files.items
                                : NULL; /* for a whole listing, any file shows that it exists */
}

static bool gather(struct passage *passage, struct err *err)
{
    struct gate *gate = passage->gate;
    const struct ask *ask = passage->ask;
    struct subject subject = {
        ask->ecosystem,
        upstream_for(&gate->config.upstreams, ask->ecosystem->id, ask->name),
        ask->name,
    };
    if (!subject.upstream) {
        err_set(err, ERR_UNAVAILABLE,
                "the gate has no upstream for this name; its operator can give one with --%s-upstream",
                ask->ecosystem->id);
        return false;
    }
    if (!load_package(gate, &subject, ask->refresh && !ask->file_name.len, ask->deadline_ms, &passage->loaded,
                      err))
        return false;

    /* A lockfile may name a release that is newer than our listing. That a whole name is missing is believed.
     */
    passage->file = find(passage);
    if (!passage->file && passage->loaded.package->listing.files.count) {
        if (!load_anew(gate, &subject, ask->deadline_ms, &passage->loaded, err))
            return false;
        passage->file = find(passage);
    }
    passage->now_ms = gate_now(gate);
    return true;
}

/* True if the file may be had. */
static bool decide(struct passage *passage, bool hash_conflict)
{
    passage->facts = package_facts(passage->loaded.package, passage->file);
    passage->facts.hash_conflict = hash_conflict;
    passage->verdict = policy_decide(&passage->facts, passage->ask->caller->profile, passage->now_ms);
    assert(passage->file || passage->verdict.refused);
    return !passage->verdict.refused;
}

static bool suggest(struct passage *passage, const struct package *package, struct str *out, struct err *err)
{
    struct judgement judgement;
    return !package->listing.files.count || passage->facts.hash_conflict ||
           (judge_package(passage->arena, package, passage->ask->caller->profile, passage->now_ms, false,
                          &judgement, err) &&
            judgement_offer(passage->arena, &judgement, out, err));
}

static struct str refused_version(const struct passage *passage)
{
    const struct ask *ask = passage->ask;
    if (!passage->file)
        return ask->selector;
    bool whole_listing = !ask->file_name.len && !ask->selector.len;
    return whole_listing && rules_leading(passage->verdict.refused) == RULE_PACKAGE_AGE
               ? STR_NONE
               : passage->file->version;
}

static bool refuse(struct passage *passage, struct err *err)
{
    const struct ask *ask = passage->ask;
    const struct package *package = passage->loaded.package;
    struct refusal *refusal = &passage->answer->refusal;
    struct str version = refused_version(passage);
    struct buf sentence = buf_start(passage->arena, TEXT_MAX);
    package_explain(&sentence, package, version, passage->file ? STR_NONE : ask->file_name, &passage->facts,
                    ask->caller->profile, &passage->verdict);
    *refusal = (struct refusal){ .verdict = passage->verdict, .file = ask->file_name };
    return buf_finish(&sentence, &refusal->error, err) &&
           package_purl(passage->arena, package, version, &refusal->package, err) &&
           suggest(passage, package, &refusal->suggestion, err) &&
           gate_log_refusal(passage->gate, ask->caller, refusal, err);
}

/* A mismatch is a new fact, on which the policy rules; any other failure is a fault. */
static bool refuse_if_mismatch(struct passage *passage, struct err *err)
{
    if (err->kind != ERR_MISMATCH)
        return false;
    DIAG(DIAG_WARNING, "integrity", { "package", passage->ask->name }, { "file", passage->file->name },
         { "error", str_from(err->text) });
    decide(passage, true);
    return refuse(passage, err);
}

/* A listing is no delivery, so it is served even if its hold cannot be logged; the next request tries again.
 */
static void log_hold(struct passage *passage, const struct hold *hold)
{
    const struct caller *caller = passage->ask->caller;
    if (!hold->fields.len || !occupant_meets_hold(caller->occupant, &hold->id))
        return;
    struct buf fields = buf_start(passage->arena, TEXT_MAX);
    int64_t index;
    struct err err;
    buf_add(&fields, hold->fields);
    if (!gate_log(passage->gate, caller, "hold", &fields, &index, &err))
        occupant_forget_hold(caller->occupant, &hold->id);
}

bool gate_listing(struct gate *gate, struct arena *arena, const struct ask *ask, struct answer *answer,
                  struct err *err)
{
    AUTO(passage_end) struct passage passage = { .gate = gate, .arena = arena, .ask = ask, .answer = answer };
    if (!gather(&passage, err))
        return false;
    AUTO(rendering_release) struct rendering *rendering = NULL;
    if (passage.file && !(rendering = rendering_get(gate, passage.loaded.package, ask, passage.now_ms, err)))
        return false;
    if (!rendering || rendering->refused) {
        passage.file = rendering ? rendering->refused : NULL;
        decide(&passage, false);
        return refuse(&passage, err);
    }
    log_hold(&passage, &rendering->hold);
    answer->body = body_hold(rendering->body);
    answer->stale = passage.loaded.freshness == STALE;
    return !rendering->hold.notice.len || arena_copy(arena, rendering->hold.notice, &answer->notice, err);
}

static bool log_delivery(struct passage *passage, const struct pin *pin, struct err *err)
{
    const struct listed_file *file = passage->file;
    struct str purl;
    if (!package_purl(passage->arena, passage->loaded.package, file->version, &purl, err))
        return false;
    struct buf fields = buf_start(passage->arena, TEXT_MAX);
    emit_str(&fields, "package", purl);
    emit_str(&fields, "file", file->name);
    emit_cstr(&fields, "sha256", sha256_hex(&pin->sha256).text);
    emit_int(&fields, "size", pin->size);
    emit_cstr(&fields, "record", sha256_hex(&pin->record).text);
    if (!file->digest.kind)
        emit_json(&fields, "flags", STR("[\"no-listed-hash\"]"));
    if (passage->verdict.audited)
        emit_rules(&fields, "would_refuse", passage->verdict.audited);
    int64_t index;
    return gate_log(passage->gate, passage->ask->caller, "deliver", &fields, &index, err);
}

bool gate_file(struct gate *gate, struct arena *arena, const struct ask *ask, struct answer *answer,
               struct err *err)
{
    AUTO(passage_end) struct passage passage = { .gate = gate, .arena = arena, .ask = ask, .answer = answer };
    if (!gather(&passage, err))
        return false;
    if (!decide(&passage, false))
        return refuse(&passage, err);
    AUTO(download_close) struct download download = DOWNLOAD_NONE;
    if (!download_open(gate, passage.loaded.package, passage.file, ask->deadline_ms, &download, err))
        return refuse_if_mismatch(&passage, err);
    if (!ask->size_only && !log_delivery(&passage, &download.pin, err))
        return false;
    answer->fd = fd_take(&download.fd);
    answer->size = download.pin.size;
    return true;
}

bool gate_sidecar(struct gate *gate, struct arena *arena, const struct ask *ask, struct answer *answer,
                  struct err *err)
{
    AUTO(passage_end) struct passage passage = { .gate = gate, .arena = arena, .ask = ask, .answer = answer };
    if (!gather(&passage, err))
        return false;
    if (decide(&passage, false) && passage.file->sidecar.source == SIDECAR_NONE)
        passage.file = NULL; /* the file exists, but what is asked for does not */
    if (!decide(&passage, false))
        return refuse(&passage, err);
    struct str text;
    if (!sidecar_read(gate, arena, passage.loaded.package, passage.file, ask->deadline_ms, &text, err))
        return refuse_if_mismatch(&passage, err);
    answer->body = body_new(&gate->bodies, "text/plain; charset=utf-8", text, ask->gzip, err);
    return answer->body;
}
