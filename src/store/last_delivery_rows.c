#include "store/last_delivery_rows.h"

bool last_delivery_rows_put(struct db *db, const struct last_delivery_row *row, struct err *err)
{
    return db_run(db,
                  "INSERT INTO last_deliveries VALUES (?1, ?2) ON CONFLICT (package)"
                  " DO UPDATE SET delivered = ?2 WHERE last_deliveries.delivered < ?2",
                  DB_ARGS(TEXT_ARG(row->package), INT_ARG(row->time_ms)), err);
}

struct rows last_delivery_rows_select(struct db *db)
{
    return db_query(db, "SELECT package, delivered FROM last_deliveries", NULL);
}

bool last_delivery_rows_next(struct rows *rows, struct last_delivery_row *out)
{
    if (!rows_next(rows))
        return false;
    *out = (struct last_delivery_row){ rows_bytes(rows, 0), rows_int(rows, 1) };
    return true;
}
