/* Hex, base64 and percent-encoding. */
#pragma once

#include "base/buf.h"

/* The value of a hex digit, or -1. */
int hex_digit(char);
void buf_add_hex(struct buf *, const void *bytes, size_t size);
/* True only if the text stands for exactly `size` bytes. */
MUST_CHECK bool hex_decode(struct str text, void *bytes, size_t size);

/* The standard alphabet. Decoding takes text with or without its padding, and fails beyond `capacity`. */
void buf_add_base64(struct buf *, const void *bytes, size_t size);
MUST_CHECK bool base64_decode(struct str text, void *bytes, size_t capacity, size_t *size);

/* Encodes all but letters, digits, "-._~" and the characters of `keep`. */
void buf_add_percent(struct buf *, struct str, const char *keep);
/* Decodes once; "+" stays. A "%" without two hex digits is ERR_INVALID. */
MUST_CHECK bool percent_decode(struct arena *, struct str, struct str *out, struct err *);
/* The same for a query's value, in which "+" is a space. */
MUST_CHECK bool form_decode(struct arena *, struct str, struct str *out, struct err *);
