#include "command/period.h"

#include "base/clock.h"
#include "base/units.h"

static bool read_moment(const char *option, const char *text, int64_t *ms, struct err *err)
{
    return !text || moment_parse(str_from(text), clock_now(&system_clock), ms, err) ||
           err_wrap(err, "--%s", option);
}

static bool names_a_day(struct str text)
{
    int64_t ms;
    text = str_trim(text);
    return str_is_nocase(text, "today") || str_is_nocase(text, "yesterday") ||
           (text.len == strlen("2026-01-02") && time_parse(text, &ms));
}

bool period_read(const struct invocation *invocation, struct period *out, struct err *err)
{
    const char *since = invocation_option(invocation, "since"),
               *until = invocation_option(invocation, "until");
    *out = (struct period){ INT64_MIN, TIME_NEVER };
    if (!read_moment("since", since, &out->since_ms, err) ||
        !read_moment("until", until, &out->until_ms, err))
        return false;
    if (names_a_day(str_from(until)))
        out->until_ms += DAY_MS - 1;
    return out->since_ms <= out->until_ms || err_set(err, ERR_INVALID, "--since is later than --until");
}
