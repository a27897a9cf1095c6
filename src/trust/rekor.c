#include "trust/rekor.h"

#include "base/encoding.h"
#include "base/signed_note.h"

#include <inttypes.h>

#define LINE_SIGNATURE_MAX (2 * KIB)

static bool check_promise(struct arena *arena, const struct material *log, const struct tlog_entry *entry,
                          struct err *err)
{
    struct buf json = buf_start(arena, 2 * entry->body.len + KIB);
    struct str promised;
    buf_adds(&json, "{\"body\":\"");
    buf_add_base64(&json, entry->body.ptr, entry->body.len);
    buf_addf(&json, "\",\"integratedTime\":%" PRId64 ",\"logID\":\"", entry->integrated_seconds);
    buf_add_hex(&json, entry->log_id.ptr, entry->log_id.len);
    buf_addf(&json, "\",\"logIndex\":%" PRId64 "}", entry->index);
    return buf_finish(&json, &promised, err) &&
           (key_signed(log->key, promised, entry->promise) ||
            err_set(err, ERR_MISMATCH, "the log's signed entry timestamp is wrong"));
}

/* A log signs under its address or its origin, which in Rekor v1 goes on with " - " and the shard's number.
 */
static bool is_line_of(const struct trust_anchor *log, struct str origin, const struct note_signature *line)
{
    struct str id = log->checkpoint_id.len ? log->checkpoint_id : log->id, scheme, address = log->url;
    if (str_cut(address, ':', &scheme, &address))
        str_eat(&address, "//");
    bool has_its_name = str_eq(line->name, str_before(origin, ' ')) ||
                        str_eq(line->name, str_before(address, '/')) || str_eq(line->name, address);
    return has_its_name && memcmp(line->id, id.ptr, NOTE_ID_SIZE) == 0;
}

static bool line_signs(const struct material *log, const struct note_signature *line, struct str text)
{
    char bytes[LINE_SIGNATURE_MAX];
    size_t size;
    return base64_decode(line->base64, bytes, sizeof bytes, &size) &&
           key_signed(log->key, text, str_skip((struct str){ bytes, size }, NOTE_ID_SIZE));
}

static bool check_note(const struct material *log, const struct signed_note *note, struct str origin,
                       struct err *err)
{
    bool is_signed = false;
    for (size_t i = 0; i < note->count; i++) {
        if (!is_line_of(log->anchor, origin, &note->signatures[i]))
            continue;
        if (!line_signs(log, &note->signatures[i], note->text))
            return err_set(err, ERR_MISMATCH, "the checkpoint's signature is wrong");
        is_signed = true;
    }
    return is_signed || err_set(err, ERR_MISMATCH, "the checkpoint is not signed by the entry's log");
}

/* `log` is null if it is unknown. */
static bool check_proof(const struct material *log, const struct tlog_entry *entry, struct err *err)
{
    const struct inclusion *proof = &entry->proof;
    struct sha256 leaf = merkle_leaf(entry->body);
    struct signed_note note;
    struct checkpoint head;
    struct str origin;
    if (!signed_note_parse(proof->checkpoint, &note, err) ||
        !checkpoint_parse(note.text, &origin, &head, err))
        return err_wrap(err, "the checkpoint");
    if (log && !check_note(log, &note, origin, err))
        return false;
    if ((proof->size && (uint64_t)proof->size != head.size) ||
        (proof->root.len && !str_eq(proof->root, sha256_bytes(&head.root))))
        return err_set(err, ERR_MISMATCH, "the checkpoint is for another tree than the inclusion proof");
    if (entry->logged.is_rekor_v2 && entry->index != proof->index)
        return err_set(err, ERR_MISMATCH, "the inclusion proof is for another index than the log entry");
    return merkle_verify_inclusion((uint64_t)proof->index, &leaf, head.size, &head.root, proof->siblings) ||
           err_set(err, ERR_MISMATCH, "the inclusion proof does not lead to the checkpoint's root");
}

bool rekor_verify(struct inquest *inquest, const struct tlog_entry *entry, struct err *err)
{
    material_list logs;
    if (!inquest_find(inquest, ANCHOR_LOG, entry->log_id, &logs, err))
        return false;
    int64_t promised_ms = entry->integrated_seconds * SECOND_MS;
    if (!logs.count && entry->promise.len) /* unproven, but it must still fit the certificate */
        inquest_add_time(inquest, promised_ms);
    if (!logs.count)
        return !entry->has_proof || check_proof(NULL, entry, err);
    const struct material *log = entry->promise.len
                                     ? material_valid_at(&logs, &promised_ms, 1, err)
                                     : material_valid_at(&logs, inquest->times_ms, inquest->time_count, err);
    if (!log || (entry->promise.len && !check_promise(inquest->arena, log, entry, err)))
        return false;
    if (entry->promise.len)
        inquest_add_time(inquest, promised_ms);
    return !entry->has_proof || check_proof(log, entry, err);
}
