#include "gate/rendering.h"

#include "gate/catalog.h"

#define RENDERING_MEMORY_MAX MIB
#define GROWTH_MAX (256 * MIB) /* what longer URLs and reasons may add to the upstream's bytes */

void rendering_release(struct rendering *rendering)
{
    if (!rendering || !refcount_drop(&rendering->owners))
        return;
    body_release(rendering->body);
    arena_free(rendering->arena);
}

static bool write_body(struct gate *gate, struct arena *scratch, const struct package *package,
                       const struct view *view, struct rendering *rendering, struct err *err)
{
    const struct ask *ask = &rendering->ask;
    struct buf text = buf_start(scratch, package->document.body.len + GROWTH_MAX);
    struct str plain;
    ask->form->render(&text, view);
    if (!buf_finish(&text, &plain, err))
        return upstream_blame(package->subject.upstream, err);
    rendering->body = body_new(&gate->bodies, ask->form->content_type, plain, ask->gzip, err);
    return rendering->body;
}

static bool fill(struct gate *gate, struct rendering *rendering, const struct package *package,
                 int64_t now_ms, struct err *err)
{
    const struct ask *ask = &rendering->ask;
    AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
    struct judgement judgement;
    if (!scratch || !judge_package(scratch, package, rendering->profile, now_ms, true, &judgement, err))
        return false;
    rendering->valid_from_ms = judgement.valid_from_ms;
    rendering->valid_until_ms = judgement.valid_until_ms;

    struct view view = judgement.view;
    view.base = ask->base;
    view.selector = ask->selector;
    const struct listed_file *pick = package->subject.ecosystem->pick(&view);
    bool all_refused = judgement.refused_count == package->listing.files.count;
    if (!ask->lists_refused && (ask->selector.len ? !view_allows(&view, pick) : all_refused)) {
        rendering->refused = pick;
        return true;
    }
    return write_body(gate, scratch, package, &view, rendering, err) &&
           judgement_describe_hold(rendering->arena, &judgement, &rendering->hold, err);
}

static struct rendering *render(struct gate *gate, const struct package *package, const struct ask *ask,
                                int64_t now_ms, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(RENDERING_MEMORY_MAX, err);
    AUTO(rendering_release)
    struct rendering *rendering = arena ? ARENA_NEW(arena, struct rendering, 1, err) : NULL;
    if (!rendering)
        return NULL;
    *rendering = (struct rendering){
        .owners = 1,
        .arena = TAKE(arena),
        .ask = { .form = ask->form, .gzip = ask->gzip, .lists_refused = ask->lists_refused },
        .profile = ask->caller->profile,
    };
    PERMIT(&gate->heavy_work);
    if (!arena_copy(rendering->arena, ask->base, &rendering->ask.base, err) ||
        !arena_copy(rendering->arena, ask->selector, &rendering->ask.selector, err) ||
        !fill(gate, rendering, package, now_ms, err))
        return NULL;
    return TAKE(rendering);
}

static bool answers(const struct rendering *rendering, const struct ask *ask)
{
    const struct ask *own = &rendering->ask;
    return own->form == ask->form && own->gzip == ask->gzip && own->lists_refused == ask->lists_refused &&
           rendering->profile == ask->caller->profile && str_eq(own->base, ask->base);
}

static size_t weight(const struct rendering *rendering)
{
    return rendering ? arena_used(rendering->arena) + (rendering->body ? rendering->body->size : 0) : 0;
}

struct rendering *rendering_get(struct gate *gate, struct package *package, const struct ask *ask,
                                int64_t now_ms, struct err *err)
{
    if (ask->selector.len) /* small, and too many to keep */
        return render(gate, package, ask, now_ms, err);

    /* Held while rendering, so that those who ask meanwhile share the result. */
    LOCK(&package->renderings_mutex);
    struct rendering **slots = package->renderings;
    size_t at = 0; /* the slot that answers, else an empty one, else the one used longest ago */
    while (at < RENDERINGS_MAX - 1 && slots[at] && !answers(slots[at], ask))
        at++;

    struct rendering *rendering = slots[at];
    if (!rendering || !answers(rendering, ask) || now_ms < rendering->valid_from_ms ||
        now_ms >= rendering->valid_until_ms) {
        if (!(rendering = render(gate, package, ask, now_ms, err)))
            return NULL;
        package->rendered_bytes += weight(rendering) - weight(slots[at]);
        rendering_release(slots[at]);
        catalog_reweigh(gate->catalog, package);
    }
    for (; at > 0; at--)
        slots[at] = slots[at - 1];
    slots[0] = rendering;
    refcount_hold(&rendering->owners);
    return rendering;
}
