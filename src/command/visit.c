#include "command/visit.h"

#include "command/station.h"

static _Thread_local struct visit *current;

struct visit *visit_current(void)
{
    return current;
}

bool visit_goes_on(const struct visit *visit, struct err *err)
{
    return !visit || !gate_is_stopping(visit->station->gate) ||
           err_set(err, ERR_UNAVAILABLE, "the gate is stopping");
}

bool visit_run(struct visit *visit, struct err *err)
{
    current = visit;
    bool ok = visit->invocation->command->run(visit->invocation, err);
    current = NULL;
    return ok;
}

const struct upload *visit_upload(const struct visit *visit, const char *name)
{
    for (size_t i = 0; i < visit->uploads.count; i++)
        if (strcmp(visit->uploads.items[i].name, name) == 0)
            return &visit->uploads.items[i];
    return NULL;
}

void visit_note(struct visit *visit, const char *label, const char *text)
{
    struct arena *arena = visit->invocation->arena;
    struct str note;
    struct err lost;
    if (arena_printf(arena, &note, &lost, "%s: %s", label, text))
        (void)LIST_PUSH(arena, &visit->notes, note, &lost);
}
