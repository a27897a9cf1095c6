/* What walks know about packages, and what they lack. It does no I/O: a task that lacks a fact is parked,
 * the owner fetches what atlas_next_lack names, and supplying it wakes the task. For one thread. */
#pragma once

#include "policy/decide.h"

#include <sys/queue.h>

struct task {
    bool (*run)(struct task *, struct err *);
    bool is_queued; /* ready or parked */
    STAILQ_ENTRY(task) link;
};
STAILQ_HEAD(tasks, task);

enum lack_kind {
    LACK_LISTING,
    LACK_FRESH_LISTING, /* the one that we have may be older than a release that is needed */
    LACK_CONTENTS,
};

struct lack {
    enum lack_kind kind;
    struct chart *chart;
    const struct listed_file *file; /* for contents */
    bool may_download;              /* otherwise the file is refused, and only a sidecar may tell */

    bool is_asked, is_met;
    const struct err *fault; /* why it is met without the fact */
    struct tasks waiting;
    STAILQ_ENTRY(lack) link;
};

/* One package. */
struct chart {
    struct package_facts facts;
    void *source;       /* the owner's, for the listing */
    bool is_confirmed;  /* by the upstream, just now */
    bool learned_scope; /* facts.scope_used_ms is news to the owner */
    struct lack listing, refresh;
};

/* What is inside one file. */
struct contents {
    struct lack lack;
    const struct examination *examination; /* as it stood when these were read; may be null */
    struct needs needs;                    /* those of its listing and of its own manifest together */
    struct stowaway stowaway;
    const struct need *url_dependency;
    struct str denied_license;

    bool hash_conflict;
};

struct atlas {
    struct arena *arena;
    const struct policy *policy;
    const struct profile *profile; /* the policy's */
    int64_t now_ms;
    int64_t changes_ms; /* the first moment at which a verdict that was used here could change by itself */
    size_t revision;    /* moves when a fact is corrected, which outdates the walks so far */
    size_t refreshes;   /* that are asked for and not met */
    struct buf key;
    struct map charts, contents;
    struct tasks ready;
    STAILQ_HEAD(, lack) lacks;
};

MUST_CHECK struct atlas *atlas_new(struct arena *, const struct policy *, int64_t now_ms, struct err *);

/* For the maps of those who use it. The first gives an empty buffer, whose text serves for lookups until the
 * next call; the second puts a copy of that text into a map. Most keys are never kept. */
struct buf *atlas_start_key(struct atlas *);
MUST_CHECK bool atlas_keep_key(struct atlas *, struct map *, void *value, struct err *);

void atlas_schedule(struct atlas *, struct task *);
/* Runs up to `count` of the tasks that are ready. */
MUST_CHECK bool atlas_run(struct atlas *, size_t count, struct err *);

/* Both find or make one, without asking for anything. The chart borrows the name. */
MUST_CHECK struct chart *atlas_chart(struct atlas *, const struct ecosystem *, struct str name, struct err *);
MUST_CHECK struct contents *atlas_contents(struct atlas *, struct chart *, const struct listed_file *,
                                           bool may_download, struct err *);

/* True if the lack is met. Otherwise it is asked for, and the task, if there is one, runs again then. */
bool atlas_has(struct atlas *, struct lack *, struct task *);

/* The files in a range, for a chart whose listing is known; none if it has only a name. Finding none asks for
 * a fresh listing, and gives the fault if that has failed before. */
MUST_CHECK bool atlas_candidates(struct atlas *, struct chart *, struct str range, file_list *out,
                                 const struct err **fault, struct err *);

/* Takes one version's files off a list of candidates, and gives the one that speaks for it: the first that no
 * rule but the excused ones refuses, if there is one. */
const struct listed_file *release_next(file_list *rest, const struct chart *, const struct profile *,
                                       int64_t now_ms, rule_set excused);

/* The contents may be null, or not met yet. */
struct facts chart_facts(const struct chart *, const struct listed_file *, const struct contents *);

void atlas_note_verdict(struct atlas *, const struct verdict *);
/* A new package may be in a scope that its parent has long used. */
void atlas_note_parent(struct atlas *, struct chart *, const struct chart *parent);

/* For the owner. Null if nothing more is lacked for now. */
struct lack *atlas_next_lack(struct atlas *);
void atlas_supply_listing(struct atlas *, struct chart *, const struct package_facts *, void *source,
                          bool is_confirmed);
/* `facts` is null if the listing has not changed. */
MUST_CHECK bool atlas_supply_fresh_listing(struct atlas *, struct chart *, const struct package_facts *facts,
                                           void *source, struct err *);
/* The summary is the ecosystem's, and is borrowed. */
MUST_CHECK bool atlas_supply_contents(struct atlas *, struct lack *, struct str summary, struct err *);
/* ERR_MISMATCH, for contents, is a fact. */
MUST_CHECK bool atlas_supply_fault(struct atlas *, struct lack *, const struct err *fault, struct err *);
