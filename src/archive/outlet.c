#include "archive/outlet.h"

static void send_part(struct outlet *outlet, size_t size)
{
    struct err err;
    if (!outlet->failure.kind && !child_send_part((struct str){ outlet->part, size }, &err))
        outlet->failure = err;
}

void outlet_add(struct outlet *outlet, struct str bytes)
{
    while (bytes.len > 0) {
        size_t used = (size_t)outlet->size % OUTLET_PART_SIZE,
               count = MIN(bytes.len, OUTLET_PART_SIZE - used);
        memcpy(outlet->part + used, bytes.ptr, count);
        bytes = str_skip(bytes, count);
        outlet->size += (int64_t)count;
        if (used + count == OUTLET_PART_SIZE)
            send_part(outlet, OUTLET_PART_SIZE);
    }
}

void outlet_add_number(struct outlet *outlet, int64_t value, size_t width)
{
    char bytes[sizeof value];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)((uint64_t)value >> (8 * i));
    outlet_add(outlet, (struct str){ bytes, width });
}

bool outlet_finish(struct outlet *outlet, struct err *err)
{
    send_part(outlet, (size_t)outlet->size % OUTLET_PART_SIZE);
    if (outlet->failure.kind)
        *err = outlet->failure;
    return !outlet->failure.kind;
}
