#include "npm/scope.h"

#include "base/clock.h"
#include "base/scan.h"
#include "npm/packument.h"

#define SAME_RELEASE_MS DAY_MS /* a parent may be published a little before what it needs */

struct uses {
    bool name, scope;
};

static void find_uses(struct str dependencies, struct str name, struct uses *uses)
{
    struct scan_member member;
    for (struct scan scan = scan_object(dependencies); scan_member(&scan, &member);) {
        if (str_eq(member.name, name))
            uses->name = true;
        else if (str_eq(str_before(member.name, '/'), str_before(name, '/')))
            uses->scope = true;
    }
}

int64_t npm_first_use_of_scope(const struct listing *parent, struct str name, int64_t born_ms)
{
    int64_t first_ms = TIME_NEVER;
    for (size_t i = 0; str_starts(name, "@") && i < parent->files.count; i++) {
        const struct listed_file *file = &parent->files.items[i];
        if (file->date.source != DATE_PUBLISHED)
            continue;
        struct uses uses = { 0 };
        find_uses(scan_get(npm_version_of(file)->manifest, "dependencies"), name, &uses);
        find_uses(scan_get(npm_version_of(file)->manifest, "optionalDependencies"), name, &uses);
        if (uses.name && file->date.ms < born_ms - SAME_RELEASE_MS)
            return TIME_NEVER; /* it was needed before it existed, so it has been registered anew */
        if (uses.scope)
            first_ms = MIN(first_ms, file->date.ms);
    }
    return first_ms;
}
