/* What a sandbox received, read from its log entries and their records and from nothing else. Texts marked
 * JSON are values as they stand there, ready to be written into an SBOM. */
#pragma once

#include "base/hash.h"
#include "base/map.h"
#include "store/db.h"

/* Once its records come to this much, an inventory keeps only the small ones whole. Of others it drops the
 * dependencies, or the inspection, so that packages cannot make a sandbox too large to seal. */
#define INVENTORY_RECORDS_MAX (256 * MIB)
#define INVENTORY_SMALL_RECORD (4 * KIB)

struct delivered {
    struct str package;      /* the purl, as JSON */
    struct str sha256;       /* JSON */
    struct str record;       /* JSON; see record.h */
    struct str flags;        /* JSON, or empty */
    struct str would_refuse; /* JSON, or empty */
    struct str entry;        /* the whole of its first `deliver` entry */
    struct str inspection;   /* JSON; see model/inspection.h. Empty if there was nothing to say */
    bool inspection_is_dropped;
};

/* Its record is then the original's. */
bool delivered_is_stripped(const struct delivered *);

struct inventory {
    struct arena *arena;
    struct str sandbox;
    struct str state;             /* the last `open` or `update` entry */
    str_list policies;            /* JSON: the digests under which files were delivered */
    LIST(struct delivered) files; /* each once, in the order of first delivery */
    int64_t refusals;

    /* Where the reading stands. */
    int64_t last_index, last_seq;
    struct str last_time;  /* JSON */
    bool sealed;           /* an `sbom` entry has been met */
    struct sha256 history; /* a hash over all entries read */
    size_t record_bytes;
    struct map seen;
};

/* Where the records that entries name are found. `get` gives the text with that SHA-256, which it has
 * checked and which lives as long as the arena that it is given, or else ERR_MISMATCH. */
struct record_source {
    bool (*get)(void *context, struct arena *, struct str digest_hex, struct str *body, struct err *);
    void *context;
};

struct inventory inventory_start(struct arena *, struct str sandbox);
/* Takes the sandbox's next entry, which is valid JSON, and copies what it keeps. The seal and what follows
 * it change nothing. ERR_MISMATCH for another sandbox's entry, or if one was left out before it. */
MUST_CHECK bool inventory_add(struct inventory *, struct str entry, const struct record_source *,
                              struct err *);
/* ERR_MISMATCH unless it has had its `open` entry. */
MUST_CHECK bool inventory_check_opened(const struct inventory *, struct err *);
/* Reads the entries that have been added since the last call, up to any seal. ERR_MISMATCH if one is missing
 * or altered. */
MUST_CHECK bool inventory_catch_up(struct inventory *, struct db *, struct err *);
