/* One page of a list whose items have rising numbers, for --limit and --after. */
#pragma once

#include "command/command.h"

extern const struct option_spec paging_options[];

struct paging {
    int64_t after, room;
    int64_t last; /* the number of the last item on the page */
    bool has_more;
};

MUST_CHECK bool paging_read(const struct invocation *, struct paging *out, struct err *);
/* Whether the item, whose number is above 0, is on the page. Ask once for each. */
bool paging_takes(struct paging *, int64_t number);
/* Says where the list goes on, if it does. */
MUST_CHECK bool paging_finish(const struct paging *, struct invocation *, struct err *);

/* The parts of those, for a list whose cursor is a text. Without --limit, `room` is INT64_MAX. */
MUST_CHECK bool paging_read_limit(const struct invocation *, int64_t *room, struct err *);
void paging_go_on(struct invocation *, struct str cursor);
