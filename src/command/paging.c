#include "command/paging.h"

#include "command/terminal.h"

#include <inttypes.h>

const struct option_spec paging_options[] = {
    { .name = "limit", .value = "N", .help = "print at most this many" },
    { .name = "after", .value = "CURSOR", .help = "go on where the last page ended" },
    { 0 },
};

bool paging_read(const struct invocation *invocation, struct paging *out, struct err *err)
{
    const char *limit = invocation_option(invocation, "limit"),
               *after = invocation_option(invocation, "after");
    *out = (struct paging){ .room = INT64_MAX };
    if (limit && !(str_to_int(str_from(limit), &out->room) && out->room))
        return err_set(err, ERR_INVALID, "--limit takes a number above 0");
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

bool paging_finish(const struct paging *paging, struct invocation *invocation, struct err *err)
{
    if (!paging->has_more)
        return true;
    if (!invocation->json)
        terminal_sayf(TONE_PLAIN, "note", "there are more; go on with --after %" PRId64, paging->last);
    return arena_printf(invocation->arena, &invocation->next, err, "%" PRId64, paging->last);
}
