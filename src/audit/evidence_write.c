/* An entry or a record takes one line, so that grep and diff work on the file. */
#include "audit/evidence.h"

#include "base/emit.h"

/* emit_str, with "\n" for a line end: an SBOM has many, and people read them more easily. */
static void add_text(struct buf *json, struct str text)
{
    buf_addc(json, '"');
    for (bool more = true; more;) {
        struct str line = text;
        more = str_cut(text, '\n', &line, &text);
        buf_add_json_escaped(json, line);
        if (more)
            buf_adds(json, "\\n");
    }
    buf_addc(json, '"');
}

static void start_member(struct buf *json, const char *name)
{
    buf_addf(json, ",\n  \"%s\": ", name);
}

static void start_item(struct buf *json, size_t position)
{
    buf_adds(json, position ? ",\n    " : "\n    ");
}

static void add_entries(struct buf *json, const char *name, const proven_entries *list)
{
    start_member(json, name);
    buf_addc(json, '[');
    for (size_t i = 0; i < list->count; i++) {
        const struct proven_entry *entry = &list->items[i];
        start_item(json, i);
        buf_addc(json, '{');
        emit_int(json, "index", entry->index);
        emit_str(json, "entry", entry->text);
        emit_array(json, "proof");
        for (size_t step = 0; step < entry->proof.count; step++)
            emit_base64(json, NULL, sha256_bytes(&entry->proof.hashes[step]));
        emit_array_end(json);
        emit_object_end(json);
    }
    buf_adds(json, "\n  ]");
}

static void add_indexes(struct buf *json, const char *name, const proven_entries *list)
{
    start_member(json, name);
    buf_addc(json, '[');
    for (size_t i = 0; i < list->count; i++)
        emit_int(json, NULL, list->items[i].index);
    emit_array_end(json);
}

static void add_records(struct buf *json, const struct evidence *evidence)
{
    start_member(json, "records");
    buf_addc(json, '{');
    for (size_t i = 0; i < evidence->records.count; i++) {
        start_item(json, i);
        add_text(json, evidence->records.items[i]->digest);
        buf_adds(json, ": ");
        add_text(json, evidence->records.items[i]->text);
    }
    buf_adds(json, "\n  }");
}

bool evidence_write(const struct evidence *evidence, struct str *out, struct err *err)
{
    struct buf json = buf_start(evidence->arena, EVIDENCE_MAX);
    buf_addf(&json, "{\n  \"format\": \"%s\",\n  \"version\": %d", EVIDENCE_FORMAT, EVIDENCE_VERSION);
    start_member(&json, "sandbox");
    add_text(&json, evidence->sandbox);
    start_member(&json, "checkpoint");
    add_text(&json, evidence->checkpoint);
    add_entries(&json, "entries", &evidence->entries);
    add_entries(&json, "gate_entries", &evidence->gate_entries);
    add_indexes(&json, "gate_indexes", &evidence->gate_entries);
    add_records(&json, evidence);
    start_member(&json, "sbom");
    add_text(&json, evidence->sbom);
    buf_adds(&json, "\n}\n");
    return buf_finish(&json, out, err) || err_wrap(err, "the evidence");
}
