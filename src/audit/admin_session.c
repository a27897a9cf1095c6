#include "audit/admin_session.h"

#include "base/diag.h"
#include "store/session_rows.h"

#define SECRET_BYTES 32
#define IDLE_STEPS 30 /* use is written down this often within the idle limit, and not for each request */

static bool make_secret(struct arena *arena, struct str *out, struct err *err)
{
    struct buf text = buf_start(arena, KIB);
    buf_add_random_hex(&text, SECRET_BYTES);
    return buf_finish(&text, out, err);
}

static struct hex_text hash_of(struct session_secrets secrets)
{
    struct sha256 hash = sha256_of_parts((struct str[]){ secrets.cookie, STR(" "), secrets.csrf }, 3);
    return sha256_hex(&hash);
}

bool admin_session_open(struct audit *audit, struct arena *arena, const struct admin_token *token,
                        struct session_limits limits, struct session_secrets *out, struct err *err)
{
    if (!make_secret(arena, &out->cookie, err) || !make_secret(arena, &out->csrf, err))
        return false;
    int64_t now_ms = audit_now(audit);
    struct session_row row = { token->id, now_ms + limits.lifetime_ms, now_ms + limits.idle_ms };
    AUTO(store_return) struct loan loan = store_borrow(audit_store(audit), err);
    return loan.db && db_begin(loan.db, err) && session_rows_remove_ended(loan.db, now_ms, err) &&
           session_rows_trim(loan.db, token->id, TOKEN_SESSIONS_MAX - 1, err) &&
           session_rows_insert(loan.db, str_from(hash_of(*out).text), &row, err) && db_commit(loan.db, err);
}

/* A store that cannot be written is what an operator comes to look at, so it turns nobody away. */
static void note_use(struct db *db, struct str hash, int64_t idle_until_ms)
{
    struct err err;
    if (!session_rows_extend(db, hash, idle_until_ms, &err))
        DIAG(DIAG_WARNING, "session-not-extended", { "error", str_from(err.text) });
}

bool admin_session_admit(struct audit *audit, struct session_secrets secrets, struct session_limits limits,
                         struct admin_token *out, struct err *err)
{
    static const char ended[] = "the session has ended; sign in again";
    struct hex_text hash = hash_of(secrets);
    int64_t now_ms = audit_now(audit);
    struct session_row row;
    AUTO(store_return) struct loan loan = store_borrow(audit_store(audit), err);
    if (!loan.db)
        return false;
    if (!session_rows_find(loan.db, str_from(hash.text), &row, err))
        return err->kind == ERR_NOT_FOUND && err_set(err, ERR_DENIED, ended);
    if (now_ms >= MIN(row.expires_ms, row.idle_until_ms))
        return err_set(err, ERR_DENIED, ended);
    if (!admin_token_confirm(loan.db, row.token_id, now_ms, out, err))
        return false;
    if (now_ms + limits.idle_ms - row.idle_until_ms >= limits.idle_ms / IDLE_STEPS)
        note_use(loan.db, str_from(hash.text), now_ms + limits.idle_ms);
    return true;
}

bool admin_session_close(struct audit *audit, struct session_secrets secrets, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(audit_store(audit), err);
    return loan.db && session_rows_remove(loan.db, str_from(hash_of(secrets).text), err);
}
