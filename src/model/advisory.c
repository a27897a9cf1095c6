#include "model/advisory.h"

#include "model/affected.h"

const char *severity_word(enum severity severity)
{
    static const char *const words[] = {
        [SEVERITY_UNRATED] = "unrated", [SEVERITY_LOW] = "low",           [SEVERITY_MODERATE] = "moderate",
        [SEVERITY_HIGH] = "high",       [SEVERITY_CRITICAL] = "critical",
    };
    return words[severity];
}

bool advisory_affects(const struct advisory *advisory, struct str version)
{
    return version.len ? affected_has(advisory->affected, version) : affected_has_all(advisory->affected);
}

bool advisory_is_fixed_in(const struct advisory *advisory, struct str version)
{
    return affected_has_fix(advisory->affected, version);
}

void buf_add_affected_range(struct buf *buf, const struct advisory *advisory)
{
    buf_add_affected(buf, advisory->affected);
}
