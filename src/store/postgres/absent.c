/* In the driver's place, where the build has no libpq. */
#include "store/db.h"

struct db *db_connect(const char *url, struct db_part part, struct err *err)
{
    (void)url, (void)part;
    err_set(err, ERR_INVALID,
            "this Sandgate was built without PostgreSQL; install libpq-dev and build it again");
    return NULL;
}
