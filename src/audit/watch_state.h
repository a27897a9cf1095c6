/* What a watcher keeps in its folder. Every write is durable, and a file that is damaged is an error, never a
 * fresh start. docs/watch.md lists the files. */
#pragma once

#include "audit/note.h"

#define WATCH_ALARM_DIR "alarm"

/* A signed checkpoint and what it states. `note` is empty if there is none. */
struct sighting {
    struct str note, origin;
    struct checkpoint head;
};

/* A run of rounds that accepted nothing. */
struct trouble {
    int64_t since_ms;       /* 0 if the last round went well */
    int64_t contradictions; /* rounds whose tiles did not give the signed root */
};

struct alarm {
    struct str kind, message; /* both empty if none stands */
    bool notified;
};

struct watch_state {
    struct arena *arena;
    const char *dir;
    struct sighting accepted; /* the newest */
    struct sighting unproven; /* correctly signed, but not yet shown to continue it */
    struct str source;        /* where `accepted` was last seen */
    struct str key;           /* the one that was trusted on first use */
    struct str handovers;     /* the `key` entries that were followed, a line each */
    struct trouble trouble;
    struct alarm alarm;
};

/* Makes the folder, and holds it until `fd` is closed. ERR_UNAVAILABLE if another watcher has it. */
MUST_CHECK bool watch_state_lock(const char *dir, int *fd, struct err *);
MUST_CHECK bool watch_state_read(struct arena *, const char *dir, struct watch_state *out, struct err *);

MUST_CHECK bool watch_state_pin(const struct watch_state *, const struct verifier *, struct err *);
MUST_CHECK bool watch_state_add_handovers(const struct watch_state *, struct str lines, struct err *);
MUST_CHECK bool watch_state_note_source(const struct watch_state *, struct str name, struct err *);
/* It must continue both `accepted` and `unproven`. This ends any trouble. */
MUST_CHECK bool watch_state_accept(const struct watch_state *, const struct sighting *, int64_t now_ms,
                                   struct err *);
/* `unproven` may be empty, and does not replace an earlier one. */
MUST_CHECK bool watch_state_note_trouble(const struct watch_state *, const struct trouble *,
                                         struct str unproven, struct err *);

/* Saves the two notes, either of which may be empty, as its proof. */
MUST_CHECK bool watch_state_raise(const struct watch_state *, const struct alarm *, struct str kept,
                                  struct str seen, int64_t now_ms, struct err *);
MUST_CHECK bool watch_state_note_notified(const char *dir, struct err *);

/* Moves the alarm into a new folder, `out`; to start over, also all that was accepted. Nothing is deleted. */
MUST_CHECK bool watch_state_clear(struct arena *, const char *dir, bool start_over, int64_t now_ms,
                                  const char **out, struct err *);
