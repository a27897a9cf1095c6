#include "audit/handover.h"

#include "base/emit.h"
#include "base/encoding.h"
#include "base/scan.h"

#define TITLE "sandgate key hand-over v1\n"
#define SCRATCH_MAX MIB

static void add_text(struct buf *note, const struct handover *handover)
{
    buf_addf(note, TITLE "%s\n%s\n", verifier_text(&handover->old_key).text,
             verifier_text(&handover->new_key).text);
    buf_add_int(note, (int64_t)handover->last.size);
    buf_addc(note, '\n');
    buf_add_base64(note, handover->last.root.bytes, SHA256_SIZE);
    buf_addc(note, '\n');
}

static bool add_signature(struct buf *note, struct str text, const struct signer *signer, struct err *err)
{
    uint8_t signature[NOTE_SIGNATURE_SIZE];
    if (!signer_sign(signer, text, signature, err))
        return false;
    buf_add_note_signature(note, signer_verifier(signer), signature);
    return true;
}

bool handover_emit(struct buf *fields, const struct signer *old_signer, const struct signer *new_signer,
                   const struct checkpoint *last, struct err *err)
{
    struct handover handover = { *signer_verifier(old_signer), *signer_verifier(new_signer), *last };
    struct buf note = BUF_ON_STACK(HANDOVER_MAX);
    add_text(&note, &handover);
    struct str text = buf_text(&note), whole;
    buf_addc(&note, '\n');
    if (!add_signature(&note, text, old_signer, err) || !add_signature(&note, text, new_signer, err) ||
        !buf_finish(&note, &whole, err))
        return false;
    emit_cstr(fields, "old_key", verifier_text(&handover.old_key).text);
    emit_cstr(fields, "new_key", verifier_text(&handover.new_key).text);
    emit_str(fields, "handover", whole);
    return true;
}

static bool parse_text(struct str text, struct handover *out)
{
    struct str rest = text, old_key, new_key;
    struct err ignored;
    /* From the new key on, the lines have the form of a checkpoint. */
    if (!str_eat(&rest, TITLE) || !str_next(&rest, '\n', &old_key) ||
        !checkpoint_parse(rest, &new_key, &out->last, &ignored) ||
        !verifier_parse(old_key, &out->old_key, &ignored) ||
        !verifier_parse(new_key, &out->new_key, &ignored))
        return false;
    struct buf exact = BUF_ON_STACK(HANDOVER_MAX);
    add_text(&exact, out);
    return str_eq(text, buf_text(&exact)) && strcmp(out->old_key.name, out->new_key.name) == 0 &&
           !verifier_eq(&out->old_key, &out->new_key) && out->last.size < INT64_MAX;
}

static bool check_signed(struct str note, const struct verifier *key, struct err *err)
{
    struct note opened;
    return note_open(note, key, 1, &opened, err) ||
           err_set(err, ERR_MISMATCH, "the hand-over is not signed by %s", verifier_text(key).text);
}

bool handover_open(struct str note, struct handover *out, struct err *err)
{
    struct signed_note parsed;
    struct handover handover;
    if (!signed_note_parse(note, &parsed, err) || !parse_text(parsed.text, &handover))
        return err_set(err, ERR_MISMATCH, "the hand-over is not a note that names two keys of one log");
    if (!check_signed(note, &handover.old_key, err) || !check_signed(note, &handover.new_key, err))
        return false;
    *out = handover;
    return true;
}

bool handover_open_entry(struct str entry, struct handover *out, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    struct str note, old_key, new_key;
    const struct scan_field fields[] = { { "handover", &note },
                                         { "old_key", &old_key },
                                         { "new_key", &new_key } };
    if (!arena || !scan_texts(arena, entry, fields, COUNT(fields), err) || !handover_open(note, out, err))
        return false;
    int64_t index;
    return (scan_int(scan_get(entry, "index"), &index) && (uint64_t)index == out->last.size &&
            str_is(old_key, verifier_text(&out->old_key).text) &&
            str_is(new_key, verifier_text(&out->new_key).text)) ||
           err_set(err, ERR_MISMATCH, "the hand-over names other keys, or another place, than its entry");
}
