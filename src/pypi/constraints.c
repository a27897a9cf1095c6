#include "pypi/constraints.h"

#include "model/pep440_specifier.h"
#include "pypi/location.h"

struct constraint {
    struct need need; /* all that are unconditional for one name, taken together */
    bool has_conditional;
    bool used;
    const char *path; /* of the first */
    int line;
    size_t order;
};

static bool within(struct intake *intake, const struct need *pin, struct str range, bool *out)
{
    struct pep440_specifiers pinned, set;
    if (!pep440_specifiers_parse(intake->arena, pin->range, &pinned, intake->err) ||
        !pep440_specifiers_parse(intake->arena, range, &set, intake->err))
        return false;
    *out = pep440_specifiers_contain(&set, pinned.items[0].operand, PEP440_PRERELEASES_ALLOW);
    return true;
}

static bool intersect(struct intake *intake, struct need *need, const struct need *by)
{
    struct str first = need->range;
    str_eat_suffix(&first, ",");
    struct buf both = buf_start(intake->arena, PEP440_SPECIFIERS_TEXT_MAX);
    buf_addf(&both, STR_FMT "," STR_FMT, STR_ARG(first), STR_ARG(by->range));
    need->exact = false;
    return buf_finish(&both, &need->range, intake->err) ||
           err_wrap(intake->err, "the constraints on " STR_FMT, STR_ARG(need->name));
}

/* A pin that the other range allows stays a pin. */
static bool narrow(struct intake *intake, struct need *need, const struct need *by)
{
    bool keep = need->source != FROM_REGISTRY || !by->range.len;
    bool replace = by->source != FROM_REGISTRY || !need->range.len;
    if (!keep && !replace && by->exact && !within(intake, by, need->range, &replace))
        return false;
    if (!keep && !replace && need->exact && !within(intake, need, by->range, &keep))
        return false;
    if (keep)
        return true;
    if (!replace)
        return intersect(intake, need, by);
    need->source = by->source;
    need->range = by->range;
    need->exact = by->exact;
    return true;
}

bool constraints_add(struct map *constraints, struct intake *intake, struct need need)
{
    /* It stands in for the registry's release wherever that is needed, which may be deep in the tree. */
    if (need.source != FROM_REGISTRY) {
        if (!location_redact(intake->arena, need.range, &need.range, intake->err) ||
            !intake_note(intake, "A constraint takes a package from " STR_FMT ", around the gate.",
                         STR_ARG(need.range)))
            return false;
    }
    struct constraint *constraint = map_get(constraints, need.name);
    if (!constraint) {
        constraint = ARENA_NEW(intake->arena, struct constraint, 1, intake->err);
        if (!constraint || !map_put(constraints, need.name, constraint, intake->err))
            return false;
        *constraint = (struct constraint){
            .need.name = need.name,
            .path = intake->path,
            .line = intake->line,
            .order = constraints->count,
        };
    }
    constraint->has_conditional |= need.marker != NULL;
    return need.marker || narrow(intake, &constraint->need, &need);
}

static bool apply(struct constraint *constraint, struct intake *intake, struct need *need)
{
    constraint->used = true;
    intake->path = constraint->path;
    intake->line = constraint->line;
    return narrow(intake, need, &constraint->need) &&
           (!constraint->has_conditional ||
            intake_note(intake, "A constraint on " STR_FMT " has a marker, and was not applied.",
                        STR_ARG(need->name)));
}

static bool note_unused(const struct map *constraints, struct intake *intake)
{
    const struct constraint *first = NULL, *constraint;
    for (size_t at = 0; (constraint = map_next(constraints, &at));)
        if (!constraint->used && (!first || constraint->order < first->order))
            first = constraint;
    if (!first)
        return true;
    intake->path = first->path;
    intake->line = first->line;
    return intake_note(intake,
                       "Constraints were applied to the requirements, but not to what those depend on.");
}

bool constraints_apply(const struct map *constraints, struct intake *intake, size_t first)
{
    const char *path = intake->path;
    for (size_t i = first; i < intake->out->specs.count; i++) {
        struct need *need = &intake->out->specs.items[i].need;
        struct constraint *constraint = map_get(constraints, need->name);
        if (constraint && !apply(constraint, intake, need))
            return false;
    }
    if (!note_unused(constraints, intake))
        return false;
    intake->path = path;
    return true;
}
