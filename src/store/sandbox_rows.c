#include "store/sandbox_rows.h"

#define SELECT_SANDBOXES                                                                                   \
    "SELECT id, token_sha256, profile, owner, labels, created, expires, closed, sbom, entries, refusals, " \
    "as_of, replay, addresses, socket, quotas FROM sandboxes "

static bool read_row(struct rows *rows, struct arena *arena, struct sandbox *out, struct err *err)
{
    *out = (struct sandbox){
        .created_ms = rows_int(rows, 5),
        .expires_ms = rows_int(rows, 6),
        .closed_ms = rows_int(rows, 7),
        .entries = rows_int(rows, 9),
        .refusals = rows_int(rows, 10),
        .as_of_ms = rows_int(rows, 11),
    };
    return arena_copy(arena, rows_bytes(rows, 0), &out->id, err) &&
           arena_copy(arena, rows_bytes(rows, 1), &out->token_sha256, err) &&
           arena_copy(arena, rows_bytes(rows, 2), &out->profile, err) &&
           arena_copy(arena, rows_bytes(rows, 3), &out->owner, err) &&
           arena_copy(arena, rows_bytes(rows, 4), &out->labels, err) &&
           arena_copy(arena, rows_bytes(rows, 8), &out->sbom, err) &&
           arena_copy(arena, rows_bytes(rows, 12), &out->replay, err) &&
           arena_copy(arena, rows_bytes(rows, 13), &out->addresses, err) &&
           arena_copy(arena, rows_bytes(rows, 14), &out->socket, err) &&
           arena_copy(arena, rows_bytes(rows, 15), &out->quotas, err);
}

static bool read_all(struct rows *rows, struct arena *arena, sandbox_list *out, struct err *err)
{
    *out = (sandbox_list){ 0 };
    for (struct sandbox sandbox; rows_next(rows);)
        if (!read_row(rows, arena, &sandbox, err) || !LIST_PUSH(arena, out, sandbox, err))
            return false;
    return rows_ok(rows, err);
}

bool sandbox_rows_by_id(struct db *db, struct arena *arena, struct str id, struct sandbox *out,
                        struct err *err)
{
    AUTO(rows_close) struct rows rows = db_query(db, SELECT_SANDBOXES "WHERE id = ?1", DB_ARGS(TEXT_ARG(id)));
    if (rows_next(&rows))
        return read_row(&rows, arena, out, err);
    return rows_ok(&rows, err) &&
           err_set(err, ERR_NOT_FOUND, "there is no sandbox \"" STR_FMT "\"", STR_ARG(id));
}

bool sandbox_rows_by_token(struct db *db, struct arena *arena, struct str token_sha256, struct sandbox *out,
                           struct err *err)
{
    AUTO(rows_close)
    struct rows rows =
        db_query(db, SELECT_SANDBOXES "WHERE token_sha256 = ?1", DB_ARGS(TEXT_ARG(token_sha256)));
    return rows_first(&rows, err) && read_row(&rows, arena, out, err);
}

bool sandbox_rows_by_socket(struct db *db, struct arena *arena, struct str path, struct sandbox *out,
                            struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(
        db,
        SELECT_SANDBOXES "WHERE socket <> '' AND socket = ?1 ORDER BY closed = 0 DESC, created DESC LIMIT 1",
        DB_ARGS(TEXT_ARG(path)));
    return rows_first(&rows, err) && read_row(&rows, arena, out, err);
}

bool sandbox_rows_with_sockets(struct db *db, struct arena *arena, int64_t since_ms, sandbox_list *out,
                               struct err *err)
{
    AUTO(rows_close)
    struct rows rows =
        db_query(db,
                 SELECT_SANDBOXES "WHERE (socket <> '' AND closed = 0) OR (socket <> '' AND closed > ?1)"
                                  " ORDER BY closed = 0, created",
                 DB_ARGS(INT_ARG(MAX(since_ms, 0))));
    return read_all(&rows, arena, out, err);
}

bool sandbox_rows_all(struct db *db, struct arena *arena, sandbox_list *out, struct err *err)
{
    AUTO(rows_close) struct rows rows = db_query(db, SELECT_SANDBOXES "ORDER BY created, id", NULL);
    return read_all(&rows, arena, out, err);
}

bool sandbox_rows_visit(struct db *db, bool (*visit)(void *, const struct sandbox *, struct err *),
                        void *context, struct err *err)
{
    AUTO(rows_close) struct rows rows = db_query(db, SELECT_SANDBOXES, NULL);
    while (rows_next(&rows)) {
        AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
        struct sandbox sandbox;
        if (!scratch || !read_row(&rows, scratch, &sandbox, err) || !visit(context, &sandbox, err))
            return false;
    }
    return rows_ok(&rows, err);
}

bool sandbox_rows_expired(struct db *db, struct arena *arena, int64_t now_ms, sandbox_list *out,
                          struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(db, SELECT_SANDBOXES "WHERE closed = 0 AND expires <= ?1 ORDER BY expires",
                                DB_ARGS(INT_ARG(now_ms)));
    return read_all(&rows, arena, out, err);
}

static bool write_row(struct db *db, const char *sql, const struct sandbox *sandbox, struct err *err)
{
    return db_run(db, sql,
                  DB_ARGS(TEXT_ARG(sandbox->id), TEXT_ARG(sandbox->token_sha256), TEXT_ARG(sandbox->profile),
                          TEXT_ARG(sandbox->owner), TEXT_ARG(sandbox->labels), INT_ARG(sandbox->created_ms),
                          INT_ARG(sandbox->expires_ms), INT_ARG(sandbox->closed_ms), TEXT_ARG(sandbox->sbom),
                          INT_ARG(sandbox->entries), INT_ARG(sandbox->refusals), INT_ARG(sandbox->as_of_ms),
                          TEXT_ARG(sandbox->replay), TEXT_ARG(sandbox->addresses), TEXT_ARG(sandbox->socket),
                          TEXT_ARG(sandbox->quotas)),
                  err);
}

bool sandbox_rows_insert(struct db *db, const struct sandbox *sandbox, struct err *err)
{
    return write_row(db,
                     "INSERT INTO sandboxes VALUES"
                     " (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)",
                     sandbox, err);
}

bool sandbox_rows_update(struct db *db, const struct sandbox *sandbox, struct err *err)
{
    return write_row(
        db,
        "UPDATE sandboxes SET token_sha256 = ?2, profile = ?3, owner = ?4, labels = ?5, created = ?6,"
        " expires = ?7, closed = ?8, sbom = ?9, entries = ?10, refusals = ?11, as_of = ?12, replay = ?13,"
        " addresses = ?14, socket = ?15, quotas = ?16 WHERE id = ?1",
        sandbox, err);
}

bool sandbox_rows_update_counts(struct db *db, const struct sandbox *sandbox, struct err *err)
{
    return db_run(db, "UPDATE sandboxes SET entries = ?2, refusals = ?3 WHERE id = ?1",
                  DB_ARGS(TEXT_ARG(sandbox->id), INT_ARG(sandbox->entries), INT_ARG(sandbox->refusals)), err);
}
