/* A checkup as JSON. It is flat, with each package once, since a tree may be deeper than parsers allow. */
#include "gate/checkup.h"

#include "base/emit.h"
#include "model/purl.h"
#include "policy/explain.h"
#include "policy/install_code.h"
#include "policy/pedigree.h"

#define SCRATCH_MAX (512 * MIB)

static const char *const state_words[] = {
    [BRANCH_ALLOWED] = "allowed",
    [BRANCH_REFUSED] = "refused",
    [BRANCH_FAULT] = "fault",
    [BRANCH_SKIPPED] = "skipped",
};

/* The branches that stand for one package. */
struct item {
    struct str id;
    const struct branch *branch; /* the one with the gravest state */
    bool is_direct, is_decisive;
    LIST(const struct branch *) parents; /* those of them that have children */
    const struct item *last_parent;
};

struct report {
    struct arena *arena;
    const struct checkup *checkup;
    LIST(struct item *) items;
    struct map by_id;
    struct item **of_branch;
};

/* A purl, or what was asked for if no release stands for it. */
static bool identify(struct arena *arena, const struct branch *branch, struct str *out, struct err *err)
{
    struct buf id = buf_start(arena, PURL_TEXT_MAX);
    if (branch->choice)
        buf_add_purl(&id, branch->ecosystem->id, branch->need->name, branch->facts.version);
    else
        buf_add_branch(&id, branch);
    return buf_finish(&id, out, err);
}

static struct item *item_by_id(struct report *report, const struct branch *branch, struct err *err)
{
    struct str id;
    if (!identify(report->arena, branch, &id, err))
        return NULL;
    struct item *item = map_get(&report->by_id, id);
    if (item || !(item = ARENA_NEW(report->arena, struct item, 1, err)))
        return item;
    *item = (struct item){ .id = id, .branch = branch };
    return map_put(&report->by_id, id, item, err) && LIST_PUSH(report->arena, &report->items, item, err)
               ? item
               : NULL;
}

static bool gather(struct report *report, size_t at, struct err *err)
{
    const struct survey *survey = &report->checkup->survey;
    const struct branch *branch = &survey->branches.items[at];
    struct item *item =
        branch->is_repeat ? report->of_branch[branch->original] : item_by_id(report, branch, err);
    if (!item)
        return false;
    if (item->branch->state == BRANCH_ALLOWED && branch->state != BRANCH_ALLOWED)
        item->branch = branch;
    item->is_direct = item->is_direct || at < survey->root_count;
    item->is_decisive = item->is_decisive || branch->is_decisive;
    report->of_branch[at] = item;
    return !branch->child_count || LIST_PUSH(report->arena, &item->parents, branch, err);
}

static void emit_dependencies(struct buf *json, const struct report *report, const struct item *item)
{
    emit_array(json, "dependencies");
    for (size_t i = 0; i < item->parents.count; i++) {
        const struct branch *parent = item->parents.items[i];
        for (size_t at = parent->first_child; at < parent->first_child + parent->child_count; at++) {
            struct item *child = report->of_branch[at];
            if (child->last_parent != item)
                emit_str(json, NULL, child->id);
            child->last_parent = item;
        }
    }
    emit_array_end(json);
}

static bool emit_refusal(struct buf *json, const struct report *report, const struct branch *branch,
                         struct err *err)
{
    struct refusal refusal;
    if (!branch_refusal(report->arena, report->checkup, branch, &refusal, err))
        return false;
    refusal_emit(json, &refusal);
    return true;
}

static void emit_held_back(struct buf *json, const struct node *node)
{
    if (!node)
        return;
    emit_object(json, "held_back");
    emit_str(json, "version", node->file->version);
    emit_cstr(json, "rule", rule_id(node_rule(node)));
    const struct advisory *fixed = held_back_fix(node);
    if (fixed)
        emit_str(json, "fixes", fixed->id);
    emit_object_end(json);
}

static void emit_provenance(struct buf *json, const struct facts *facts)
{
    if (facts->provenance)
        provenance_emit_outcome(json, facts->provenance, facts->file->is_signed);
    else
        emit_cstr(json, "provenance", facts->file->attestations.len ? "listed" : "none");
}

static void emit_examined(struct buf *json, const struct checkup *checkup, const struct facts *facts)
{
    emit_routes(json, "install_code", facts_routes(facts));
    if (checkup->is_deep && facts_are_scanned(facts))
        inspection_emit_members(json, facts->inspection);
    if (facts_want_provenance(facts, checkup->profile))
        emit_provenance(json, facts);
}

static bool emit_item(struct buf *json, const struct report *report, const struct item *item, struct err *err)
{
    const struct branch *branch = item->branch;
    emit_object(json, NULL);
    if (!branch->choice || branch->state != BRANCH_REFUSED) /* a refusal has the purl */
        emit_str(json, branch->choice ? "package" : "spec", item->id);
    if (branch->state == BRANCH_REFUSED && !emit_refusal(json, report, branch, err))
        return false;
    emit_cstr(json, "verdict", state_words[branch->state]);
    if (branch->state == BRANCH_FAULT)
        emit_cstr(json, "error", branch->fault->text);
    emit_bool(json, "direct", item->is_direct);
    emit_bool(json, "decisive", item->is_decisive);
    emit_remarks(json, &branch->facts, report->checkup->profile, &branch->verdict);
    str_list advisories = { 0 };
    if (branch->state == BRANCH_ALLOWED &&
        !explain_advisories(report->arena, &branch->facts, &advisories, err))
        return false;
    emit_texts(json, "advisories", &advisories);
    emit_examined(json, report->checkup, &branch->facts);
    emit_held_back(json, branch_held_back(branch));
    emit_dependencies(json, report, item);
    emit_object_end(json);
    return true;
}

static bool emit_report(struct buf *json, const struct report *report, struct err *err)
{
    const struct checkup *checkup = report->checkup;
    emit_object(json, NULL);
    emit_bool(json, "allowed", !checkup->refusal && !checkup->fault);
    emit_cstr(json, "verdict",
              state_words[checkup->refusal ? BRANCH_REFUSED
                          : checkup->fault ? BRANCH_FAULT
                                           : BRANCH_ALLOWED]);
    if (checkup->refusal && !emit_refusal(json, report, checkup->refusal, err))
        return false;
    if (checkup->fault && !checkup->refusal)
        emit_cstr(json, "error", checkup->fault->fault->text);
    emit_str(json, "profile", checkup->profile->name);
    emit_cstr(json, "policy", sha256_hex(&checkup->profile->digest).text);
    emit_str(json, "mirror", checkup->mirror);
    emit_array(json, "packages");
    for (size_t i = 0; i < report->items.count; i++)
        if (!emit_item(json, report, report->items.items[i], err))
            return false;
    emit_array_end(json);
    emit_array(json, "notes");
    for (size_t i = 0; i < checkup->project->notes.count; i++)
        emit_str(json, NULL, checkup->project->notes.items[i]);
    emit_array_end(json);
    emit_object_end(json);
    return true;
}

bool checkup_emit(struct buf *json, const struct checkup *checkup, struct err *err)
{
    size_t count = checkup->survey.branches.count;
    AUTO(arena_free) struct arena *scratch = arena_new(SCRATCH_MAX, err);
    struct report report = { .arena = scratch, .checkup = checkup, .by_id.arena = scratch };
    if (!scratch || !(report.of_branch = ARENA_NEW(scratch, struct item *, count, err)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!gather(&report, i, err))
            return false;
    return emit_report(json, &report, err);
}
