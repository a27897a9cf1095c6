#include "audit/review.h"

#include "audit/entry.h"
#include "base/scan.h"

bool review_news_of(struct str entry, struct review_news *out)
{
    out->event = entry_unquote(scan_get(entry, "review_event"));
    return out->event.len && scan_int(scan_get(entry, "review"), &out->id);
}
