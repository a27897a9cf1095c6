/* An SBOM for spreadsheets: CSV with a line of titles, and a line for each delivered file. */
#pragma once

#include "audit/bom.h"

void sheet_add_titles(struct buf *);
/* `csv` has an arena. */
MUST_CHECK bool sheet_add_rows(struct buf *csv, const struct bom *, struct err *);
