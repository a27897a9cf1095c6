/* PCRE2 patterns over arbitrary bytes, compiled when they are first needed. Threads may share one. */
#pragma once

#include "base/str.h"
#include "base/thread.h"

#define PATTERN_STEPS_MAX 1000000 /* of backtracking, from one starting place */
#define PATTERN_MEMORY_MAX (8 * MIB)

struct pattern {
    struct str text;
    pthread_mutex_t lock;
    void *code;
};

struct pattern pattern_of(struct str text);
void pattern_release(struct pattern *);
/* A pattern that PCRE2 rejects is ERR_INVALID. */
MUST_CHECK bool pattern_compile(struct pattern *, struct err *);

/* The memory that matching needs. It belongs to one thread at a time. */
struct searcher;

MUST_CHECK struct searcher *searcher_new(struct err *);
void searcher_free(struct searcher *);
DEFINE_AUTO(struct searcher *, searcher_free);

struct hit {
    bool found;
    size_t start, end;
};

/* The first match that starts at `from` or later. Passing a limit above is ERR_TOO_BIG. */
MUST_CHECK bool pattern_find(struct pattern *, struct searcher *, struct str subject, size_t from,
                             struct hit *out, struct err *);
