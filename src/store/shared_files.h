/* The files that commands put into the data folder, and that bear on verdicts: trust roots and name lists. A
 * shared store has the originals, and each machine's folder a copy. */
#pragma once

#include "store/store.h"

/* During the turn the folder's files are current, and no other command changes them. */
MUST_CHECK bool shared_files_take_turn(struct store *, struct turn *, struct err *);

/* `path` is in one of the data folder's own folders. Empty text removes the file. */
MUST_CHECK bool shared_files_put(struct store *, const char *path, struct str text, struct err *);
/* Brings this machine's copies up to date. */
MUST_CHECK bool shared_files_fetch(struct store *, struct db *, struct err *);
/* Adds those of a data folder to the open transaction. */
MUST_CHECK bool shared_files_adopt(struct db *, const char *dir, struct err *);
