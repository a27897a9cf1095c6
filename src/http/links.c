#include "http/links.h"

#include <stdlib.h>
#include <sys/queue.h>

#define LINK_MEMORY_MAX (64 * KIB)

struct counted {
    struct link link;
    struct links *links;
    refcount owners;
    LIST_ENTRY(counted) entry;
};

struct links {
    int64_t limit;
    struct gate *gate;
    _Atomic int64_t count;
    pthread_mutex_t mutex;
    LIST_HEAD(, counted) all;
};

struct links *links_new(int64_t limit, struct gate *gate, struct err *err)
{
    struct links *links = malloc(sizeof *links);
    if (links)
        *links = (struct links){ .limit = limit, .gate = gate, .mutex = PTHREAD_MUTEX_INITIALIZER };
    else
        err_no_memory(err);
    return links;
}

int64_t links_count(const struct links *links)
{
    return links->count;
}

static struct link *enter(struct links *links, int fd, const struct sockaddr_storage *peer,
                          struct str sandbox, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(LINK_MEMORY_MAX, err);
    struct counted *counted = arena ? ARENA_NEW(arena, struct counted, 1, err) : NULL;
    if (!counted)
        return NULL;
    *counted = (struct counted){ .link.arena = arena, .links = links, .owners = 1 };
    (void)!ip_from_socket((const struct sockaddr *)peer, &counted->link.peer);
    if (!arena_copy(arena, sandbox, &counted->link.sandbox, err))
        return NULL;
    if (links->gate &&
        !(counted->link.line = gate_connect(links->gate, fd, (const struct sockaddr *)peer, sandbox, err)))
        return NULL;
    arena = NULL;
    LOCK(&links->mutex);
    LIST_INSERT_HEAD(&links->all, counted, entry);
    return &counted->link;
}

/* We keep the limit ourselves: libmicrohttpd 0.9.75 can deadlock when added connections reach its own. */
struct link *links_open(struct links *links, int fd, const struct sockaddr_storage *peer, struct str sandbox,
                        struct err *err)
{
    struct link *link = NULL;
    if (links->count++ < links->limit || (links->gate && gate_make_room(links->gate)))
        link = enter(links, fd, peer, sandbox, err);
    else
        err_set(err, ERR_UNAVAILABLE, "max_connections is reached");
    links->count -= !link;
    return link;
}

static void end(struct counted *counted)
{
    struct links *links = counted->links;
    gate_disconnect(counted->link.line);
    links->count--;
    LOCK(&links->mutex);
    LIST_REMOVE(counted, entry);
    arena_free(counted->link.arena);
}

struct link *link_hold(struct link *link)
{
    refcount_hold(&CONTAINER_OF(link, struct counted, link)->owners);
    return link;
}

void link_release(struct link *link)
{
    struct counted *counted = CONTAINER_OF(link, struct counted, link);
    if (refcount_drop(&counted->owners))
        end(counted);
}

void links_free(struct links *links)
{
    while (links && !LIST_EMPTY(&links->all))
        end(LIST_FIRST(&links->all));
    free(links);
}
