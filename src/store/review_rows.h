/* The review queue as stored. Nothing here can let a package through. audit/review.h gives it its meaning. */
#pragma once

#include "store/log_rows.h"

/* The pending ones come first, the most urgent leading. Each of those turns into REVIEW_AGED by itself. */
enum review_state {
    REVIEW_OPEN,
    REVIEW_WAITING,
    REVIEW_AUDITED,
    REVIEW_PENDING_COUNT,
    REVIEW_APPROVED = REVIEW_PENDING_COUNT,
    REVIEW_DENIED,
    REVIEW_AGED,
    REVIEW_CLEARED,
    REVIEW_BARRED,
    REVIEW_STATE_COUNT,
};

const char *review_state_word(enum review_state); /* "open" */

static inline bool review_is_pending(enum review_state state)
{
    return state < REVIEW_PENDING_COUNT;
}

/* One package under one rule. */
struct review_item {
    int64_t id;
    struct str ecosystem, name, rule;
    enum review_state state;   /* its most urgent pending case's, or else how the last one was settled */
    int64_t raised, announced; /* the log's indexes from which it is pending, and was last news; or 0 */
    int64_t count, sandboxes, requests;
    int64_t first_ms, last_ms, eligible_ms;
    int64_t position; /* rises along a list */
};

/* One version of an item in one profile. */
struct review_case {
    int64_t item;
    struct str profile, version; /* the version is empty if only the name was judged */
    enum review_state state;
    int64_t raised;
    struct str sandbox, outcome; /* who raised it, and how */
    struct str detail;           /* a JSON object */
    int64_t count, first_ms, last_ms, eligible_ms;
};

/* Whatever is empty selects all. */
struct review_filter {
    bool only_pending;
    struct str state, ecosystem, rule, profile, sandbox;
    struct str pattern; /* for LIKE, in lower case, with "\" as its escape */
    int64_t after, limit;
};

/* States are as of `now_ms`, and a row's texts are valid until the next one. */
struct rows review_items_select(struct db *, const struct review_filter *, int64_t now_ms);
struct rows review_items_by_id(struct db *, int64_t id, int64_t now_ms);
struct rows review_items_by_subject(struct db *, const struct review_item *like, int64_t now_ms);
bool review_items_next(struct rows *, struct review_item *out);

MUST_CHECK bool review_items_count(struct db *, int64_t now_ms, int64_t out[REVIEW_PENDING_COUNT],
                                   struct err *);
/* Adds it, or stores its counts, indexes and last time. */
MUST_CHECK bool review_items_put(struct db *, const struct review_item *, struct err *);
/* After a change to its cases. `settled` is its state for when none is pending. */
MUST_CHECK bool review_items_sum_up(struct db *, int64_t id, enum review_state settled, struct err *);

/* The pending ones first: those with a version by urgency, and of equals the oldest. */
struct rows review_cases_select(struct db *, int64_t item, int64_t now_ms, int64_t limit);
struct rows review_cases_by_key(struct db *, const struct review_case *like, int64_t now_ms);
bool review_cases_next(struct rows *, struct review_case *out);

MUST_CHECK bool review_cases_count_of_item(struct db *, int64_t item, int64_t *out, struct err *);
MUST_CHECK bool review_cases_count_of_sandbox(struct db *, struct str sandbox, struct str outcome,
                                              int64_t *out, struct err *);
/* Adds it, or starts it anew with its count and its first time kept. */
MUST_CHECK bool review_cases_raise(struct db *, const struct review_case *, struct err *);
MUST_CHECK bool review_cases_count_one(struct db *, const struct review_case *, struct err *);
/* Stores its state and when it is eligible. */
MUST_CHECK bool review_cases_settle(struct db *, const struct review_case *, struct err *);
/* Those that are not pending, and were last met before that time. */
MUST_CHECK bool review_cases_forget(struct db *, int64_t item, int64_t before_ms, struct err *);

struct review_asker {
    struct str sandbox, owner;
    int64_t count, last_ms;
};

MUST_CHECK bool review_askers_count_one(struct db *, int64_t item, struct str sandbox, int64_t now_ms,
                                        bool *is_new, struct err *);
/* The latest first. */
struct rows review_askers_select(struct db *, int64_t item, int64_t limit);
bool review_askers_next(struct rows *, struct review_asker *out);

/* The log's entries of one kind about an item, newest first; the text is in column 0. */
MUST_CHECK bool review_entries_add(struct db *, int64_t item, const char *kind, int64_t index, struct err *);
struct rows review_entries_select(struct db *, int64_t item, const char *kind, int64_t limit);

/* The ids, in column 0, of the pending items, and of those that were last met before a time. */
struct rows review_ids_pending(struct db *, int64_t now_ms);
struct rows review_ids_idle(struct db *, int64_t before_ms);
/* With all that belongs to it. */
MUST_CHECK bool review_items_forget(struct db *, int64_t id, struct err *);
