#include "audit/checkpoint.h"

#include "base/encoding.h"

#include <assert.h>

bool checkpoint_sign(const struct signer *signer, const struct checkpoint *checkpoint, struct buf *note,
                     struct err *err)
{
    assert(checkpoint->size <= INT64_MAX);
    const struct verifier *verifier = signer_verifier(signer);
    size_t start = note->len;
    buf_adds(note, verifier->name);
    buf_addc(note, '\n');
    buf_add_int(note, (int64_t)checkpoint->size);
    buf_addc(note, '\n');
    buf_add_base64(note, checkpoint->root.bytes, SHA256_SIZE);
    buf_addc(note, '\n');

    struct str text;
    uint8_t signature[NOTE_SIGNATURE_SIZE];
    if (!buf_finish(note, &text, err) || !signer_sign(signer, str_skip(text, start), signature, err))
        return false;
    buf_addc(note, '\n');
    buf_add_note_signature(note, verifier, signature);
    return buf_finish(note, &text, err);
}

static bool is_signed_by(const struct note *note, struct str name)
{
    for (size_t i = 0; i < note->signed_count; i++)
        if (str_is(name, note->signed_by[i]->name))
            return true;
    return false;
}

bool checkpoint_open(struct str bytes, const struct verifier keys[], size_t count, struct checkpoint *out,
                     struct err *err)
{
    struct note note;
    if (!note_open(bytes, keys, count, &note, err))
        return false;

    struct checkpoint checkpoint;
    struct str origin;
    if (!checkpoint_parse(note.text, &origin, &checkpoint, err))
        return false;
    if (!is_signed_by(&note, origin))
        return err_set(err, ERR_MISMATCH, "the checkpoint is signed by %s, but its origin is " STR_FMT,
                       note.signed_by[0]->name, STR_ARG(origin));
    *out = checkpoint;
    return true;
}
