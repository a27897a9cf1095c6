/* Where each upstream keeps its files, as its own listings have shown. A package may have a say in what its
 * listing names, so a listing teaches one host, and an upstream has few. They are kept in the store by the
 * upstream's URL, and only added to until all are forgotten. */
#pragma once

#include "gate/package.h"
#include "gate/parts.h"

#define FILE_HOSTS_MAX 8 /* for each upstream */

/* Room for a gate's upstreams. */
MUST_CHECK struct file_hosts *file_hosts_new(const upstream_list *, struct err *);
void file_hosts_free(struct file_hosts *, const upstream_list *);

/* Neither fails: a host that is not learned now is learned from a later listing. The file may be null. */
void file_hosts_learn(struct gate *, const struct package *, const struct listed_file *);
/* Takes in what other processes have learned or forgotten. */
void file_hosts_catch_up(struct gate *);
/* False if any may have been forgotten since then. */
bool file_hosts_are_current(const struct gate *);
/* Those of every upstream, in running gates too. */
MUST_CHECK bool file_hosts_forget(struct store *, struct err *);

/* From memory, without a lock. */
bool file_hosts_find(const struct gate *, const struct upstream *, struct endpoint);
size_t file_hosts_count(const struct gate *, const struct upstream *);
struct endpoint file_hosts_at(const struct gate *, const struct upstream *, size_t position);

/* From the store. The upstream's own host is one of them if it has files. */
MUST_CHECK bool file_hosts_read(struct store *, struct arena *, const struct upstream *, alias_list *out,
                                struct err *);
