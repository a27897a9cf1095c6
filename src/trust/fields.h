/* Reads the members of JSON objects strictly. A member that is repeated, or spelled as only lenient readers
 * take it ("logindex", "log_index"), is a fault, so nobody can see other evidence in a document than we
 * verified. Like a buffer, it remembers its first failure; after that every read gives an empty value. */
#pragma once

#include "base/hash.h"

/* Start with `{ .arena = arena, .err = err }`. */
struct fields {
    struct arena *arena;
    struct err *err;
    bool failed;
    const char *fault; /* where in the text, if that is known */
};

/* Fails with ERR_INVALID, unless it has failed already. `place` is the value at fault. */
void fields_fail(struct fields *, struct str place, const char *format, ...) PRINTF(3, 4);

/* Checks a whole text, which must hold an object. */
struct str fields_document(struct fields *, struct str text);

/* A path is "name" or "name.name...", and the empty path is the value itself. Null counts as absent. */
struct str fields_optional(struct fields *, struct str object, const char *path);
struct str fields_optional_text(struct fields *, struct str object, const char *path);
/* Protocol buffers leave out an empty list and a zero, and write a number as a string. */
str_list fields_items(struct fields *, struct str object, const char *path, size_t count_max);
int64_t fields_number(struct fields *, struct str object, const char *path);

/* These must be there, and not be empty. */
struct str fields_object(struct fields *, struct str object, const char *path);
struct str fields_text(struct fields *, struct str object, const char *path);
struct str fields_bytes(struct fields *, struct str object, const char *path); /* from base64 */
/* {"algorithm": "SHA2_256", "digest": BASE64} */
struct digest fields_digest(struct fields *, struct str object, const char *path);

/* For base64 within base64. `path` only names it. */
struct str fields_decode(struct fields *, struct str base64, const char *path);
/* Zeroed room in the arena; null after a failure. */
void *fields_array(struct fields *, size_t count, size_t item_size);
