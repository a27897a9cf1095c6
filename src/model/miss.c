#include "model/miss.h"

#include "base/clock.h"

void buf_add_miss(struct buf *text, const struct miss *miss)
{
    buf_addf(text, "%s:" STR_FMT " %s\n", miss->dialect->id, STR_ARG(miss->name),
             time_text_seconds(miss->missed_ms - miss->missed_ms % SECOND_MS).text);
}
