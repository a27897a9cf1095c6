#include "base/scan.h"
#include "base/text.h"
#include "command/folder.h"
#include "command/log_commands.h"
#include "command/log_filter.h"
#include "command/terminal.h"
#include "store/sandbox_rows.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#define PAGE_ENTRIES 1000 /* a reader that is held up by a pager must not hold the database */
#define KIND_WIDTH 9
#define FOLLOW_POLL_MS 50
#define STOP_PATIENCE_S 2

static enum tone tone_of(struct str kind)
{
    if (str_is(kind, "deliver"))
        return TONE_GOOD;
    if (str_is(kind, "refuse") || str_is(kind, "deny"))
        return TONE_BAD;
    return str_is(kind, "hold") || str_is(kind, "freeze") ? TONE_WARNING : TONE_PLAIN;
}

static void add_entry_line(struct buf *out, const struct log_row *row)
{
    static const char *const shown[] = {
        "package", "rule",    "offered",    "flags",   "would_refuse", "profile",
        "owner",   "until",   "components", "reason",  "change",       "source",
        "added",   "updated", "withdrawn",  "new_key", "advisory",     "count",
    };
    static const char *const shown_of_order[] = { "line", "profile", "by", "order", "reason" };
    bool is_order = scan_get(row->entry, "line").len > 0;
    struct str time = scan_get(row->entry, "time");
    buf_addf(out, "%6" PRId64 "  ", row->index);
    buf_add_printable(out, str_before(str_skip(time, 1), '"'));
    buf_adds(out, "  ");
    terminal_add(out, STDOUT_FILENO, tone_of(row->kind), row->kind, MAX(KIND_WIDTH, row->kind.len + 1));
    buf_add_printable(out, row->sandbox.len ? row->sandbox : STR("-"));
    struct scan_member member;
    for (struct scan scan = scan_object(row->entry); scan_member(&scan, &member);) {
        if (is_order ? str_is_any(member.name, shown_of_order, COUNT(shown_of_order))
                     : str_is_any(member.name, shown, COUNT(shown))) {
            buf_addf(out, "  " STR_FMT "=", STR_ARG(member.name));
            if (!str_contains(member.value, " ") && str_eat(&member.value, "\""))
                str_eat_suffix(&member.value, "\"");
            buf_add_printable(out, member.value);
        }
    }
}

struct reader {
    struct invocation *invocation;
    struct store *store;
    struct str sandbox;
    struct log_filter filter;
    int64_t after, up_to; /* the indexes that are still to be read */
    int64_t wanted;       /* how many more may be printed */
};

static bool read_number(const struct invocation *invocation, const char *option, int64_t *out,
                        struct err *err)
{
    const char *text = invocation_option(invocation, option);
    return !text || str_to_int(str_from(text), out) ||
           err_set(err, ERR_INVALID, "--%s takes a whole number that is not negative, not \"%s\"", option,
                   text);
}

/* Where the log ends now, so that a busy gate cannot keep us going. */
static bool find_end(struct reader *reader, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(reader->store, err);
    struct sandbox sandbox;
    if (!loan.db || (reader->sandbox.ptr &&
                     !sandbox_rows_by_id(loan.db, reader->invocation->arena, reader->sandbox, &sandbox, err)))
        return false;
    AUTO(rows_close) struct rows rows = log_rows_select_back(loan.db, STR_NONE, INT64_MAX, 1);
    struct log_row last;
    reader->up_to = log_rows_next(&rows, &last) ? last.index : LOG_START;
    return rows_ok(&rows, err);
}

/* Moves the start on until only `count` entries are left to print. */
static bool skip_to_last(struct reader *reader, int64_t count, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(reader->store, err);
    if (!loan.db)
        return false;
    AUTO(rows_close)
    struct rows rows = log_rows_select_back(loan.db, reader->sandbox, reader->up_to + 1, LOG_NO_LIMIT);
    for (struct log_row row; log_rows_next(&rows, &row) && row.index > reader->after;) {
        bool passes = false;
        if (!count)
            reader->after = row.index;
        else if (!log_filter_test(&reader->filter, &row, &passes, err))
            return false;
        count -= passes;
    }
    return rows_ok(&rows, err);
}

static bool add_page(struct reader *reader, bool *is_full, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(reader->store, err);
    if (!loan.db)
        return false;
    if (db_has_moved(loan.db))
        return err_set(err, ERR_SYSTEM, "database: it was removed or replaced while in use; start again");
    struct buf *out = &reader->invocation->out;
    AUTO(rows_close)
    struct rows rows = log_rows_select(loan.db, reader->sandbox, reader->after, PAGE_ENTRIES);
    int count = 0;
    for (struct log_row row; reader->wanted && log_rows_next(&rows, &row) && row.index <= reader->up_to;
         count++) {
        bool passes;
        if (!log_filter_test(&reader->filter, &row, &passes, err))
            return err_wrap(err, "entry %" PRId64, row.index);
        reader->after = row.index;
        if (!passes)
            continue;
        if (reader->invocation->json)
            buf_add(out, row.entry);
        else
            add_entry_line(out, &row);
        buf_addc(out, '\n');
        reader->wanted--;
    }
    *is_full = count == PAGE_ENTRIES;
    return rows_ok(&rows, err);
}

static volatile sig_atomic_t is_stopping;

/* The page is written to its end, unless its reader has stalled. */
static void stop(int number)
{
    (void)number;
    is_stopping = true;
    alarm(STOP_PATIENCE_S);
}

static void stop_on_signals(void)
{
    static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
    for (size_t i = 0; i < COUNT(numbers); i++)
        if (signal(numbers[i], stop) == SIG_IGN && numbers[i] != SIGPIPE)
            (void)signal(numbers[i], SIG_IGN); /* as under nohup */
}

/* False once nobody reads our output, which shows even while there is nothing to write. */
static bool pause_while_read(void)
{
    struct pollfd output = { .fd = STDOUT_FILENO };
    return poll(&output, 1, FOLLOW_POLL_MS) <= 0;
}

static bool print_entries(struct reader *reader, bool follows, struct err *err)
{
    for (bool is_full = false; reader->wanted && !is_stopping;) {
        if (!add_page(reader, &is_full, err))
            return false;
        if (!invocation_flush(reader->invocation, err))
            return is_stopping;
        if (!is_full && !(follows && reader->wanted && pause_while_read()))
            break;
    }
    return true;
}

bool log_show_run(struct invocation *invocation, struct err *err)
{
    struct reader reader = { invocation, .sandbox = str_from(invocation_option(invocation, "sandbox")),
                             .wanted = LOG_NO_LIMIT };
    int64_t from = 0, last = -1;
    AUTO(folder_close) struct folder folder = { 0 };
    if (!log_filter_read(invocation, &reader.filter, err) || !read_number(invocation, "from", &from, err) ||
        !read_number(invocation, "limit", &reader.wanted, err) ||
        !read_number(invocation, "last", &last, err) ||
        !folder_open_to_look(&folder, &invocation->settings, err))
        return false;
    reader.store = folder.store;
    reader.after = from ? from - 1 : LOG_START;
    if (!find_end(&reader, err) || (last >= 0 && !skip_to_last(&reader, last, err)))
        return false;
    bool follows = invocation_option(invocation, "follow");
    if (follows) {
        reader.up_to = INT64_MAX;
        stop_on_signals();
    }
    return print_entries(&reader, follows, err);
}
