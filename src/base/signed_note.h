/* The syntax of C2SP signed notes (a text, an empty line, and a line for each signature) and of the
 * checkpoints that they carry. Nothing here verifies a signature. Failures are ERR_INVALID. */
#pragma once

#include "base/hash.h"

#define NOTE_MAX (128 * KIB)
#define NOTE_SIGNATURES_MAX 100
#define NOTE_ID_SIZE 4
#define NOTE_SIGNATURE_MARK "\xe2\x80\x94 " /* an em dash */

struct note_signature {
    struct str name;
    uint8_t id[NOTE_ID_SIZE];
    struct str base64; /* of the id and the signature, whose size is the key's business */
};

/* It borrows from the bytes. */
struct signed_note {
    struct str text; /* with its last newline */
    struct note_signature signatures[NOTE_SIGNATURES_MAX];
    size_t count;
};

MUST_CHECK bool signed_note_parse(struct str bytes, struct signed_note *out, struct err *);
bool note_is_key_name(struct str);

struct checkpoint {
    uint64_t size;
    struct sha256 root;
};

MUST_CHECK bool checkpoint_parse(struct str note_text, struct str *origin, struct checkpoint *out,
                                 struct err *);
/* What a whole signed note claims, whoever signed it. */
MUST_CHECK bool checkpoint_peek(struct str note, struct str *origin, struct checkpoint *out, struct err *);
