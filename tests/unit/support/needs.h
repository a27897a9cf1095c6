/* A need as one line of text, so that a test can state all of it at once. */
#pragma once

#include "model/need.h"
#include "support/unit.h"

/* Such as "maybe url: NAME[EXTRA] RANGE (exact) ; MARKER". A required need from a registry has no prefix. */
static inline void buf_add_need(struct buf *text, const struct need *need)
{
    static const char *const sources[] = {
        [FROM_REGISTRY] = "", [FROM_URL] = "url: ", [FROM_FOLDER] = "folder: ", [FROM_NOWHERE] = "nowhere: "
    };
    buf_adds(text, need->kind == NEED_REQUIRED ? "" : need->kind == NEED_BUILD ? "build " : "maybe ");
    buf_adds(text, sources[need->source]);
    buf_add(text, need->name);
    for (size_t i = 0; i < need->extras.count; i++)
        buf_addf(text, "[" STR_FMT "]", STR_ARG(need->extras.items[i]));
    buf_adds(text, need->name.len > 0 && need->range.len > 0 ? " " : "");
    buf_add(text, need->range);
    buf_adds(text, need->exact ? " (exact)" : "");
    if (need->marker) {
        buf_adds(text, " ; ");
        buf_add_marker(text, need->marker);
    }
}

/* A line for each, and "..." at the end if there may be others. */
static inline struct str needs_text(const struct needs *needs)
{
    struct buf text = buf_start(test_arena, MIB);
    for (size_t i = 0; i < needs->list.count; i++) {
        buf_add_need(&text, &needs->list.items[i]);
        buf_addc(&text, '\n');
    }
    buf_adds(&text, needs->complete ? "" : "...");
    return buf_text(&text);
}
