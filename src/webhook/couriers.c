#include "webhook/couriers.h"

#include "base/diag.h"
#include "base/thread.h"
#include "webhook/outbox.h"

#include <stdlib.h>

#define BUSY_MS 50 /* so at most 20 messages a second */
#define IDLE_MS 250
#define AFTER_FAULT_MS (10 * SECOND_MS)
#define ROUND_MEMORY_MAX MIB

struct courier {
    struct audit *audit;
    const char *console_url;
    struct outbox outbox;
    struct curfew *curfew;
    struct transfers *transfers;
    pthread_t thread;
};

struct couriers {
    struct curfew curfew;
    size_t count;
    struct courier each[];
};

static void report(const struct claim *claim, const struct attempt *attempt, enum shift shift)
{
    static const struct {
        enum diag_level level;
        const char *event;
    } reports[] = {
        [SHIFT_FAILING] = { DIAG_WARNING, "webhook-failing" },
        [SHIFT_RECOVERED] = { DIAG_INFO, "webhook-recovered" },
        [SHIFT_ABANDONED] = { DIAG_ERROR, "webhook-abandoned" },
    };
    struct buf index = BUF_ON_STACK(32);
    buf_add_int(&index, claim->message.index);
    if (shift != SHIFT_NONE)
        DIAG(reports[shift].level, reports[shift].event, { "webhook", claim->message.webhook },
             { "log_index", buf_text(&index) }, { "error", str_from(attempt->cause.text) });
}

/* A message that cannot be made fails like one that is refused, so that it is not first in line for ever. */
static bool carry(const struct courier *courier, struct arena *arena, const struct claim *claim,
                  struct err *err)
{
    struct audit *audit = courier->audit;
    struct attempt attempt = { 0 };
    struct message message;
    enum shift shift;
    if (message_of_entry(audit, arena, claim->message.index, courier->console_url, &message, &attempt.cause))
        attempt = post_message(courier->transfers, arena, courier->outbox.webhook, &message);
    if (!outbox_settle(audit_store(audit), arena, claim, &attempt, audit_now(audit), &shift, err))
        return false;
    report(claim, &attempt, shift);
    return true;
}

static bool make_round(struct courier *courier, bool *is_busy, struct err *err)
{
    struct claim claim;
    AUTO(arena_free) struct arena *arena = arena_new(ROUND_MEMORY_MAX, err);
    if (!arena || !outbox_claim(&courier->outbox, arena, audit_now(courier->audit), &claim, err))
        return false;
    *is_busy = claim.leased_ms || courier->outbox.is_behind;
    return !claim.leased_ms || carry(courier, arena, &claim, err);
}

/* A fault that lasts is reported once. */
static void *run(void *argument)
{
    struct courier *courier = argument;
    for (bool was_ok = true; !courier->curfew->has_begun;) {
        struct err err;
        bool is_busy = false, ok = make_round(courier, &is_busy, &err);
        if (!ok && was_ok)
            DIAG(DIAG_ERROR, "webhook-stalled", { "webhook", courier->outbox.webhook->name },
                 { "error", str_from(err.text) });
        was_ok = ok;
        curfew_rest(courier->curfew, !ok ? AFTER_FAULT_MS : is_busy ? BUSY_MS : IDLE_MS);
    }
    return NULL;
}

static bool start(struct courier *courier, const struct webhook *webhook, struct err *err)
{
    if (outbox_open(audit_store(courier->audit), webhook, &courier->outbox, err) &&
        (courier->transfers = transfers_start(err)) &&
        thread_start(&courier->thread, "webhook", run, courier, err))
        return true;
    transfers_free(courier->transfers);
    return false;
}

struct couriers *couriers_start(struct audit *audit, const webhook_list *webhooks, const char *console_url,
                                struct err *err)
{
    AUTO(couriers_free)
    struct couriers *couriers = malloc(sizeof *couriers + webhooks->count * sizeof(struct courier));
    if (!couriers) {
        err_no_memory(err);
        return NULL;
    }
    *couriers = (struct couriers){ .curfew = CURFEW_INIT };
    for (; couriers->count < webhooks->count; couriers->count++) {
        struct courier *courier = &couriers->each[couriers->count];
        *courier = (struct courier){ audit, console_url, .curfew = &couriers->curfew };
        if (!start(courier, &webhooks->items[couriers->count], err))
            return NULL;
    }
    return TAKE(couriers);
}

void couriers_free(struct couriers *couriers)
{
    if (!couriers)
        return;
    curfew_begin(&couriers->curfew);
    for (size_t i = 0; i < couriers->count; i++) {
        transfers_abort(couriers->each[i].transfers);
        pthread_join(couriers->each[i].thread, NULL);
        transfers_free(couriers->each[i].transfers);
    }
    free(couriers);
}
