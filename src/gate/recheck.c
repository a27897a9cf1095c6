#include "gate/recheck.h"

#include "audit/review_settling.h"
#include "base/diag.h"
#include "gate/hearing.h"
#include "gate/regime.h"
#include "policy/pedigree.h"

#define INTERVAL_MS HOUR_MS
#define ITEM_MEMORY_MAX (256 * MIB)

#define RULES_OF_CONTENTS                                                              \
    (RULE_BIT(RULE_MALWARE) | RULE_BIT(RULE_URL_DEPENDENCY) | RULE_BIT(RULE_LICENSE) | \
     RULE_BIT(RULE_DEPENDENCY))

static bool hear(struct gate *gate, const struct matter *matter, struct hearing *hearing, struct err *err)
{
    if (!hearing_begin(gate, matter, hearing, err))
        return false;
    return matter->rule == RULE_NOT_ALLOWLISTED || hearing->verdict.refused & RULES_UNWAIVABLE ||
           (hearing_recall(hearing, err) &&
            (!(RULE_BIT(matter->rule) & RULES_OF_CONTENTS) || hearing_look_inside(hearing, err)));
}

/* Findings lapse when the script rules or the trust root change, which is no acquittal. */
static bool awaits_examination(const struct hearing *hearing)
{
    const struct facts *facts = &hearing->facts;
    enum rule rule = hearing->matter->rule;
    if (!facts->examination || policy_lifts(facts, hearing->profile, rule))
        return false;
    if (rule == RULE_PROVENANCE)
        return facts->examination->provenance && !facts->provenance &&
               facts_want_provenance(facts, hearing->profile);
    return rule == RULE_SCRIPT_RISK && !facts_are_scanned(facts);
}

static struct review_case revised(struct review_case row, const struct hearing *hearing)
{
    struct verdict verdict = row.state == REVIEW_AUDITED
                                 ? verdict_if_enforced(&hearing->facts, hearing->profile, hearing->now_ms)
                                 : hearing->verdict;
    if (verdict.refused & RULES_UNWAIVABLE) {
        row.state = REVIEW_BARRED;
    } else if (verdict.refused & RULE_BIT(hearing->matter->rule)) {
        row.eligible_ms = verdict.eligible_ms;
        row.state =
            row.state == REVIEW_WAITING && verdict.eligible_ms == TIME_NEVER ? REVIEW_OPEN : row.state;
    } else if (row.eligible_ms > hearing->now_ms && !awaits_examination(hearing)) {
        row.state = REVIEW_CLEARED;
    }
    return row;
}

/* What cannot be judged stays as it is: another gate may have its profile or its listing. */
static bool recheck_case(struct gate *gate, struct arena *arena, const struct review_item *item,
                         const struct review_case *row, struct err *err)
{
    AUTO(hearing_end) struct hearing hearing = { 0 };
    struct matter matter;
    struct err unjudged;
    if (!matter_read(arena, item, row, &matter, &unjudged) || !hear(gate, &matter, &hearing, &unjudged))
        return true;
    struct review_case now = revised(*row, &hearing);
    return (now.state == row->state && now.eligible_ms == row->eligible_ms) ||
           review_revise(gate->config.audit, arena, &now, err);
}

static bool read_review(struct gate *gate, struct arena *arena, int64_t id, struct review *out,
                        struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(gate->store, err);
    return loan.db && review_read(loan.db, arena, id, gate_now(gate), out, err);
}

/* A gate for one sandbox keeps to that one's profile. */
static bool is_ours(const struct gate *gate, const struct review_case *row)
{
    return review_is_pending(row->state) &&
           (!gate->config.only_sandbox.len ||
            str_eq(row->profile, gate->config.rulebook_source.default_profile));
}

static bool recheck_item(struct gate *gate, int64_t id, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(ITEM_MEMORY_MAX, err);
    struct review review;
    if (!arena || !read_review(gate, arena, id, &review, err))
        return err->kind == ERR_NOT_FOUND;
    for (size_t i = 0; i < review.cases.count && !gate->stopping; i++)
        if (is_ours(gate, &review.cases.items[i]) &&
            !recheck_case(gate, arena, &review.item, &review.cases.items[i], err))
            return false;
    return true;
}

static bool run_recheck(void *data, struct arena *arena, struct err *err)
{
    struct gate *gate = *(struct gate **)data;
    review_id_list ids = { 0 };
    gate->recheck_generation = regime_generation(gate->regime);
    gate->recheck_due_ms = monotonic_ms() + INTERVAL_MS;
    bool ok = review_forget_idle(gate->store, arena, gate_now(gate), err) &&
              review_list_pending(gate->store, arena, gate_now(gate), &ids, err);
    for (size_t i = 0; ok && i < ids.count && !gate->stopping; i++)
        ok = recheck_item(gate, ids.items[i], err);
    if (!ok)
        DIAG(DIAG_ERROR, "reviews-not-rechecked", { "error", str_from(err->text) });
    return ok;
}

static const struct job_kind recheck_kind = { sizeof(struct gate *), run_recheck, NULL };

/* It stays due until a job has begun, so one that is still running hides no change. */
void recheck_if_due(struct gate *gate)
{
    if (gate->recheck_generation == regime_generation(gate->regime) && monotonic_ms() < gate->recheck_due_ms)
        return;
    struct err err;
    AUTO(job_release) struct job *job = job_new(&recheck_kind, STR("recheck"), &err);
    if (job)
        *(struct gate **)job_data(job) = gate;
    if (!job || !jobs_start(gate->rechecks, job, NULL, NULL, &err))
        DIAG(DIAG_WARNING, "reviews-not-rechecked", { "error", str_from(err.text) });
}

void recheck_soon(struct gate *gate)
{
    gate->recheck_due_ms = 0;
}
