/* Case tables for the readers of Python's project files. */
#pragma once

#include "model/project_file.h"
#include "support/unit.h"

struct project_case {
    const char *text, *expected;
};

/* "requests[socks]>=2 ; MARKER | build wheel | url NAME LOCATION | folder NAME PATH | locked idna==3.7" */
static inline struct str describe_specs(const struct project_file *file)
{
    static const char *const sources[] = {
        [FROM_REGISTRY] = "", [FROM_URL] = "url ", [FROM_FOLDER] = "folder "
    };
    struct buf text = buf_start(test_arena, MIB);
    for (size_t i = 0; i < file->specs.count; i++) {
        const struct need *need = &file->specs.items[i].need;
        assert_int_not_equal(need->source, FROM_NOWHERE);
        buf_addf(&text, "%s%s%s%s" STR_FMT, i ? " | " : "", file->specs.items[i].locked ? "locked " : "",
                 need->kind == NEED_BUILD ? "build " : "", sources[need->source], STR_ARG(need->name));
        for (size_t j = 0; j < need->extras.count; j++)
            buf_addf(&text, "[" STR_FMT "]", STR_ARG(need->extras.items[j]));
        buf_adds(&text, need->source != FROM_REGISTRY && need->name.len ? " " : "");
        buf_add(&text, need->range);
        if (need->marker) {
            buf_adds(&text, " ; ");
            buf_add_marker(&text, need->marker);
        }
    }
    return buf_text(&text);
}

static inline struct str describe_notes(const struct project_file *file)
{
    struct buf text = buf_start(test_arena, MIB);
    for (size_t i = 0; i < file->notes.count; i++)
        buf_addf(&text, STR_FMT "\n", STR_ARG(file->notes.items[i]));
    return buf_text(&text);
}

static inline bool read_text(project_reader *read, const char *name, const char *text,
                             struct project_file *out)
{
    *out = (struct project_file){ 0 };
    return read(test_arena, &(struct project_source){ .path = name, .text = str_from(text) }, out, &test_err);
}

/* What a case expects: all of the specs, a part of the notes, or a part of the error. */
enum project_outcome {
    EXPECT_SPECS,
    EXPECT_NOTE,
    EXPECT_ERROR,
};

static inline void assert_case(project_reader *read, const char *name, enum project_outcome outcome,
                               struct project_case row)
{
    struct project_file file;
    if (read_text(read, name, row.text, &file) == (outcome == EXPECT_ERROR))
        fail_msg("%s\n%s", row.text, outcome == EXPECT_ERROR ? "was accepted" : test_err.text);
    if (outcome == EXPECT_SPECS)
        assert_str(describe_specs(&file), row.expected);
    else
        assert_contains(outcome == EXPECT_NOTE ? describe_notes(&file) : str_from(test_err.text),
                        row.expected);
}

#define assert_cases(read, name, outcome, cases)    \
    for (size_t row = 0; row < COUNT(cases); row++) \
    assert_case(read, name, outcome, (cases)[row])
