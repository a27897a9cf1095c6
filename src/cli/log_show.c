#include "base/scan.h"
#include "base/text.h"
#include "cli/folder.h"
#include "cli/log_commands.h"
#include "cli/terminal.h"
#include "store/sandbox_rows.h"

#include <inttypes.h>
#include <unistd.h>

#define PAGE_ENTRIES 1000 /* a reader that is held up by a pager must not hold the database */
#define KIND_WIDTH 9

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
        "package",    "rule",   "offered", "flags",  "would_refuse", "profile", "owner",     "until",
        "components", "reason", "change",  "source", "added",        "updated", "withdrawn",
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

/* Moves `last` on to the last index that it added. */
static bool add_page(struct invocation *invocation, struct store *store, struct str id, int64_t *last,
                     struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    struct sandbox sandbox;
    if (!loan.db ||
        (id.ptr && *last == LOG_START && !sandbox_rows_by_id(loan.db, invocation->arena, id, &sandbox, err)))
        return false;
    AUTO(rows_close) struct rows rows = log_rows_select(loan.db, id, *last, PAGE_ENTRIES);
    for (struct log_row row; log_rows_next(&rows, &row); *last = row.index) {
        if (invocation->json)
            buf_add(&invocation->out, row.entry);
        else
            add_entry_line(&invocation->out, &row);
        buf_addc(&invocation->out, '\n');
    }
    return rows_ok(&rows, err);
}

bool log_show_run(struct invocation *invocation, struct err *err)
{
    AUTO(folder_close) struct folder folder = { 0 };
    if (!folder_open_to_look(&folder, &invocation->settings, err))
        return false;
    struct str id = str_from(invocation_option(invocation, "sandbox"));
    for (int64_t last = LOG_START; add_page(invocation, folder.store, id, &last, err);) {
        if (!invocation->out.len)
            return true;
        if (!invocation_flush(invocation, err))
            return false;
    }
    return false;
}
