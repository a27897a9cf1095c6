/* Two readers must never see two documents in one file, so a member that is unknown or repeated is a fault.
 */
#include "audit/evidence.h"

#include "base/encoding.h"
#include "base/scan.h"
#include "base/text.h"

#include <inttypes.h>

#define PROOF_HASHES_MAX 64
#define HASH_BASE64_SIZE 44

static bool read_members(struct str object, const struct scan_field fields[], size_t count, struct err *err)
{
    if (!scan_is_object(object))
        return err_set(err, ERR_MISMATCH, "it is not an object");
    struct scan_member member;
    for (struct scan scan = scan_object(object); scan_member(&scan, &member);) {
        size_t i = 0;
        while (i < count && !str_is(member.name, fields[i].name))
            i++;
        if (i == count || fields[i].value->len)
            return err_set(err, ERR_MISMATCH, "the member \"" STR_FMT "\" is %s", STR_ARG(member.name),
                           i == count ? "unknown" : "repeated");
        *fields[i].value = member.value;
    }
    for (size_t i = 0; i < count; i++)
        if (!fields[i].value->len)
            return err_set(err, ERR_MISMATCH, "the member \"%s\" is missing", fields[i].name);
    return true;
}

static bool read_text(struct arena *arena, const char *name, struct str value, struct str *out,
                      struct err *err)
{
    return scan_text(arena, value, out, err) &&
           (out->len || str_is(value, "\"\"") || err_set(err, ERR_MISMATCH, "%s is not a text", name));
}

bool evidence_read_number(struct str value, int64_t *out)
{
    str_eat_suffix(&value, ".0");
    return scan_int(value, out);
}

bool proof_read(struct arena *arena, struct str array, struct merkle_proof *out, struct err *err)
{
    if (!scan_is_array(array))
        return err_set(err, ERR_MISMATCH, "its proof is not a list");
    struct sha256 hashes[PROOF_HASHES_MAX];
    size_t count = 0, size;
    struct str hash;
    for (struct scan scan = scan_array(array); scan_item(&scan, &hash); count++) {
        if (count == COUNT(hashes))
            return err_set(err, ERR_MISMATCH, "its proof has more than %zu hashes", COUNT(hashes));
        if (!scan_text(arena, hash, &hash, err))
            return false;
        if (hash.len != HASH_BASE64_SIZE || !base64_decode(hash, &hashes[count], SHA256_SIZE, &size) ||
            size != SHA256_SIZE)
            return err_set(err, ERR_MISMATCH, "hash %zu of its proof is not a SHA-256 in base64", count + 1);
    }
    return proof_keep(arena, (struct merkle_proof){ hashes, count }, out, err);
}

static bool read_leaf(struct arena *arena, struct str value, struct str *out, struct err *err)
{
    struct str root;
    return read_text(arena, "\"entry\"", value, out, err) &&
           ((scan_document(*out, &root, err) && scan_is_object(*out)) ||
            err_set(err, ERR_MISMATCH, "it was changed: its text is not a JSON object"));
}

static bool read_entries(struct evidence *evidence, const char *name, struct str array, proven_entries *list,
                         struct err *err)
{
    if (!scan_is_array(array))
        return err_set(err, ERR_MISMATCH, "\"%s\" is not a list", name);
    struct str item;
    for (struct scan scan = scan_array(array); scan_item(&scan, &item);) {
        struct proven_entry entry;
        struct str index = STR_NONE, text = STR_NONE, proof = STR_NONE;
        const struct scan_field fields[] = { { "index", &index }, { "entry", &text }, { "proof", &proof } };
        if (!read_members(item, fields, COUNT(fields), err) ||
            !(evidence_read_number(index, &entry.index) ||
              err_set(err, ERR_MISMATCH, "its index is not a whole number")))
            return err_wrap(err, "%s[%zu]", name, list->count);
        if (!read_leaf(evidence->arena, text, &entry.text, err) ||
            !proof_read(evidence->arena, proof, &entry.proof, err))
            return err_wrap(err, "entry %" PRId64, entry.index);
        if (!evidence_add_entry(evidence, list, entry, err))
            return false;
    }
    return true;
}

static bool read_records(struct evidence *evidence, struct str object, struct err *err)
{
    if (!scan_is_object(object))
        return err_set(err, ERR_MISMATCH, "\"records\" is not an object");
    struct scan_member member;
    for (struct scan scan = scan_object(object); scan_member(&scan, &member);) {
        struct sha256 parsed;
        struct str digest, text;
        if (!sha256_from_hex(member.name, &parsed))
            return err_set(err, ERR_MISMATCH, "\"" STR_FMT "\" in \"records\" is not a SHA-256",
                           STR_ARG(member.name));
        if (map_get(&evidence->records_by_digest, member.name))
            return err_set(err, ERR_MISMATCH, "record " STR_FMT " is repeated", STR_ARG(member.name));
        if (!read_text(evidence->arena, "it", member.value, &text, err))
            return err_wrap(err, "record " STR_FMT, STR_ARG(member.name));
        if (!arena_copy(evidence->arena, member.name, &digest, err) ||
            !evidence_add_record(evidence, digest, text, err))
            return false;
    }
    return true;
}

static bool explain_syntax(struct str text, struct err *err)
{
    size_t offset = scan_fault_offset(text), line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text.ptr[i] == '\n';
    if (!str_trim(text).len)
        return err_set(err, ERR_MISMATCH, "the file is empty");
    if (str_starts(str_trim(text), "{") && !str_trim(str_skip(text, offset)).len)
        return err_set(err, ERR_MISMATCH, "the file is cut short in line %zu", line);
    return err_set(err, ERR_MISMATCH, "the file is not JSON, from line %zu on", line);
}

static bool check_format(struct arena *arena, struct str root, struct err *err)
{
    struct str format;
    int64_t version = 0;
    if (!scan_text(arena, scan_get(root, "format"), &format, err))
        return false;
    if (!str_is(format, EVIDENCE_FORMAT))
        return err_set(err, ERR_MISMATCH,
                       "its format is not " EVIDENCE_FORMAT
                       "; `sandgate sbom ID --evidence FILE` writes that");
    return (evidence_read_number(scan_get(root, "version"), &version) && version == EVIDENCE_VERSION) ||
           err_set(err, ERR_MISMATCH, "its version is not %d, the one that this Sandgate reads",
                   EVIDENCE_VERSION);
}

static bool read_root(struct evidence *evidence, struct str root, struct err *err)
{
    struct {
        struct str format, version, sandbox, checkpoint, entries, gate_entries, records, sbom;
    } has = { 0 };
    const struct scan_field fields[] = {
        { "format", &has.format },
        { "version", &has.version },
        { "sandbox", &has.sandbox },
        { "checkpoint", &has.checkpoint },
        { "entries", &has.entries },
        { "gate_entries", &has.gate_entries },
        { "gate_indexes", &evidence->gate_indexes },
        { "records", &has.records },
        { "sbom", &has.sbom },
    };
    struct arena *arena = evidence->arena;
    return check_format(arena, root, err) && read_members(root, fields, COUNT(fields), err) &&
           read_text(arena, "\"sandbox\"", has.sandbox, &evidence->sandbox, err) &&
           read_text(arena, "\"checkpoint\"", has.checkpoint, &evidence->checkpoint, err) &&
           read_text(arena, "\"sbom\"", has.sbom, &evidence->sbom, err) &&
           read_entries(evidence, "entries", has.entries, &evidence->entries, err) &&
           read_entries(evidence, "gate_entries", has.gate_entries, &evidence->gate_entries, err) &&
           read_records(evidence, has.records, err);
}

bool evidence_read(struct arena *arena, struct str bytes, struct evidence *out, struct err *err)
{
    /* Line ends inside texts are escaped, so UTF-8 without a byte order mark needs no second copy. */
    struct str text = bytes, root;
    if (!(str_starts(bytes, "{\n") && utf8_is_valid(bytes)) && !text_from_file(arena, bytes, &text, err))
        return false;
    if (!scan_document(text, &root, err))
        return explain_syntax(text, err);
    *out = evidence_start(arena);
    return read_root(out, root, err);
}
