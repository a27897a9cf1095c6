#include "base/encoding.h"

static const char base64_alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

int hex_digit(char c)
{
    if (ascii_is_digit(c))
        return c - '0';
    c = ascii_lower(c);
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

void buf_add_hex(struct buf *buf, const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    const unsigned char *byte = bytes;
    char *room = buf_extend(buf, size * 2);
    for (size_t i = 0; room && i < size; i++) {
        room[2 * i] = digits[byte[i] >> 4];
        room[2 * i + 1] = digits[byte[i] & 0xf];
    }
}

bool hex_decode(struct str text, void *bytes, size_t size)
{
    if (text.len != size * 2)
        return false;
    for (size_t i = 0; i < size; i++) {
        int high = hex_digit(text.ptr[2 * i]), low = hex_digit(text.ptr[2 * i + 1]);
        if (high < 0 || low < 0)
            return false;
        ((unsigned char *)bytes)[i] = (unsigned char)(high << 4 | low);
    }
    return true;
}

void buf_add_base64(struct buf *buf, const void *bytes, size_t size)
{
    const unsigned char *byte = bytes;
    for (size_t at = 0; at < size; at += 3) {
        size_t count = MIN(size - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < count ? byte[at + i] : 0U);
        char quartet[4] = { '=', '=', '=', '=' };
        for (size_t i = 0; i <= count; i++)
            quartet[i] = base64_alphabet[group >> (18 - 6 * i) & 0x3f];
        buf_add(buf, (struct str){ quartet, sizeof quartet });
    }
}

bool base64_decode(struct str text, void *bytes, size_t capacity, size_t *size)
{
    if (text.len % 4 == 0 && !str_eat_suffix(&text, "=="))
        str_eat_suffix(&text, "=");
    if (text.len % 4 == 1 || text.len * 3 / 4 > capacity)
        return false;

    uint32_t pending = 0;
    size_t pending_bits = 0, count = 0;
    for (size_t i = 0; i < text.len; i++) {
        const char *digit = memchr(base64_alphabet, text.ptr[i], sizeof base64_alphabet - 1);
        if (!digit)
            return false;
        pending = pending << 6 | (uint32_t)(digit - base64_alphabet);
        pending_bits += 6;
        if (pending_bits >= 8) {
            pending_bits -= 8;
            ((unsigned char *)bytes)[count++] = (unsigned char)(pending >> pending_bits);
            pending &= (1U << pending_bits) - 1;
        }
    }
    if (pending) /* one value, one spelling */
        return false;
    *size = count;
    return true;
}

void buf_add_percent(struct buf *buf, struct str text, const char *keep)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (ascii_is_alnum(c) || ascii_is_one_of(c, "-._~") || ascii_is_one_of(c, keep))
            buf_addc(buf, c);
        else
            buf_addf(buf, "%%%02X", (unsigned char)c);
    }
}

bool percent_decode(struct arena *arena, struct str text, struct str *out, struct err *err)
{
    struct buf decoded = buf_start(arena, text.len);
    struct str plain;
    while (str_cut(text, '%', &plain, &text)) {
        char byte;
        if (!hex_decode(str_head(text, 2), &byte, 1))
            return err_set(err, ERR_INVALID, "a %% is not followed by two hex digits");
        buf_add(&decoded, plain);
        buf_addc(&decoded, byte);
        text = str_skip(text, 2);
    }
    buf_add(&decoded, text);
    return buf_finish(&decoded, out, err);
}

bool form_decode(struct arena *arena, struct str value, struct str *out, struct err *err)
{
    struct buf spaced = buf_start(arena, value.len + 1);
    for (size_t i = 0; i < value.len; i++)
        buf_addc(&spaced, (char)(value.ptr[i] == '+' ? ' ' : value.ptr[i]));
    return buf_finish(&spaced, &value, err) && percent_decode(arena, value, out, err);
}
