/* In-toto statements: what is said, and about which files. */
#pragma once

#include "trust/fields.h"
#include "trust/subject.h"

#define SUBJECTS_MAX 1024

struct statement {
    struct str predicate_type;
    struct str predicate;     /* JSON; may be empty */
    struct subject *subjects; /* at least one */
    size_t subject_count;
};

struct statement statement_read(struct fields *, struct str payload, const struct artifact *);
bool statement_is_slsa_provenance(const struct statement *);
