/* One project file on its way to a list of specs: what the readers of all npm formats share. */
#pragma once

#include "base/map.h"
#include "model/project_file.h"

#define READING_SCRATCH_BUDGET (8 * PROJECT_FILE_MAX)

struct reading {
    const struct project_source *source;
    struct project_file *out;
    struct arena *arena;   /* of the results */
    struct arena *scratch; /* of all else */
    struct map positions;  /* of the specs in `out`, by what they ask for */
    size_t counted, line;  /* a place in the text and its line, to count on from */
};

typedef bool reading_step(struct reading *, struct err *);

/* Refuses a text with a merge conflict, and otherwise hands it to `read`. */
MUST_CHECK bool reading_run(struct arena *, const struct project_source *, reading_step *read,
                            struct project_file *out, struct err *);

/* The line of a place in the source's text. It costs the distance from the place that was last asked for. */
size_t reading_line(struct reading *, const char *place);
/* "PATH:LINE: cause"; returns false. */
bool reading_fail(const struct reading *, size_t line, struct err *, const char *format, ...) PRINTF(4, 5);
MUST_CHECK bool reading_note(struct reading *, struct err *, const char *format, ...) PRINTF(3, 4);

/* The root of a text that must be a JSON object. */
MUST_CHECK bool reading_json(struct reading *, struct str *root, struct err *);
/* Whether a text is a JSON object with such a member, or a broken one that holds the name in quotes. */
bool json_has_member(struct str text, const char *const names[], size_t count);

/* Copies the need's texts. One that is there already is not added again, but may become required. */
MUST_CHECK bool reading_add(struct reading *, size_t line, struct need, bool locked, struct err *);
/* A dependency that is still to be resolved. One that no client could install is an error. */
MUST_CHECK bool reading_add_wanted(struct reading *, size_t line, enum need_kind, struct str name,
                                   struct str spec, struct err *);
