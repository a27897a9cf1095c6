#include "store/sandbox_rows.h"

#define SELECT_SANDBOXES                                                                                   \
    "SELECT id, token_sha256, profile, owner, labels, created, expires, closed, sbom, entries, refusals, " \
    "as_of, replay, addresses, socket, quotas FROM sandboxes "

static struct sandbox row_in_place(struct rows *rows)
{
    return (struct sandbox){
        .id = rows_bytes(rows, 0),
        .token_sha256 = rows_bytes(rows, 1),
        .profile = rows_bytes(rows, 2),
        .owner = rows_bytes(rows, 3),
        .labels = rows_bytes(rows, 4),
        .created_ms = rows_int(rows, 5),
        .expires_ms = rows_int(rows, 6),
        .closed_ms = rows_int(rows, 7),
        .sbom = rows_bytes(rows, 8),
        .entries = rows_int(rows, 9),
        .refusals = rows_int(rows, 10),
        .as_of_ms = rows_int(rows, 11),
        .replay = rows_bytes(rows, 12),
        .addresses = rows_bytes(rows, 13),
        .socket = rows_bytes(rows, 14),
        .quotas = rows_bytes(rows, 15),
    };
}

bool sandbox_keep(struct arena *arena, struct sandbox *sandbox, struct err *err)
{
    struct str *texts[] = { &sandbox->id,     &sandbox->token_sha256, &sandbox->profile, &sandbox->owner,
                            &sandbox->labels, &sandbox->sbom,         &sandbox->replay,  &sandbox->addresses,
                            &sandbox->socket, &sandbox->quotas };
    for (size_t i = 0; i < COUNT(texts); i++)
        if (!arena_copy(arena, *texts[i], texts[i], err))
            return false;
    return true;
}

static bool read_row(struct rows *rows, struct arena *arena, struct sandbox *out, struct err *err)
{
    *out = row_in_place(rows);
    return sandbox_keep(arena, out, err);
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

bool sandbox_rows_by_ids(struct db *db, struct arena *arena, const struct str ids[], size_t count,
                         sandbox_list *out, struct err *err)
{
    struct db_value args[SANDBOX_IDS_MAX + 1] = { 0 };
    for (size_t i = 0; i < SANDBOX_IDS_MAX; i++)
        args[i] = (struct db_value)TEXT_ARG(ids[MIN(i, count - 1)]);
    AUTO(rows_close)
    struct rows rows = db_query(
        db,
        SELECT_SANDBOXES "WHERE id IN (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16,"
                         " ?17, ?18, ?19, ?20, ?21, ?22, ?23, ?24, ?25, ?26, ?27, ?28, ?29, ?30, ?31, ?32)",
        args);
    return read_all(&rows, arena, out, err);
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
    AUTO(rows_close) struct rows rows = db_scan(db, SELECT_SANDBOXES, NULL);
    while (rows_next(&rows)) {
        AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
        struct sandbox sandbox;
        if (!scratch || !read_row(&rows, scratch, &sandbox, err) || !visit(context, &sandbox, err))
            return false;
    }
    return rows_ok(&rows, err);
}

struct rows sandbox_rows_select(struct db *db, const struct sandbox *after, bool newest_first)
{
    int64_t outset_ms = newest_first ? INT64_MAX : INT64_MIN;
    const struct db_value *place =
        DB_ARGS(INT_ARG(after ? after->created_ms : outset_ms), TEXT_ARG(after ? after->id : STR("")));
    if (newest_first)
        return db_scan(db, SELECT_SANDBOXES "WHERE (created, id) < (?1, ?2) ORDER BY created DESC, id DESC",
                       place);
    return db_scan(db, SELECT_SANDBOXES "WHERE (created, id) > (?1, ?2) ORDER BY created, id", place);
}

bool sandbox_rows_next(struct rows *rows, struct sandbox *out)
{
    if (!rows_next(rows))
        return false;
    *out = row_in_place(rows);
    return true;
}

bool sandbox_rows_count(struct db *db, int64_t now_ms, int64_t *open, int64_t *total, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(db,
                                "SELECT (SELECT COUNT(*) FROM sandboxes WHERE closed = 0 AND expires > ?1),"
                                " (SELECT COUNT(*) FROM sandboxes)",
                                DB_ARGS(INT_ARG(now_ms)));
    if (!rows_first(&rows, err))
        return false;
    *open = rows_int(&rows, 0);
    *total = rows_int(&rows, 1);
    return true;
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
