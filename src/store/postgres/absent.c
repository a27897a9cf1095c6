/* In the driver's place, where the build has no libpq. */
#include "store/db.h"

static bool is_absent(struct err *err)
{
    return err_set(err, ERR_INVALID,
                   "this Sandgate was built without PostgreSQL; install libpq-dev and build it again");
}

struct db *db_connect(const char *url, struct db_part part, struct err *err)
{
    (void)url, (void)part;
    is_absent(err);
    return NULL;
}

bool db_find_secrets(struct arena *arena, const char *url, struct db_secrets *out, struct err *err)
{
    (void)arena, (void)url, (void)out;
    return is_absent(err);
}
