/* The connections to one database, which threads take in turn. */
#pragma once

#include "store/store.h"

#include <pthread.h>

#define POOL_SIZE_MAX 16

struct pool {
    const char *path;
    const char *url; /* if it is in PostgreSQL instead */
    struct db_part part;
    size_t size;

    pthread_mutex_t mutex;
    pthread_cond_t returned;
    struct db *idle[POOL_SIZE_MAX];
    size_t idle_count, lent_count;
};

/* Waits while all are lent. */
struct loan pool_borrow(struct pool *, struct err *);
/* Closes the idle ones whose file was removed or replaced. */
void pool_forget_moved(struct pool *);
void pool_close(struct pool *);

/* For errors. It is never the URL, which may hold a password. */
const char *pool_name(const struct pool *);
