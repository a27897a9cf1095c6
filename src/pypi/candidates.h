/* The files that a set of specifiers can stand for, in the order of an installer's preference. */
#pragma once

#include "model/listing.h"

MUST_CHECK bool pypi_candidates(struct arena *, const struct listing *, struct str range, file_list *out,
                                struct err *);

/* As runtimes_left_out in struct ecosystem, by Requires-Python. */
int pypi_pythons_left_out(const struct listed_file *);
