/* What one sandbox has used of its quotas, in this process. It is the sponsor of all work for the sandbox.
 * Safe between threads. Whatever is refused is ERR_QUOTA. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "base/sponsor.h"
#include "model/quota.h"

struct account {
    struct sponsor sponsor;
    int64_t window_ms; /* 0: what is used stays used */
    _Atomic int64_t limits[QUOTA_COUNT];
    _Atomic int64_t used[QUOTA_RATE_COUNT];

    /* In progress. */
    _Atomic int64_t requests, connections, upload_bytes, arriving_bytes;
    sem_t checks;

    /* For the one thread that lets time pass. */
    int64_t drained_ms;
    double undrained[QUOTA_RATE_COUNT];

    pthread_mutex_t mutex;
    int64_t refusals_paid_ms;
    struct map unknown_names;
    int64_t names_in_doubt; /* of those, the ones that the upstream is being asked about */
    pthread_cond_t name_settled;
};

/* sponsor_release frees it. Times are monotonic. */
MUST_CHECK struct account *account_new(int64_t window_ms, int64_t now_ms, struct err *);
void account_set_limits(struct account *, struct quotas);
/* Null in a thread that works for no sandbox. */
struct account *account_current(void);
/* Whether forgetting it would give the sandbox nothing back. */
bool account_is_blank(struct account *);

/* A rate's limit is given back evenly over the window. Anything may be spent while some of it is left, so the
 * last answer can overdraw it. */
MUST_CHECK bool account_check(struct account *, enum quota, struct err *);
MUST_CHECK bool account_spend(struct account *, enum quota, int64_t amount, struct err *);
void account_add(struct account *, enum quota, int64_t amount);
void account_let_time_pass(struct account *, int64_t now_ms);

/* For one of `requests`, which has been counted there already. */
MUST_CHECK bool account_start_request(struct account *, struct err *);
/* A few at once, and then one a minute. */
bool account_may_log_refusal(struct account *, int64_t now_ms);

/* A name counts from before the upstream hears it until it turns out to exist. With no room left, this waits
 * for those that are in doubt. Settle each claim. */
MUST_CHECK bool account_claim_name(struct account *, const struct sha256 *name, struct err *);
void account_settle_name(struct account *, const struct sha256 *name, bool exists);

/* One file on its way into the cache: `AUTO(influx_end) struct influx influx = { account, room };` */
struct influx {
    struct account *account; /* may be null */
    int64_t room;            /* for all of the sandbox's files at once, unless its quota is less */
    int64_t size;
};
MUST_CHECK bool influx_begin(struct influx *, struct err *);
MUST_CHECK bool influx_add(void *influx, int64_t size, struct err *);
void influx_end_p(struct influx *);
