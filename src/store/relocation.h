/* Moving a data folder's databases into PostgreSQL. At no moment can both be written, or the log could fork.
 */
#pragma once

#include "store/store.h"

struct relocation {
    int64_t tables, rows;
};

/* The folder's store is open with STORE_TO_RELOCATE. The destination must hold no log. After a failure or a
 * crash either nothing has changed, or the folder is closed to writers until another call finishes the move.
 */
MUST_CHECK bool relocate(struct store *, const char *url, struct relocation *out, struct err *);

/* ERR_INVALID for a folder's database that has moved. */
MUST_CHECK bool relocation_check_at_home(struct db *, const char *dir, struct err *);
/* ERR_INVALID for one at that path that has a log and has not. */
MUST_CHECK bool relocation_check_left(const char *path, struct err *);
