/* RFC 4180 rows for spreadsheets. */
#pragma once

#include "base/buf.h"

/* Text stays text: a cell that could be taken for a formula gets an apostrophe in front, and control
 * characters become visible escapes. */
void buf_add_csv_row(struct buf *, const struct str cells[], size_t count);
/* For a row without numbers. What could be taken for a number, a date or a truth value gets one too, as does
 * a cell that starts with one; so to take a leading apostrophe off gives the text again. */
void buf_add_csv_text_row(struct buf *, const struct str cells[], size_t count);
