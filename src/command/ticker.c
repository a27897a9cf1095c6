#include "command/ticker.h"

#include "command/terminal.h"
#include "command/visit.h"

#include <stdio.h>
#include <unistd.h>

#define FIRST_MS SECOND_MS
#define REDRAW_MS 200
#define LINE_MS (5 * SECOND_MS)
#define CLEAR_LINE "\r\x1b[K"

struct ticker ticker_start(const char *noun, const char *verb)
{
    return (struct ticker){ noun, verb, visit_current() ? TIME_NEVER : monotonic_ms() + FIRST_MS, false };
}

static void tick(void *context, size_t count)
{
    struct ticker *ticker = context;
    int64_t now_ms = monotonic_ms();
    if (now_ms < ticker->next_ms)
        return;
    ticker->is_drawn = isatty(STDERR_FILENO);
    ticker->next_ms = now_ms + (ticker->is_drawn ? REDRAW_MS : LINE_MS);
    struct buf text = BUF_ON_STACK(256);
    buf_add_count(&text, (int64_t)count, ticker->noun);
    (void)fprintf(stderr, "%ssandgate: %s %s so far%s", ticker->is_drawn ? CLEAR_LINE : "", text.ptr,
                  ticker->verb, ticker->is_drawn ? "" : "\n");
}

struct progress ticker_progress(struct ticker *ticker)
{
    return (struct progress){ tick, ticker };
}

void ticker_end_p(struct ticker *ticker)
{
    if (ticker->is_drawn)
        (void)fputs(CLEAR_LINE, stderr);
    ticker->is_drawn = false;
}
