/* The open connections of one server. Each counts against max_connections from its accept to its end. */
#pragma once

#include "http/link.h"

/* Without a gate, they are no sandbox's. */
MUST_CHECK struct links *links_new(int64_t limit, struct gate *, struct err *);
/* Also ends the links that were never released. */
void links_free(struct links *);
int64_t links_count(const struct links *);

/* A link with one owner. `sandbox` is the one whose socket it came by, if any. */
MUST_CHECK struct link *links_open(struct links *, int fd, const struct sockaddr_storage *peer,
                                   struct str sandbox, struct err *);
struct link *link_hold(struct link *);
void link_release(struct link *);
DEFINE_AUTO(struct link *, link_release);
