/* The store's SQL and texts, which are written for SQLite, as PostgreSQL takes them. */
#pragma once

#include "base/buf.h"

/* Renumbers ?1 as $1, and gives columns the types that hold and sort as SQLite's do. */
void buf_add_pg_sql(struct buf *, const char *sql);

/* PostgreSQL's text has no NUL and no broken UTF-8, so such a byte is kept as one of the last 256 code points
 * before U+10FF00, which are for private use. Those themselves are kept byte by byte, in the same way. */
bool pg_text_needs_escapes(struct str);
void buf_add_pg_text(struct buf *, struct str);
/* In place, since it only shortens. Gives the new length. */
size_t pg_text_unescape(char *text, size_t length);
