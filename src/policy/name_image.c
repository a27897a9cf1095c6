#include "policy/name_image.h"

static const char zeros[sizeof(uint64_t)];

static size_t padding_after(size_t size)
{
    return -size % sizeof zeros;
}

void name_image_add(struct buf *image, const void *bytes, size_t size)
{
    uint64_t header = size;
    buf_add(image, (struct str){ (const char *)&header, sizeof header });
    buf_add(image, (struct str){ bytes, size });
    buf_add(image, (struct str){ zeros, padding_after(size) });
}

struct str name_image_next(const char **cursor)
{
    uint64_t size;
    memcpy(&size, *cursor, sizeof size);
    struct str block = { *cursor + sizeof size, size };
    *cursor = block.ptr + block.len + padding_after(block.len);
    return block;
}
