/* One connection to PostgreSQL. Statements are sent ahead without waiting, and every wait has a deadline. Any
 * failure closes the connection, which rolls back its transaction, so there is no half-failed state. */
#pragma once

#include "store/db_driver.h"

#include <libpq-fe.h>

DEFINE_AUTO(PGresult *, PQclear);

struct pg_link {
    const char *url;
    struct db_sentry sentry;
    PGconn *connection; /* null while there is none */
    struct statements prepared;
    size_t unanswered;
    struct err failure;  /* the last */
    bool lock_timed_out; /* whether that was why */
};

/* Connects, unless it has a connection that the server has not ended. Call it between transactions. */
MUST_CHECK bool pg_link_ensure(struct pg_link *);
void pg_link_close(struct pg_link *);
/* Notes why, and closes the connection. Returns false. */
bool pg_link_fail(struct pg_link *, const char *why);

/* `sql` is a literal, and is prepared once. */
MUST_CHECK bool pg_link_send(struct pg_link *, const char *sql, const struct db_value args[]);
/* `sql` follows `lead`, and neither is kept. */
MUST_CHECK bool pg_link_send_once(struct pg_link *, const char *lead, const char *sql,
                                  const struct db_value args[]);
/* Waits for all that was sent. `last` may be null; it gets the last statement's result, in binary. */
MUST_CHECK bool pg_link_settle(struct pg_link *, int64_t patience_ms, PGresult **last);
/* Several statements without arguments. */
MUST_CHECK bool pg_link_run_script(struct pg_link *, const char *sql, int64_t patience_ms);

/* In pg_type. */
enum pg_type {
    PG_BOOL = 16,
    PG_BYTEA = 17,
    PG_INT8 = 20,
    PG_INT2 = 21,
    PG_INT4 = 23,
    PG_TEXT = 25,
    PG_NUMERIC = 1700,
};
