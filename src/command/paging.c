#include "command/paging.h"

#include "command/terminal.h"

#include <inttypes.h>

const struct option_spec paging_options[] = {
    { .name = "limit", .value = "N", .help = "print at most this many" },
    { .name = "after", .value = "CURSOR", .help = "go on where the last page ended" },
    { 0 },
};

bool paging_read_limit(const struct invocation *invocation, int64_t *room, struct err *err)
{
    const char *limit = invocation_option(invocation, "limit");
    *room = INT64_MAX;
    return !limit || (str_to_int(str_from(limit), room) && *room) ||
           err_set(err, ERR_INVALID, "--limit takes a number above 0");
}

bool paging_read(const struct invocation *invocation, struct paging *out, struct err *err)
{
    const char *after = invocation_option(invocation, "after");
    *out = (struct paging){ 0 };
    if (!paging_read_limit(invocation, &out->room, err))
        return false;
    return !after || str_to_int(str_from(after), &out->after) ||
           err_set(err, ERR_INVALID, "--after takes the cursor that the last page gave");
}

bool paging_takes(struct paging *paging, int64_t number)
{
    if (number <= paging->after)
        return false;
    paging->has_more = !paging->room;
    if (paging->has_more)
        return false;
    paging->room--;
    paging->last = number;
    return true;
}

void paging_go_on(struct invocation *invocation, struct str cursor)
{
    invocation->next = cursor;
    if (!invocation->json)
        terminal_sayf(TONE_PLAIN, "note", "there are more; go on with --after " STR_FMT, STR_ARG(cursor));
}

bool paging_finish(const struct paging *paging, struct invocation *invocation, struct err *err)
{
    struct str cursor;
    if (!paging->has_more)
        return true;
    if (!arena_printf(invocation->arena, &cursor, err, "%" PRId64, paging->last))
        return false;
    paging_go_on(invocation, cursor);
    return true;
}
