#include "npm/platform.h"

#include "base/scan.h"

#if defined(__aarch64__)
#define OWN_CPU "arm64"
#else
#define OWN_CPU "x64"
#endif

/* A list names what it allows or, with "!", what it does not. */
static bool allows(struct str list, const char *own)
{
    bool names_others = false;
    struct str item;
    for (struct scan scan = scan_array(list); scan_item(&scan, &item);) {
        struct str word = str_before(str_skip(item, 1), '"');
        bool is_negated = str_eat(&word, "!");
        if (str_is(word, own) || str_is(word, "any"))
            return !is_negated;
        names_others = names_others || !is_negated;
    }
    return !names_others;
}

bool platform_is_ours(struct str os, struct str cpu)
{
    return allows(os, "linux") && allows(cpu, OWN_CPU);
}
