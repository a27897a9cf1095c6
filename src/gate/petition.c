#include "gate/petition.h"

#include "base/emit.h"
#include "gate/checkup.h"
#include "gate/concern.h"
#include "gate/parts.h"
#include "model/purl.h"
#include "policy/install_code.h"
#include "policy/naming.h"

#define PACKAGE_MAX 400

static bool read_spec(struct arena *arena, struct str text, struct project_file *out, struct err *err)
{
    struct spec spec;
    if (text.len > PACKAGE_MAX)
        return err_set(err, ERR_INVALID, "the package is longer than %d bytes", PACKAGE_MAX);
    if (!spec_parse(arena, text, &spec, err))
        return false;
    return spec.need.source == FROM_REGISTRY
               ? LIST_PUSH(arena, &out->specs, spec, err)
               : err_set(err, ERR_INVALID, "only a package of a registry can be reviewed");
}

static bool check_note(struct str note, struct err *err)
{
    struct buf escaped = BUF_ON_STACK(PETITION_NOTE_MAX);
    buf_add_json_escaped(&escaped, note);
    return !escaped.failure ||
           err_set(err, ERR_INVALID, "the note is longer than %d bytes as JSON", PETITION_NOTE_MAX);
}

static bool check_may_request(struct gate *gate, const struct caller *caller, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(gate->store, err);
    return loan.db && review_check_may_request(loan.db, caller->id, err);
}

/* What a sandbox that can install something may still lack: a newer release, the install-time code that is
 * stripped, or another file of the release. Audit mode only puts off a refusal. */
static bool find_lack(const struct checkup *checkup, const struct branch *root, struct facts *facts,
                      struct verdict *verdict, struct err *err)
{
    int64_t now_ms = checkup->survey.atlas->now_ms;
    const struct node *held = branch_held_back(root);
    *facts = root->facts;
    if (held && !node_facts(held, facts, err))
        return false;
    if (!held && facts_alteration(facts, checkup->profile).drops_code)
        facts->expectation = EXPECTS_ITS_CODE;
    *verdict = verdict_if_enforced(facts, checkup->profile, now_ms);
    const struct release *release = facts_release(facts);
    for (size_t i = 0; !verdict->refused && release && i < release->files.count; i++) {
        *facts = facts_of(facts->package, release->files.items[i]);
        *verdict = policy_decide(facts, checkup->profile, now_ms);
    }
    return true;
}

static bool find_concern(struct arena *arena, const struct checkup *checkup, struct petition_answer *out,
                         struct err *err)
{
    const struct branch *branch = checkup->refusal ? checkup->refusal : &checkup->survey.branches.items[0];
    struct facts facts = branch->facts;
    struct occasion occasion = { OUTCOME_REQUESTED, &facts, checkup->profile, .verdict = branch->verdict };
    struct buf asked = BUF_ON_STACK(2 * KIB);
    if (!checkup->refusal && !find_lack(checkup, branch, &facts, &occasion.verdict, err))
        return false;
    if (!facts.version.len && branch->need->range.len)
        buf_add_need(&asked, branch->ecosystem, branch->need);
    occasion.asked = buf_text(&asked);
    out->concern = branch->choice ? concern_of(arena, &occasion) : NULL;
    return out->concern || !checkup->refusal || branch_refusal(arena, checkup, branch, &out->refusal, err);
}

static bool file_request(struct gate *gate, struct arena *arena, const struct caller *caller,
                         struct str package, struct str note, struct petition_answer *out, struct err *err)
{
    const struct concern *concern = out->concern;
    struct buf json = buf_start(arena, ENTRY_MAX), purl = buf_start(arena, KIB);
    struct str fields;
    buf_add_purl(&purl, concern->ecosystem.ptr, concern->name, concern->version);
    emit_str(&json, "package", buf_text(&purl));
    emit_str(&json, "rule", concern->rule);
    emit_str(&json, "asked", package);
    emit_str(&json, "untrusted_note", note);
    emit_cstr(&json, "policy", sha256_hex(&caller->mandate->policy.profile->digest).text);
    return buf_finish(&json, &fields, err) &&
           review_request(gate->config.audit, caller->id, fields, concern, &out->receipt, err);
}

bool gate_petition(struct gate *gate, struct arena *arena, const struct caller *caller, struct str package,
                   struct str note, struct petition_answer *out, struct err *err)
{
    struct project_file project = { 0 };
    *out = (struct petition_answer){ 0 };
    if (!read_spec(arena, package, &project, err) || !check_note(note, err) ||
        !check_may_request(gate, caller, err))
        return false;
    AUTO(checkup_free)
    struct checkup *checkup = gate_check(gate, caller, &project, (struct progress){ 0 }, err);
    if (!checkup)
        return false;
    if (checkup->fault && !checkup->refusal) {
        *err = *checkup->fault->fault;
        return false;
    }
    return find_concern(arena, checkup, out, err) &&
           (!out->concern || file_request(gate, arena, caller, package, note, out, err));
}
