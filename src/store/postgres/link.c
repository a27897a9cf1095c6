#include "store/postgres/link.h"

#include "base/clock.h"
#include "store/pg_dialect.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>

#define SQL_MAX (16 * KIB)
#define SETUP_PATIENCE_MS (5 * SECOND_MS)
#define SENTRY_INTERVAL_MS SECOND_MS
#define LOCK_NOT_AVAILABLE "55P03"

/* Our queries all have an index. A plan is made once, often while the tables are still empty, and would
 * otherwise go on reading them whole. A server may ask more of a commit than `on`, but never less. */
static const char session_settings[] =
    "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET jit = off;"
    "SET client_min_messages = error; SET statement_timeout = 0;"
    "SET default_transaction_isolation = 'read committed';"
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = "
    "'off'";

void pg_link_close(struct pg_link *link)
{
    PQfinish(TAKE(link->connection));
    free(link->prepared.items);
    link->prepared = (struct statements){ 0 };
    link->unanswered = 0;
}

bool pg_link_fail(struct pg_link *link, const char *why)
{
    err_set(&link->failure, ERR_SYSTEM, "database: " STR_FMT,
            STR_ARG(str_trim(str_before(str_from(why), '\n'))));
    link->lock_timed_out = false;
    pg_link_close(link);
    return false;
}

static bool fail_for_silence(struct pg_link *link)
{
    return pg_link_fail(link, "the server does not answer");
}

static bool is_known_silent(const struct pg_link *link, bool is_waiting)
{
    return link->sentry.is_silent && link->sentry.is_silent(link->sentry.context, is_waiting);
}

static bool fail_as_libpq_says(struct pg_link *link)
{
    return pg_link_fail(link, PQerrorMessage(link->connection));
}

static void ignore_notice(void *context, const char *text)
{
    (void)context, (void)text;
}

/* An idle connection has something to read only when the server has ended it. */
static bool is_alive(const struct pg_link *link)
{
    return link->connection && poll(&(struct pollfd){ PQsocket(link->connection), POLLIN, 0 }, 1, 0) == 0;
}

bool pg_link_ensure(struct pg_link *link)
{
    if (is_known_silent(link, false))
        return fail_for_silence(link);
    if (is_alive(link))
        return true;
    pg_link_close(link);
    /* What comes before the URL is a default, and what comes after it holds. */
    const char *const keys[] = { "fallback_application_name",
                                 "connect_timeout",
                                 "keepalives_idle",
                                 "keepalives_interval",
                                 "tcp_user_timeout",
                                 "target_session_attrs",
                                 "dbname",
                                 "client_encoding",
                                 NULL };
    const char *const values[] = {
        "sandgate", "3", "5", "1", "10000", "read-write", link->url, "UTF8", NULL
    };
    link->connection = PQconnectdbParams(keys, values, true);
    if (PQstatus(link->connection) != CONNECTION_OK || PQsetnonblocking(link->connection, true) != 0 ||
        !PQenterPipelineMode(link->connection))
        return fail_as_libpq_says(link);
    PQsetNoticeProcessor(link->connection, ignore_notice, NULL);
    if (!str_is(str_from(PQparameterStatus(link->connection, "server_encoding")), "UTF8"))
        return pg_link_fail(link, "its encoding must be UTF8");
    return pg_link_run_script(link, session_settings, SETUP_PATIENCE_MS);
}

struct arguments {
    int count;
    Oid types[DB_ARGS_MAX];
    const char *values[DB_ARGS_MAX];
    int lengths[DB_ARGS_MAX], formats[DB_ARGS_MAX];
    uint64_t numbers[DB_ARGS_MAX];
    struct arena *escaped; /* only if a text needs it */
};

static void arguments_free_p(struct arguments *arguments)
{
    arena_free(arguments->escaped);
}

static bool escape(struct arguments *arguments, struct str *text, struct err *err)
{
    if (!arguments->escaped && !(arguments->escaped = arena_new(SIZE_MAX, err)))
        return false;
    struct buf escaped = buf_start(arguments->escaped, INT_MAX);
    buf_add_pg_text(&escaped, *text);
    return buf_finish(&escaped, text, err);
}

static bool add_argument(struct arguments *arguments, const struct db_value *value, struct err *err)
{
    int i = arguments->count++;
    assert(i < DB_ARGS_MAX);
    struct str bytes = value->bytes;
    if (value->type == DB_INT) {
        arguments->numbers[i] = htobe64((uint64_t)value->number);
        bytes = (struct str){ (const char *)&arguments->numbers[i], sizeof(uint64_t) };
    }
    if (value->type == DB_TEXT && pg_text_needs_escapes(bytes) && !escape(arguments, &bytes, err))
        return false;
    arguments->types[i] = value->type == DB_INT ? PG_INT8 : value->type == DB_TEXT ? PG_TEXT : PG_BYTEA;
    arguments->values[i] = bytes.ptr ? bytes.ptr : ""; /* a null pointer would be NULL */
    arguments->lengths[i] = (int)bytes.len;
    arguments->formats[i] = 1;
    return bytes.len <= INT_MAX || err_set(err, ERR_TOO_BIG, "a value is too large");
}

static bool convert(struct pg_link *link, const struct db_value args[], struct arguments *out)
{
    struct err err;
    for (; args && args->type != DB_END; args++)
        if (!add_argument(out, args, &err))
            return pg_link_fail(link, err.text);
    return link->connection;
}

static const char *translate(struct buf *text, const char *sql)
{
    buf_add_pg_sql(text, sql);
    assert(!text->failure);
    return text->ptr;
}

static bool prepare(struct pg_link *link, const char *name, const char *sql,
                    const struct arguments *arguments)
{
    struct buf text = BUF_ON_STACK(SQL_MAX);
    if (!statements_add(&link->prepared, sql))
        return pg_link_fail(link, "out of memory");
    return PQsendPrepare(link->connection, name, translate(&text, sql), arguments->count, arguments->types) ||
           fail_as_libpq_says(link);
}

bool pg_link_send(struct pg_link *link, const char *sql, const struct db_value args[])
{
    AUTO(arguments_free) struct arguments arguments = { 0 };
    const struct statement *known = statements_find(&link->prepared, sql);
    struct buf name = BUF_ON_STACK(24);
    buf_add_int(&name, known ? known - link->prepared.items : (int64_t)link->prepared.count);
    if (!convert(link, args, &arguments) || (!known && !prepare(link, name.ptr, sql, &arguments)))
        return false;
    link->unanswered++;
    return PQsendQueryPrepared(link->connection, name.ptr, arguments.count, arguments.values,
                               arguments.lengths, arguments.formats, 1) ||
           fail_as_libpq_says(link);
}

bool pg_link_send_once(struct pg_link *link, const char *lead, const char *sql, const struct db_value args[])
{
    AUTO(arguments_free) struct arguments arguments = { 0 };
    struct buf text = BUF_ON_STACK(SQL_MAX);
    buf_adds(&text, lead);
    if (!convert(link, args, &arguments))
        return false;
    link->unanswered++;
    return PQsendQueryParams(link->connection, translate(&text, sql), arguments.count, arguments.types,
                             arguments.values, arguments.lengths, arguments.formats, 1) ||
           fail_as_libpq_says(link);
}

/* Reads while it writes, since the server stops reading when nobody takes its answers. */
static bool await_result(struct pg_link *link, int64_t deadline_ms)
{
    for (;;) {
        int unsent = PQflush(link->connection);
        if (unsent < 0)
            return fail_as_libpq_says(link);
        if (!PQisBusy(link->connection))
            return true;
        struct pollfd socket = { PQsocket(link->connection), unsent ? POLLIN | POLLOUT : POLLIN, 0 };
        int64_t left_ms = MAX(deadline_ms - monotonic_ms(), 0);
        int ready = poll(&socket, 1, (int)MIN(left_ms, SENTRY_INTERVAL_MS));
        if (ready < 0 ? errno != EINTR
                      : !ready && (left_ms <= SENTRY_INTERVAL_MS || is_known_silent(link, true)))
            return fail_for_silence(link);
        if (!PQconsumeInput(link->connection))
            return fail_as_libpq_says(link);
    }
}

/* A null result is the end of one statement's. */
static bool take_result(struct pg_link *link, int64_t deadline_ms, PGresult **out)
{
    if (!await_result(link, deadline_ms))
        return false;
    AUTO(PQclear) PGresult *result = PQgetResult(link->connection);
    if (result && PQresultStatus(result) == PGRES_FATAL_ERROR) {
        const char *cause = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
        pg_link_fail(link, cause ? cause : PQresultErrorMessage(result));
        link->lock_timed_out =
            str_is(str_from(PQresultErrorField(result, PG_DIAG_SQLSTATE)), LOCK_NOT_AVAILABLE);
        return false;
    }
    *out = TAKE(result);
    return true;
}

bool pg_link_settle(struct pg_link *link, int64_t patience_ms, PGresult **last)
{
    int64_t deadline_ms = monotonic_ms() + patience_ms;
    AUTO(PQclear) PGresult *latest = NULL;
    if (!link->connection)
        return false;
    if (!PQpipelineSync(link->connection))
        return fail_as_libpq_says(link);
    for (;;) {
        AUTO(PQclear) PGresult *result = NULL;
        if (!take_result(link, deadline_ms, &result))
            return false;
        if (result && PQresultStatus(result) == PGRES_PIPELINE_SYNC)
            break;
        if (result) {
            PQclear(latest);
            latest = TAKE(result);
        } else if (PQstatus(link->connection) != CONNECTION_OK) {
            return fail_as_libpq_says(link);
        }
    }
    link->unanswered = 0;
    if (last)
        *last = TAKE(latest);
    return true;
}

bool pg_link_run_script(struct pg_link *link, const char *sql, int64_t patience_ms)
{
    struct buf text = BUF_ON_STACK(SQL_MAX);
    if (!link->connection || (link->unanswered && !pg_link_settle(link, patience_ms, NULL)))
        return false;
    if (!PQexitPipelineMode(link->connection) || !PQsendQuery(link->connection, translate(&text, sql)))
        return fail_as_libpq_says(link);
    for (int64_t deadline_ms = monotonic_ms() + patience_ms;;) {
        AUTO(PQclear) PGresult *result = NULL;
        if (!take_result(link, deadline_ms, &result))
            return false;
        if (!result)
            return PQenterPipelineMode(link->connection) || fail_as_libpq_says(link);
    }
}
