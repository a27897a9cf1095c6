/* Builds a data folder with a long past, through the real append code, and prints what it holds as JSON.
 *
 * Sandboxes run CROWD at a time, so their entries are interleaved. The last two get 2,000 packages each:
 * "big-sealed" is closed, and "big-open" is not. */
#pragma once

#include "audit/log_txn.h"

#define CROWD 64
#define VERSIONS 5 /* of each package */

struct shape {
    int64_t entries;
    int64_t sandbox_entries; /* on average */
    int64_t releases, sealed_one_in;
};

struct runner {
    int64_t number, entries_left;
};

struct history {
    /* The program's own part. `request` logs one entry for the sandbox. */
    bool (*request)(struct history *, struct log_txn *, struct sandbox *, struct err *);
    struct clock clock;
    uint64_t txn_entries;

    struct shape shape;
    struct arena *arena;
    struct audit *audit;
    uint64_t noise;
    struct sha256 policy, *records;
    struct runner crowd[CROWD];
    LIST(int64_t) to_seal;
    int64_t entries, sandboxes, sealed, deliveries, releases_delivered;
};

/* Takes the folder and the shape from the command line, and gives the exit code. */
int history_main(struct history *, int argc, char **argv);

struct name {
    char text[96];
};

struct release {
    struct name name, version, purl, file;
    struct sha256 sha256;
    int64_t size;
};

struct name numbered(const char *prefix, int64_t number, const char *suffix);
struct release release_at(int64_t number);

int64_t history_random_below(struct history *, int64_t limit);
int64_t history_pick_release(struct history *);
MUST_CHECK bool history_deliver(struct history *, struct log_txn *, struct sandbox *, int64_t release,
                                struct err *);
