/* Whose request it is, and whether it is within that sandbox's quotas. */
#include "audit/sandbox.h"
#include "base/units.h"
#include "gate/lines.h"
#include "gate/regime.h"
#include "gate/roster.h"

#define UPLOADS_MAX ((int64_t)(128 * MIB)) /* for one sandbox: half of what a listener keeps */

static bool has_token(const struct credential *credential)
{
    const struct line *line = credential->line;
    bool is_foreign = credential->may_be_foreign && (line->owner || line->former) &&
                      !str_starts(credential->token, SANDBOX_TOKEN_PREFIX);
    return credential->given && !is_foreign;
}

static struct occupant *by_token(struct gate *gate, const struct credential *credential, struct err *err)
{
    AUTO(occupant_release) struct occupant *occupant = roster_by_token(gate, credential->token, err);
    struct occupant *owner = credential->line->owner;
    if (!occupant ||
        (credential->id.len && !str_eq(credential->id, occupant_id(occupant)) && !roster_wrong_token(err)))
        return NULL;
    if (!owner || owner == occupant)
        return TAKE(occupant);
    err_set(err, ERR_DENIED, "this %s is sandbox " STR_FMT "'s, and the token is another's",
            credential->line->is_socket ? "socket" : "address", STR_ARG(occupant_id(owner)));
    return NULL;
}

static bool check_line_vouches(struct gate *gate, const struct credential *credential, struct err *err)
{
    const struct line *line = credential->line;
    if (credential->forwarded && !line->is_socket)
        return err_set(err, ERR_DENIED,
                       "it came through a proxy, so its address says nothing and it needs a token");
    return line->owner || (occupant_confirm(gate, line->former, err) &&
                           err_set(err, ERR_DENIED,
                                   "this connection is older than sandbox " STR_FMT ", which needs a new one",
                                   STR_ARG(occupant_id(line->former))));
}

/* A token never falls back on the line, nor the line on being anonymous. */
static struct occupant *identify(struct gate *gate, const struct credential *credential, struct err *err)
{
    struct line *line = credential->line;
    if (!line_update(line, err) || (line->owner && !occupant_confirm(gate, line->owner, err)))
        return NULL;
    if (has_token(credential))
        return by_token(gate, credential, err);
    if (line->owner || line->former)
        return check_line_vouches(gate, credential, err) ? occupant_hold(line->owner) : NULL;
    return roster_anonymous(gate, credential->forwarded, err);
}

bool gate_admit(struct gate *gate, const struct credential *credential, struct caller *out, struct err *err)
{
    struct occupant *occupant = gate_check_informed(gate, err) ? identify(gate, credential, err) : NULL;
    if (!occupant)
        return false;
    struct caller caller = {
        .id = occupant_id(occupant),
        .occupant = occupant,
        .account = occupant_account(occupant),
        .line = credential->line,
    };
    caller.account->requests++;
    line_set_tenant(caller.line, occupant);
    if (!caller_renew(gate, &caller, err)) {
        gate_dismiss(&caller);
        return false;
    }
    *out = caller;
    return true;
}

bool caller_renew(struct gate *gate, struct caller *caller, struct err *err)
{
    struct charter charter = occupant_charter(caller->occupant);
    struct mandate *mandate = regime_mandate_for(gate->regime, charter, err);
    if (!mandate)
        return err->kind == ERR_NOT_FOUND &&
               err_set(err, ERR_UNAVAILABLE, "this gate does not have the sandbox's profile, " STR_FMT,
                       STR_ARG(charter.profile));
    mandate_release(caller->mandate);
    caller->mandate = mandate;
    return true;
}

void gate_dismiss(struct caller *caller)
{
    mandate_release(TAKE(caller->mandate));
    if (!caller->occupant)
        return;
    caller->line->state = LINE_IDLE;
    caller->account->requests--;
    if (caller->upload_room)
        caller->account->upload_bytes -= caller->upload_room;
    occupant_release(TAKE(caller->occupant));
}

bool gate_confirm(struct gate *gate, const struct caller *caller, struct err *err)
{
    return !caller->occupant || !occupant_may_have_left(gate, caller->occupant) ||
           occupant_confirm(gate, caller->occupant, err);
}

bool caller_reserve_upload(struct caller *caller, int64_t size)
{
    bool fits = atomic_fetch_add(&caller->account->upload_bytes, size) + size <= UPLOADS_MAX;
    if (fits)
        caller->upload_room = size;
    else
        caller->account->upload_bytes -= size;
    return fits;
}

bool caller_start(const struct caller *caller, struct err *err)
{
    if (!account_start_request(caller->account, err))
        return false;
    caller->line->state = LINE_WORKING;
    return true;
}

struct sponsor *caller_sponsor(const struct caller *caller)
{
    return &caller->account->sponsor;
}

void caller_note_answer(const struct caller *caller, int64_t size)
{
    if (!caller->occupant)
        return;
    account_add(caller->account, QUOTA_BYTES, size);
    caller->line->state = LINE_SENDING;
}

bool gate_refuse_quota(struct gate *gate, struct arena *arena, const struct caller *caller,
                       const struct err *cause, struct refusal *out, struct err *err)
{
    int64_t wait_s = (cause->wait_ms + SECOND_MS - 1) / SECOND_MS;
    struct buf why = BUF_ON_STACK(sizeof cause->text + 128);
    if (wait_s)
        buf_addf(&why, "%s; wait %s", cause->text, duration_text(wait_s * SECOND_MS).text);
    else
        buf_addf(&why, "%s; stop, since only the gate's operator can raise it", cause->text);
    if (!refusal_of_request(arena, RULE_QUOTA, why.ptr, out, err))
        return false;
    out->action = wait_s ? "wait" : "stop";
    out->wait_s = wait_s;
    out->is_quiet = !account_may_log_refusal(caller->account, monotonic_ms());
    return out->is_quiet || gate_log_refusal(gate, caller, out, err);
}
