#include "model/facts.h"

#include "base/clock.h"

/* No registry is this old; an earlier date is a mirror's way of writing "none". */
#define EARLIEST_REAL_DATE_MS ((int64_t)946684800 * SECOND_MS)

struct date date_published(struct str text)
{
    int64_t ms;
    if (!time_parse(text, &ms) || ms < EARLIEST_REAL_DATE_MS)
        return (struct date){ .source = DATE_UNKNOWN };
    return (struct date){ DATE_PUBLISHED, ms };
}
