/* Tables of names as the build saves them for the program to use in place: a row of blocks, each after its
 * size and aligned for any table. An image is part of the program, so reading one checks nothing. */
#pragma once

#include "base/buf.h"

void name_image_add(struct buf *image, const void *bytes, size_t size);
/* The block at the cursor, which moves on to the next. */
struct str name_image_next(const char **cursor);
