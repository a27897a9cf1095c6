#include "command/table.h"

#include "command/terminal.h"

#include <assert.h>
#include <unistd.h>

#define GAP 2

bool table_add_row(struct table *table, const struct str cells[], size_t count, struct err *err)
{
    assert(count <= TABLE_COLUMNS_MAX && (!table->columns || table->columns == count));
    table->columns = count;
    for (size_t i = 0; i < count; i++) {
        struct str cell;
        if (!arena_copy(table->arena, cells[i], &cell, err) ||
            !LIST_PUSH(table->arena, &table->cells, cell, err))
            return false;
        table->widths[i] = MAX(table->widths[i], cell.len + GAP);
    }
    return true;
}

void buf_add_table(struct buf *out, const struct table *table)
{
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t column = i % table->columns;
        bool is_last = column + 1 == table->columns;
        terminal_add(out, STDOUT_FILENO, i < table->columns ? TONE_STRONG : TONE_PLAIN, table->cells.items[i],
                     is_last ? 0 : table->widths[column]);
        buf_adds(out, is_last ? "\n" : "");
    }
}
