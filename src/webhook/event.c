#include "webhook/event.h"

#include "audit/review.h"

static const char *const types[EVENT_COUNT] = {
    [EVENT_ALERT] = "alert.raised",
    [EVENT_REVIEW_REQUESTED] = "review.requested",
    [EVENT_REVIEW_OPENED] = "review.opened",
    [EVENT_REVIEW_REOPENED] = "review.reopened",
};

const char *event_type(enum event event)
{
    return types[event];
}

event_set events_named(struct str word)
{
    event_set events = 0;
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (str_is_nocase(word, types[event]) || str_eq_nocase(word, str_before(str_from(types[event]), '.')))
            events |= EVENT_BIT(event);
    return events;
}

void buf_add_events(struct buf *buf, event_set events)
{
    for (enum event event = 0; event < EVENT_COUNT; event++)
        if (events & EVENT_BIT(event))
            buf_addf(buf, "%s%s", events & (EVENT_BIT(event) - 1) ? ", " : "", types[event]);
}

bool event_of(const struct log_row *row, enum event *out)
{
    struct review_news news;
    *out = EVENT_ALERT;
    if (str_is(row->kind, "alert"))
        return true;
    if (!review_news_of(row->entry, &news))
        return false;
    for (*out = EVENT_REVIEW_REQUESTED; *out < EVENT_COUNT; ++*out)
        if (str_eq(news.event, str_after_last(str_from(types[*out]), '.')))
            return true;
    return false;
}
