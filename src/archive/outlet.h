/* The bytes of a copy on their way out of the jail. Like a buf, it remembers its first failure. */
#pragma once

#include "archive/child.h"

#define OUTLET_PART_SIZE (256 * KIB)

struct outlet {
    int64_t size; /* of all that was added */
    struct err failure;
    char part[OUTLET_PART_SIZE];
};

void outlet_add(struct outlet *, struct str);
/* Little-endian. */
void outlet_add_number(struct outlet *, int64_t value, size_t width);
MUST_CHECK bool outlet_finish(struct outlet *, struct err *);
