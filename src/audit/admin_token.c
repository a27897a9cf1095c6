#include "audit/admin_token.h"

#include "audit/log_txn.h"
#include "base/emit.h"
#include "base/encoding.h"
#include "base/scan.h"
#include "store/token_rows.h"

#include <inttypes.h>

#define SECRET_BYTES 24
#define KIND_CREATE "token"
#define KIND_REVOKE "revoke"

static const char *const role_names[] = {
    [ROLE_ORCHESTRATOR] = "orchestrator",
    [ROLE_CURATOR] = "curator",
    [ROLE_AUDITOR] = "auditor",
    [ROLE_ADMIN] = "admin",
};

const char *role_name(enum role role)
{
    return role_names[role];
}

bool role_named(struct str name, enum role *out, struct err *err)
{
    for (enum role role = 0; role < COUNT(role_names); role++) {
        if (str_is(name, role_names[role])) {
            *out = role;
            return true;
        }
    }
    return err_set(err, ERR_INVALID, "a role is orchestrator, curator, auditor or admin");
}

bool admin_token_is_in(struct str text)
{
    uint8_t bytes[SECRET_BYTES];
    for (; text.len; text = str_skip(text, 1)) {
        struct str rest = text;
        if (str_eat(&rest, ADMIN_TOKEN_PREFIX) &&
            hex_decode(str_head(rest, 2 * sizeof bytes), bytes, sizeof bytes))
            return true;
    }
    return false;
}

/* What is stored for a secret, and looked up for one: so the time of a look-up tells nothing of it. */
static struct hex_text secret_hash(struct str secret)
{
    struct sha256 hash = sha256_of(secret);
    return sha256_hex(&hash);
}

static bool read_row(const struct token_row *row, struct admin_token *out, struct err *err)
{
    *out = (struct admin_token){ .id = row->id,
                                 .created_ms = row->created_ms,
                                 .expires_ms = row->expires_ms,
                                 .revoked = row->revoked != 0 };
    struct buf name = buf_fixed(out->name, sizeof out->name);
    buf_add(&name, row->name);
    return (role_named(row->role, &out->role, err) && !name.failure) ||
           err_set(err, ERR_MISMATCH, "token %" PRId64 " is damaged", row->id);
}

static bool read_only_row(struct rows *rows, struct admin_token *out, struct err *err)
{
    struct token_row row;
    if (token_rows_next(rows, &row))
        return read_row(&row, out, err);
    return rows_ok(rows, err) && err_set(err, ERR_NOT_FOUND, "there is no such token");
}

static bool find_by_secret(struct db *db, struct str secret, struct admin_token *out, struct err *err)
{
    struct hex_text hash = secret_hash(secret);
    AUTO(rows_close) struct rows rows = token_rows_select_by_hash(db, str_from(hash.text));
    return read_only_row(&rows, out, err);
}

bool admin_tokens_list(struct db *db, struct arena *arena, admin_token_list *out, struct err *err)
{
    AUTO(rows_close) struct rows rows = token_rows_select_all(db);
    struct admin_token token;
    for (struct token_row row; token_rows_next(&rows, &row);)
        if (!read_row(&row, &token, err) || !LIST_PUSH(arena, out, token, err))
            return false;
    return rows_ok(&rows, err);
}

/* Of several with one name it gives the newest, since no other can be live. */
static bool find_by_id_or_name(struct db *db, struct str which, struct admin_token *out, struct err *err)
{
    AUTO(rows_close) struct rows rows = token_rows_select_all(db);
    int64_t id;
    bool is_id = str_to_int(which, &id), found = false;
    for (struct token_row row; token_rows_next(&rows, &row);) {
        if (is_id ? row.id != id : !which.len || !str_eq(row.name, which))
            continue;
        if (!read_row(&row, out, err))
            return false;
        found = true;
    }
    return rows_ok(&rows, err) && (found || err_set(err, ERR_NOT_FOUND, "no token has that id or name"));
}

static bool check_live(bool found, const struct admin_token *token, int64_t now_ms, struct err *err)
{
    if (!found)
        return err->kind == ERR_NOT_FOUND &&
               err_set(err, ERR_DENIED, "that is not an admin token of this gate");
    return admin_token_is_live(token, now_ms) ||
           err_set(err, ERR_DENIED, "that token %s", token->revoked ? "was revoked" : "has expired");
}

bool admin_token_admit(struct db *db, struct str secret, int64_t now_ms, struct admin_token *out,
                       struct err *err)
{
    return check_live(find_by_secret(db, secret, out, err), out, now_ms, err);
}

bool admin_token_confirm(struct db *db, int64_t id, int64_t now_ms, struct admin_token *out, struct err *err)
{
    AUTO(rows_close) struct rows rows = token_rows_select(db, id);
    return check_live(read_only_row(&rows, out, err), out, now_ms, err);
}

static bool check_name(struct log_txn *txn, struct str name, struct err *err)
{
    if (!name.len)
        return true;
    if (name.len > ADMIN_TOKEN_NAME_MAX || !ascii_is_alpha(name.ptr[0]) || !str_is_word(name, "._-@") ||
        str_starts(name, ADMIN_TOKEN_PREFIX))
        return err_set(
            err, ERR_INVALID,
            "a token's name starts with a letter, has at most %d letters, digits and ._-@, and is no token",
            ADMIN_TOKEN_NAME_MAX);
    struct admin_token namesake = { 0 };
    if (!find_by_id_or_name(txn->loan.db, name, &namesake, err))
        return err->kind == ERR_NOT_FOUND;
    return !admin_token_is_live(&namesake, txn->now_ms) ||
           err_set(err, ERR_INVALID, "token %" PRId64 " is called %s; revoke it, or choose another name",
                   namesake.id, namesake.name);
}

/* What both of its entries say of a token. */
static void emit_token(struct buf *fields, const struct token_row *row)
{
    emit_int(fields, "token_id", row->id);
    emit_str(fields, "role", row->role);
    emit_optional(fields, "name", row->name);
}

static void emit_creation(struct buf *fields, const struct token_row *row)
{
    emit_token(fields, row);
    emit_str(fields, "token_sha256", row->sha256);
    if (row->expires_ms != TIME_NEVER)
        emit_time(fields, "expires_at", row->expires_ms);
}

static bool commit_entry(struct log_txn *txn, const char *kind, struct buf *fields, struct str by,
                         struct err *err)
{
    struct str text;
    emit_optional(fields, "by", by);
    return buf_finish(fields, &text, err) && log_add(txn, NULL, kind, text, err) && log_commit(txn, err);
}

bool admin_token_create(struct audit *audit, struct arena *arena, const struct admin_token_spec *spec,
                        struct admin_token *out, struct str *secret, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    struct buf text = buf_start(arena, KIB), fields = BUF_ON_STACK(ENTRY_MAX);
    buf_adds(&text, ADMIN_TOKEN_PREFIX);
    buf_add_random_hex(&text, SECRET_BYTES);
    if (!buf_finish(&text, secret, err) || !log_begin(audit, &txn, err) || !check_name(&txn, spec->name, err))
        return false;
    struct hex_text hash = secret_hash(*secret);
    struct token_row row = {
        .id = log_last_index(&txn) + 1,
        .sha256 = str_from(hash.text),
        .role = str_from(role_name(spec->role)),
        .name = spec->name,
        .created_ms = txn.now_ms,
        .expires_ms = spec->ttl_ms ? txn.now_ms + spec->ttl_ms : TIME_NEVER,
    };
    emit_creation(&fields, &row);
    return read_row(&row, out, err) && token_rows_insert(txn.loan.db, &row, err) &&
           commit_entry(&txn, KIND_CREATE, &fields, spec->by, err);
}

bool admin_token_revoke(struct audit *audit, struct str which, struct str by, struct admin_token *out,
                        struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    if (!log_begin(audit, &txn, err) ||
        !(str_starts(which, ADMIN_TOKEN_PREFIX) ? find_by_secret : find_by_id_or_name)(txn.loan.db, which,
                                                                                       out, err))
        return false;
    if (out->revoked)
        return true;
    out->revoked = true;
    struct buf fields = BUF_ON_STACK(ENTRY_MAX);
    emit_token(&fields, &(struct token_row){ .id = out->id,
                                             .role = str_from(role_name(out->role)),
                                             .name = str_from(out->name) });
    return token_rows_revoke(txn.loan.db, out->id, log_last_index(&txn) + 1, err) &&
           commit_entry(&txn, KIND_REVOKE, &fields, by, err);
}

/* The row must give the very members that the entry has. */
static bool is_as_created(const struct token_row *row, const struct log_row *entry)
{
    static const char *const members[] = { "token_id", "role", "name", "token_sha256", "expires_at", "time" };
    struct buf stored = BUF_ON_STACK(ENTRY_MAX);
    emit_object(&stored, NULL);
    emit_creation(&stored, row);
    emit_time(&stored, "time", row->created_ms);
    emit_object_end(&stored);
    for (size_t i = 0; i < COUNT(members); i++)
        if (stored.failure ||
            !str_eq(scan_get(buf_text(&stored), members[i]), scan_get(entry->entry, members[i])))
            return false;
    return true;
}

static bool check_entry(struct db *db, const struct log_row *entry, struct err *err)
{
    int64_t id;
    if (!scan_int(scan_get(entry->entry, "token_id"), &id))
        return err_set(err, ERR_MISMATCH, "entry %" PRId64 " names no token", entry->index);
    AUTO(rows_close) struct rows rows = token_rows_select(db, id);
    struct token_row row;
    if (!token_rows_next(&rows, &row))
        return rows_ok(&rows, err) &&
               err_set(err, ERR_MISMATCH, "token %" PRId64 " is missing from the database", id);
    if (str_is(entry->kind, KIND_REVOKE))
        return row.revoked == entry->index ||
               err_set(err, ERR_MISMATCH,
                       "the revocation of token %" PRId64 " by entry %" PRId64 " was undone", id,
                       entry->index);
    return is_as_created(&row, entry) ||
           err_set(err, ERR_MISMATCH, "token %" PRId64 " is not stored as its entry says", id);
}

static bool check_entries(struct db *db, const char *kind, int64_t *count, struct err *err)
{
    AUTO(rows_close) struct rows rows = log_rows_select_recent(db, STR_NONE, kind, LOG_NO_LIMIT);
    for (struct log_row entry; log_rows_next(&rows, &entry); ++*count)
        if (!check_entry(db, &entry, err))
            return false;
    return rows_ok(&rows, err);
}

/* Each logged change is found stored, so any more are not logged. */
bool admin_tokens_check(struct db *db, struct err *err)
{
    int64_t created = 0, revoked = 0;
    if (!check_entries(db, KIND_CREATE, &created, err) || !check_entries(db, KIND_REVOKE, &revoked, err))
        return false;
    AUTO(rows_close) struct rows rows = token_rows_select_all(db);
    for (struct token_row row; token_rows_next(&rows, &row); created--)
        revoked -= row.revoked != 0;
    return rows_ok(&rows, err) &&
           (created == 0 ||
            err_set(err, ERR_MISMATCH, "the database has an admin token that no entry made")) &&
           (revoked == 0 || err_set(err, ERR_MISMATCH, "an admin token was revoked without an entry"));
}
