#include "base/csv.h"

#include "base/text.h"

static void add_cell(struct buf *out, struct str cell)
{
    struct str start = str_trim(cell), piece;
    bool is_formula = start.len && ascii_is_one_of(start.ptr[0], "=+-@");
    bool is_quoted =
        is_formula || str_contains(cell, "\"") || str_contains(cell, ",") || str_contains(cell, ";");
    buf_adds(out, is_formula ? "\"'" : is_quoted ? "\"" : "");
    while (str_cut(cell, '"', &piece, &cell)) {
        buf_add_printable(out, piece);
        buf_adds(out, "\"\"");
    }
    buf_add_printable(out, cell);
    buf_adds(out, is_quoted ? "\"" : "");
}

void buf_add_csv_row(struct buf *out, const struct str cells[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buf_adds(out, i ? "," : "");
        add_cell(out, cells[i]);
    }
    buf_adds(out, "\r\n");
}
