/* The way of a request for a listing, a file or a sidecar. */
#include "base/diag.h"
#include "base/emit.h"
#include "base/fs.h"
#include "gate/download.h"
#include "gate/passage.h"
#include "gate/regime.h"
#include "gate/rendering.h"
#include "gate/roster.h"
#include "gate/sidecar.h"
#include "policy/explain.h"

#define TEXT_MAX (4 * KIB)
#define TRIES_MAX 16

static bool is_refused(const struct passage *passage)
{
    return passage->finding.verdict.refused;
}

/* A listing is no delivery, so it is served even if its hold cannot be logged; the next request tries again.
 */
static void note_hold(struct passage *passage, const struct hold *hold)
{
    const struct caller *caller = passage->ask->caller;
    if (hold->lead.culprit.len)
        occupant_note_lead(caller->occupant, &hold->lead);
    if (!hold->fields.len || !occupant_meets_hold(caller->occupant, &hold->id))
        return;
    struct buf fields = buf_start(passage->arena, TEXT_MAX);
    int64_t index;
    struct err err;
    buf_add(&fields, hold->fields);
    if (!gate_log(passage->gate, caller, "hold", &fields, &index, &err))
        occupant_forget_hold(caller->occupant, &hold->id);
}

static bool send_rendering(struct passage *passage, const struct rendering *rendering, struct err *err)
{
    struct answer *answer = passage->answer;
    note_hold(passage, &rendering->hold);
    answer->body = body_hold(rendering->body);
    answer->stale = passage->loaded.freshness == STALE;
    return !rendering->hold.notice.len ||
           arena_copy(passage->arena, rendering->hold.notice, &answer->notice, err);
}

/* The file's own trial has the last word, since time has passed, and other files of its release may differ.
 */
static bool refuse_listing(struct passage *passage, const struct listed_file *file, struct err *err)
{
    passage->finding.facts = facts_of(&passage->package, file);
    passage_decide(passage);
    if (!passage_judge(passage, err))
        return false;
    if (is_refused(passage))
        return passage_refuse(passage, err);
    struct ask ask = *passage->ask;
    ask.lists_refused = true;
    AUTO(rendering_release)
    struct rendering *rendering = rendering_get(passage->gate, &passage->loaded, &ask, err);
    return rendering && send_rendering(passage, rendering, err);
}

static bool list_package(struct passage *passage, struct err *err)
{
    if (!passage->finding.facts.file)
        return refuse_listing(passage, NULL, err);
    AUTO(rendering_release)
    struct rendering *rendering = rendering_get(passage->gate, &passage->loaded, passage->ask, err);
    return rendering && (rendering->body ? send_rendering(passage, rendering, err)
                                         : refuse_listing(passage, rendering->refused, err));
}

static bool list_placeholder(struct passage *passage, struct err *err)
{
    const struct ask *ask = passage->ask;
    struct listing listing = { .name = ask->name };
    struct buf page = buf_start(passage->arena, SIZE_MAX / 2);
    struct str text;
    if (!ask->ecosystem->list_placeholder(
            passage->arena, rule_id(rules_leading(passage->finding.verdict.refused)), &listing, err))
        return false;
    ask->form->render(&page, &(struct view){ .listing = &listing, .base = ask->base });
    return buf_finish(&page, &text, err) &&
           (passage->answer->body =
                body_new(&passage->gate->bodies, ask->form->content_type, text, ask->gzip, err));
}

static bool is_at_hand(const struct passage *passage)
{
    struct subject subject;
    struct err none;
    AUTO(loaded_release) struct loaded loaded = { 0 };
    return subject_find(passage->gate, passage->ask->ecosystem, passage->ask->name, &subject, &none) &&
           load_at_hand(passage->gate, &subject, &loaded);
}

/* A name goes to the upstream only if a person wrote it, and no allowlist is to keep names in. */
static bool may_list_denied(const struct passage *passage)
{
    const struct entry *denial = standing_denial(&passage->package.standing, STR_NONE);
    return denial && ((!denial->is_glob && passage->profile->admit == ADMIT_ANY) || is_at_hand(passage));
}

/* A client that shows why only when a download is refused needs files to ask for: if possible the real ones,
 * so that a pinned version finds its own. */
static bool refuse_name(struct passage *passage, struct err *err)
{
    struct finding unasked = passage->finding;
    struct err no_matter;
    if (passage->ask->lists_refused && may_list_denied(passage) && passage_load(passage, &no_matter) &&
        passage->finding.facts.file)
        return list_package(passage, err);
    passage->finding = unasked;
    return passage_refuse(passage, err) && (!passage->ask->lists_refused || list_placeholder(passage, err));
}

bool gate_listing(struct gate *gate, struct arena *arena, const struct ask *ask, struct answer *answer,
                  struct err *err)
{
    AUTO(passage_end) struct passage passage = passage_start(gate, arena, ask, answer);
    if (!passage_locate(&passage, err))
        return false;
    return is_refused(&passage) ? refuse_name(&passage, err)
                                : passage_load(&passage, err) && list_package(&passage, err);
}

static bool judge_file(struct passage *passage, struct err *err)
{
    return passage_locate(passage, err) &&
           (is_refused(passage) || (passage_load(passage, err) && passage_judge(passage, err)));
}

/* A mismatch is a new fact, on which the policy rules; any other failure is a fault. */
static bool refuse_if_mismatch(struct passage *passage, struct err *err)
{
    if (err->kind != ERR_MISMATCH)
        return false;
    DIAG(DIAG_WARNING, "integrity", { "package", passage->ask->name }, { "file", passage->ask->file_name },
         { "error", str_from(err->text) });
    passage->finding.facts.hash_conflict = true;
    passage_decide(passage);
    return passage_refuse(passage, err);
}

static bool log_delivery(struct passage *passage, const struct pin *pin, struct err *err)
{
    const struct finding *finding = &passage->finding;
    const struct listed_file *file = finding->facts.file;
    struct str purl;
    if (!release_purl(passage->arena, &passage->package, file->version, &purl, err))
        return false;
    struct buf fields = buf_start(passage->arena, TEXT_MAX);
    emit_str(&fields, "package", purl);
    emit_str(&fields, "file", file->name);
    emit_cstr(&fields, "sha256", sha256_hex(&pin->sha256).text);
    emit_int(&fields, "size", pin->size);
    emit_cstr(&fields, "record", sha256_hex(&pin->record).text);
    emit_remarks(&fields, &finding->facts, &finding->verdict);
    int64_t index;
    return gate_log(passage->gate, passage->ask->caller, "deliver", &fields, &index, err);
}

static bool try_file(struct gate *gate, struct arena *arena, const struct ask *ask, struct answer *answer,
                     struct err *err)
{
    AUTO(passage_end) struct passage passage = passage_start(gate, arena, ask, answer);
    if (!judge_file(&passage, err))
        return false;
    if (is_refused(&passage))
        return passage_refuse(&passage, err);
    AUTO(download_close) struct download download = DOWNLOAD_NONE;
    if (!download_open(gate, passage.loaded.package, passage.finding.facts.file, ask->deadline_ms, &download,
                       err))
        return refuse_if_mismatch(&passage, err);
    if (!regime_is_current(gate->regime, ask->caller->mandate))
        return err_set(err, ERR_OUTDATED, "the policy keeps changing");
    if (!ask->size_only && !log_delivery(&passage, &download.pin, err))
        return false;
    answer->fd = fd_take(&download.fd);
    answer->size = download.pin.size;
    return true;
}

/* A walk or a fetch can take minutes, and a denial that came meanwhile must hold. */
bool gate_file(struct gate *gate, struct arena *arena, const struct ask *ask, struct answer *answer,
               struct err *err)
{
    for (int tries = 1; !try_file(gate, arena, ask, answer, err); tries++)
        if (err->kind != ERR_OUTDATED || tries == TRIES_MAX || !caller_renew(gate, ask->caller, err))
            return false;
    return true;
}

/* True if no listing has had a reason to hide the release, so that a client may be merely looking at it. */
static bool is_unsteered(const struct passage *passage)
{
    const struct facts *facts = &passage->finding.facts;
    if (!facts->file || is_refused(passage))
        return false;
    struct err unknown;
    AUTO(job_release) struct job *walk = NULL;
    int64_t revision = memo_ranges_revision(passage->ask->caller->mandate->memo, passage->loaded.package);
    const struct steering *steering =
        inquire_listing(passage->gate, passage->ask, &passage->loaded, revision, &walk, &unknown);
    return steering && !map_get(&steering->steers, facts->version);
}

/* A client that only looks is let see a release whose tree is refused; its download is refused all the same.
 */
static bool judge_sidecar(struct passage *passage, struct err *err)
{
    if (!passage_locate(passage, err) || is_refused(passage))
        return is_refused(passage);
    if (!passage_load(passage, err))
        return false;
    bool only_looks = passage->ask->looks_ahead && is_unsteered(passage);
    if (!passage_judge(passage, err))
        return false;
    if (only_looks && passage->finding.verdict.refused == RULE_BIT(RULE_DEPENDENCY)) {
        passage->finding.facts.flaw = NULL;
        passage_decide(passage);
    }
    return true;
}

bool gate_sidecar(struct gate *gate, struct arena *arena, const struct ask *ask, struct answer *answer,
                  struct err *err)
{
    AUTO(passage_end) struct passage passage = passage_start(gate, arena, ask, answer);
    if (!judge_sidecar(&passage, err))
        return false;
    const struct listed_file *file = passage.finding.facts.file;
    if (!is_refused(&passage) &&
        file->sidecar.source == SIDECAR_NONE) { /* the file exists, but what is asked for does not */
        passage.finding.facts = facts_of(&passage.package, NULL);
        passage_decide(&passage);
    }
    if (is_refused(&passage))
        return passage_refuse(&passage, err);
    struct str text;
    if (!sidecar_read(gate, arena, passage.loaded.package, file, ask->deadline_ms, &text, err))
        return refuse_if_mismatch(&passage, err);
    answer->body = body_new(&gate->bodies, "text/plain; charset=utf-8", text, ask->gzip, err);
    return answer->body;
}
