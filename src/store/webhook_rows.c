#include "store/webhook_rows.h"

bool webhook_rows_insert(struct db *db, struct str name, int64_t unread, struct err *err)
{
    return db_run(db,
                  "INSERT INTO webhooks VALUES (?1, ?2, 0, 0, 0, 0, 0, 0, 0, 0, '') "
                  "ON CONFLICT (name) DO NOTHING",
                  DB_ARGS(TEXT_ARG(name), INT_ARG(unread)), err);
}

bool webhook_rows_get(struct db *db, struct arena *arena, struct str name, struct webhook_row *out,
                      struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(db,
                                "SELECT unread, leased, paused, streak, delivered, failures, abandoned, "
                                "succeeded, failed, error FROM webhooks WHERE name = ?1",
                                DB_ARGS(TEXT_ARG(name)));
    if (!rows_first(&rows, err))
        return false;
    *out = (struct webhook_row){
        .name = name,
        .unread = rows_int(&rows, 0),
        .leased_ms = rows_int(&rows, 1),
        .paused_ms = rows_int(&rows, 2),
        .streak = rows_int(&rows, 3),
        .delivered = rows_int(&rows, 4),
        .failures = rows_int(&rows, 5),
        .abandoned = rows_int(&rows, 6),
        .succeeded_ms = rows_int(&rows, 7),
        .failed_ms = rows_int(&rows, 8),
    };
    return arena_copy(arena, rows_bytes(&rows, 9), &out->error, err);
}

bool webhook_rows_update(struct db *db, const struct webhook_row *row, struct err *err)
{
    return db_run(db,
                  "UPDATE webhooks SET unread = ?2, leased = ?3, paused = ?4, streak = ?5, delivered = ?6, "
                  "failures = ?7, abandoned = ?8, succeeded = ?9, failed = ?10, error = ?11 WHERE name = ?1",
                  DB_ARGS(TEXT_ARG(row->name), INT_ARG(row->unread), INT_ARG(row->leased_ms),
                          INT_ARG(row->paused_ms), INT_ARG(row->streak), INT_ARG(row->delivered),
                          INT_ARG(row->failures), INT_ARG(row->abandoned), INT_ARG(row->succeeded_ms),
                          INT_ARG(row->failed_ms), TEXT_ARG(row->error)),
                  err);
}

bool message_rows_insert(struct db *db, struct str webhook, int64_t index, int64_t priority, int64_t now_ms,
                         struct err *err)
{
    return db_run(db, "INSERT INTO webhook_messages VALUES (?1, ?2, ?3, ?4, 0, ?4)",
                  DB_ARGS(TEXT_ARG(webhook), INT_ARG(index), INT_ARG(priority), INT_ARG(now_ms)), err);
}

bool message_rows_first_due(struct db *db, struct str webhook, int64_t now_ms, struct message_row *out,
                            struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(db,
                                "SELECT idx, attempts, due FROM webhook_messages "
                                "WHERE webhook = ?1 AND due <= ?2 ORDER BY priority, due, idx LIMIT 1",
                                DB_ARGS(TEXT_ARG(webhook), INT_ARG(now_ms)));
    if (!rows_first(&rows, err))
        return false;
    *out = (struct message_row){ webhook, rows_int(&rows, 0), rows_int(&rows, 1), rows_int(&rows, 2) };
    return true;
}

bool message_rows_update(struct db *db, const struct message_row *row, struct err *err)
{
    return db_run(
        db, "UPDATE webhook_messages SET attempts = ?3, due = ?4 WHERE webhook = ?1 AND idx = ?2",
        DB_ARGS(TEXT_ARG(row->webhook), INT_ARG(row->index), INT_ARG(row->attempts), INT_ARG(row->due_ms)),
        err);
}

bool message_rows_delete(struct db *db, const struct message_row *row, struct err *err)
{
    return db_run(db, "DELETE FROM webhook_messages WHERE webhook = ?1 AND idx = ?2",
                  DB_ARGS(TEXT_ARG(row->webhook), INT_ARG(row->index)), err);
}

bool message_rows_make_due(struct db *db, struct str webhook, int64_t now_ms, struct err *err)
{
    return db_run(db, "UPDATE webhook_messages SET due = ?2 WHERE webhook = ?1 AND due > ?2",
                  DB_ARGS(TEXT_ARG(webhook), INT_ARG(now_ms)), err);
}

bool message_rows_tally(struct db *db, struct str webhook, struct message_tally *out, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(db,
                                "SELECT count(*), coalesce(min(queued), 0), coalesce(min(due), 0) "
                                "FROM webhook_messages WHERE webhook = ?1",
                                DB_ARGS(TEXT_ARG(webhook)));
    if (!rows_first(&rows, err))
        return false;
    *out = (struct message_tally){ rows_int(&rows, 0), rows_int(&rows, 1), rows_int(&rows, 2) };
    return true;
}
