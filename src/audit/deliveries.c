#include "audit/deliveries.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/scan.h"
#include "model/purl.h"
#include "store/log_rows.h"
#include "store/sandbox_rows.h"

#include <inttypes.h>

struct reading {
    struct arena *arena;
    struct map releases; /* by purl, as JSON */
    delivered_release_list *out;
};

static struct delivered_release *add_release(struct reading *reading, struct str package, struct err *err)
{
    struct arena *arena = reading->arena;
    struct delivered_release *release = ARENA_NEW(arena, struct delivered_release, 1, err);
    struct str text;
    struct purl purl;
    if (!release || !arena_copy(arena, package, &package, err) || !scan_text(arena, package, &text, err) ||
        !spec_parse(arena, text, &release->spec, err) || !purl_parse(arena, text, &purl, err))
        return NULL;
    release->version = purl.version;
    return map_put(&reading->releases, package, release, err) && LIST_PUSH(arena, reading->out, release, err)
               ? release
               : NULL;
}

static bool read_delivery(struct reading *reading, struct str entry, struct err *err)
{
    struct str package, time;
    const struct scan_field fields[] = { { "package", &package }, { "time", &time } };
    scan_fields(entry, fields, COUNT(fields));
    int64_t time_ms;
    if (!time_parse(str_before(str_skip(time, 1), '"'), &time_ms))
        return err_set(err, ERR_MISMATCH, "it has no time");
    struct delivered_release *release = map_get(&reading->releases, package);
    if (!release && !(release = add_release(reading, package, err)))
        return false;
    release->last_ms = MAX(release->last_ms, time_ms);
    return true;
}

bool deliveries_read(struct arena *arena, struct store *store, struct str sandbox,
                     delivered_release_list *out, struct err *err)
{
    struct reading reading = { arena, .releases.arena = arena, .out = out };
    struct sandbox known;
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    if (!loan.db || (sandbox.ptr && !sandbox_rows_by_id(loan.db, arena, sandbox, &known, err)))
        return false;
    AUTO(rows_close) struct rows rows = log_rows_select(loan.db, sandbox, LOG_START, LOG_NO_LIMIT);
    for (struct log_row row; log_rows_next(&rows, &row);)
        if (str_is(row.kind, "deliver") && !read_delivery(&reading, row.entry, err))
            return err_wrap(err, "log entry %" PRId64, row.index);
    return rows_ok(&rows, err);
}
