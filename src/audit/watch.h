/* One round of watching a log from elsewhere: is what it shows now signed, and grown from all that it showed
 * before? Only what a signature backs is called a fork or a rollback; all else that goes wrong is a fault,
 * which becomes an alarm by lasting. */
#pragma once

#include "audit/keyring.h"
#include "audit/log_source.h"
#include "audit/watch_state.h"
#include "base/clock.h"

/* After this many rounds whose tiles belie their checkpoint, there is no waiting for max_silence_ms. */
#define CONTRADICTIONS_MAX 3

enum watch_event_kind {
    WATCH_TRUSTED, /* a key, on first use */
    WATCH_ROTATED,
    /* Every round ends with one of these. */
    WATCH_ACCEPTED,
    WATCH_UNCHANGED,
    WATCH_FAULT,
    WATCH_ALARM,
};

struct watch_event {
    enum watch_event_kind kind;
    const char *message;
    const struct verifier *key;    /* or null */
    const struct checkpoint *head; /* or null */
    const struct alarm *alarm;     /* or null; its kind is fork, rollback, signature, unproven or silence */
    bool is_standing;              /* the alarm is from an earlier round */
};

struct watch {
    const char *dir; /* of the state, which the caller has locked */
    struct log_source source;
    struct str source_name;
    bool shares_dir; /* it was not chosen for this source, so a copy of the log elsewhere would get it too */
    const struct verifier *keys;
    size_t key_count;
    const struct key_term *terms; /* of those keys that were given with one */
    size_t term_count;
    bool trusts_first_key;
    int64_t max_silence_ms;
    bool minds_silence; /* otherwise only a checkpoint that stays in doubt becomes an alarm */
    void (*report)(void *context, const struct watch_event *);
    void *context;
};

/* Fails only for what is wrong on this machine, or if the source is ERR_UNAVAILABLE, which means "stop". An
 * alarm is reported even if it cannot be saved. */
MUST_CHECK bool watch_round(const struct watch *, const struct clock *, struct err *);
