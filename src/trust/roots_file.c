#include "base/emit.h"
#include "base/scan.h"
#include "base/signed_note.h"
#include "base/text.h"
#include "trust/fields.h"
#include "trust/roots.h"

#define MEDIA_TYPE "application/vnd.dev.sigstore.trustedroot"

static const char *const media_types[] = { MEDIA_TYPE "+json;version=0.1", MEDIA_TYPE ".v0.1+json",
                                           MEDIA_TYPE ".v0.2+json" };

/* The list that holds each kind in a trusted root, or the `keyUsage` of an npm key. */
static const char *const labels[] = {
    [ANCHOR_CERTIFICATE_AUTHORITY] = "certificateAuthorities",
    [ANCHOR_TIMESTAMP_AUTHORITY] = "timestampAuthorities",
    [ANCHOR_LOG] = "tlogs",
    [ANCHOR_CT_LOG] = "ctlogs",
    [ANCHOR_NPM_SIGNATURES] = "npm:signatures",
    [ANCHOR_NPM_ATTESTATIONS] = "npm:attestations",
};

struct reader {
    struct fields fields;
    struct str text;
    size_t counted, newlines; /* that many bytes of the text hold that many */
    struct roots roots;
};

/* It goes on from the last answer, since places are mostly asked for in their order. */
static size_t line_of(struct reader *reader, const char *place)
{
    size_t offset = place ? (size_t)(place - reader->text.ptr) : 0;
    if (offset < reader->counted)
        reader->counted = reader->newlines = 0;
    for (; reader->counted < offset; reader->counted++)
        reader->newlines += reader->text.ptr[reader->counted] == '\n';
    return reader->newlines + 1;
}

static void keep(struct reader *reader, struct trust_anchor anchor, struct str item)
{
    struct fields *fields = &reader->fields;
    anchor.line = line_of(reader, item.ptr);
    fields->failed = fields->failed || !LIST_PUSH(fields->arena, &reader->roots.anchors, anchor, fields->err);
}

static int64_t read_time(struct fields *fields, struct str object, const char *path)
{
    int64_t ms = 0;
    if (!time_parse(fields_text(fields, object, path), &ms))
        fields_fail(fields, fields_optional(fields, object, path), "%s is no time", path);
    return ms;
}

static int64_t read_end(struct fields *fields, struct str object, const char *path)
{
    return fields_optional(fields, object, path).len ? read_time(fields, object, path) : TIME_NEVER;
}

static struct window read_window(struct fields *fields, struct str holder)
{
    int64_t start_ms = read_time(fields, holder, "validFor.start");
    return (struct window){ start_ms, read_end(fields, holder, "validFor.end") };
}

static void read_der(struct fields *fields, struct str object, const char *path, struct trust_anchor *anchor)
{
    struct str der = fields_bytes(fields, object, path);
    fields->failed = fields->failed || !LIST_PUSH(fields->arena, &anchor->der, der, fields->err);
}

static void read_public_key(struct fields *fields, struct str item, struct trust_anchor *anchor)
{
    struct str key = fields_object(fields, item, "publicKey");
    read_der(fields, key, "rawBytes", anchor);
    anchor->valid = read_window(fields, key);
}

static struct trust_anchor read_authority(struct fields *fields, enum anchor_kind kind, struct str item)
{
    struct trust_anchor anchor = { .kind = kind, .url = fields_optional_text(fields, item, "uri") };
    str_list chain = fields_items(fields, item, "certChain.certificates", ROOTS_CHAIN_MAX);
    if (!chain.count)
        fields_fail(fields, item, "certChain.certificates is missing");
    for (size_t i = 0; i < chain.count; i++)
        read_der(fields, chain.items[i], "rawBytes", &anchor);
    anchor.valid = read_window(fields, item);
    struct sha256 *id = fields_array(fields, 1, sizeof *id);
    if (id && anchor.der.count) {
        *id = sha256_of(anchor.der.items[0]);
        anchor.id = sha256_bytes(id);
    }
    return anchor;
}

static struct str read_log_id(struct fields *fields, struct str item, const char *path)
{
    struct str id = fields_bytes(fields, item, path);
    if (id.len < NOTE_ID_SIZE || id.len > DIGEST_SIZE_MAX)
        fields_fail(fields, item, "%s is not %d to %d bytes long", path, NOTE_ID_SIZE, DIGEST_SIZE_MAX);
    return id;
}

static struct trust_anchor read_log(struct fields *fields, enum anchor_kind kind, struct str item)
{
    struct trust_anchor anchor = { .kind = kind, .url = fields_optional_text(fields, item, "baseUrl") };
    anchor.id = read_log_id(fields, item, "logId.keyId");
    if (fields_optional(fields, item, "checkpointKeyId.keyId").len)
        anchor.checkpoint_id = read_log_id(fields, item, "checkpointKeyId.keyId");
    read_public_key(fields, item, &anchor);
    return anchor;
}

static void read_trusted_root(struct reader *reader, struct str root)
{
    struct fields *fields = &reader->fields;
    if (!str_is_any(fields_text(fields, root, "mediaType"), media_types, COUNT(media_types)))
        fields_fail(fields, scan_get(root, "mediaType"), "mediaType is not that of a Sigstore trusted root");
    for (enum anchor_kind kind = 0; !anchor_is_npm_key(kind); kind++) {
        str_list items = fields_items(fields, root, labels[kind], ROOTS_OF_A_KIND_MAX);
        for (size_t i = 0; i < items.count; i++)
            keep(reader,
                 (anchor_is_authority(kind) ? read_authority : read_log)(fields, kind, items.items[i]),
                 items.items[i]);
    }
}

static void read_tuf_key(struct reader *reader, struct str item)
{
    struct fields *fields = &reader->fields;
    struct trust_anchor anchor = { .kind = ANCHOR_NPM_SIGNATURES, .id = fields_text(fields, item, "keyId") };
    struct str usage = fields_text(fields, item, "keyUsage");
    if (str_is(usage, labels[ANCHOR_NPM_ATTESTATIONS]))
        anchor.kind = ANCHOR_NPM_ATTESTATIONS;
    else if (!str_is(usage, labels[ANCHOR_NPM_SIGNATURES]))
        fields_fail(fields, item, "keyUsage is neither npm:signatures nor npm:attestations");
    read_public_key(fields, item, &anchor);
    keep(reader, anchor, item);
}

/* The endpoint states neither a start nor a use. */
static void read_endpoint_key(struct reader *reader, struct str item)
{
    struct fields *fields = &reader->fields;
    struct trust_anchor anchor = { .id = fields_text(fields, item, "keyid") };
    read_der(fields, item, "key", &anchor);
    anchor.valid.end_ms = read_end(fields, item, "expires");
    for (anchor.kind = ANCHOR_NPM_SIGNATURES; anchor.kind <= ANCHOR_NPM_ATTESTATIONS; anchor.kind++)
        keep(reader, anchor, item);
}

static void read_document(struct reader *reader)
{
    struct fields *fields = &reader->fields;
    struct str root = fields_document(fields, reader->text);
    if (fields_optional(fields, root, "mediaType").len)
        read_trusted_root(reader, root);
    else if (!fields_optional(fields, root, "keys").len)
        fields_fail(fields, root, "neither a Sigstore trusted root nor a list of npm keys");
    str_list keys = fields_items(fields, root, "keys", (size_t)2 * ROOTS_OF_A_KIND_MAX);
    for (size_t i = 0; i < keys.count; i++)
        (scan_get(keys.items[i], "publicKey").len ? read_tuf_key : read_endpoint_key)(reader, keys.items[i]);
    reader->roots.without_shipped = str_is(fields_optional(fields, root, "withoutShipped"), "true");
}

bool roots_read(struct arena *arena, const char *path, struct str bytes, struct roots *out, struct err *err)
{
    struct reader reader = { .fields = { .arena = arena, .err = err } };
    if (!text_from_file(arena, bytes, &reader.text, err))
        return err_wrap(err, "%s", path);
    read_document(&reader);
    if (reader.fields.failed)
        return err_wrap(err, "%s:%zu", path, line_of(&reader, reader.fields.fault));
    *out = reader.roots;
    return true;
}

static void emit_window(struct buf *json, struct window window)
{
    emit_object(json, "validFor");
    emit_time(json, "start", window.start_ms);
    if (window.end_ms != TIME_NEVER)
        emit_time(json, "end", window.end_ms);
    emit_object_end(json);
}

static void emit_wrapped(struct buf *json, const char *name, const char *member, struct str bytes)
{
    emit_object(json, name);
    emit_base64(json, member, bytes);
    emit_object_end(json);
}

static void emit_authority(struct buf *json, const struct trust_anchor *anchor)
{
    emit_optional(json, "uri", anchor->url);
    emit_object(json, "certChain");
    emit_array(json, "certificates");
    for (size_t i = 0; i < anchor->der.count; i++)
        emit_wrapped(json, NULL, "rawBytes", anchor->der.items[i]);
    emit_array_end(json);
    emit_object_end(json);
    emit_window(json, anchor->valid);
}

static void emit_key(struct buf *json, const struct trust_anchor *anchor)
{
    if (anchor_is_npm_key(anchor->kind)) {
        emit_str(json, "keyId", anchor->id);
        emit_cstr(json, "keyUsage", labels[anchor->kind]);
    } else {
        emit_optional(json, "baseUrl", anchor->url);
        emit_wrapped(json, "logId", "keyId", anchor->id);
    }
    if (anchor->checkpoint_id.len)
        emit_wrapped(json, "checkpointKeyId", "keyId", anchor->checkpoint_id);
    emit_object(json, "publicKey");
    emit_base64(json, "rawBytes", anchor->der.items[0]);
    emit_window(json, anchor->valid);
    emit_object_end(json);
}

static void emit_kind(struct buf *json, const struct roots *roots, enum anchor_kind kind)
{
    for (size_t i = 0; i < roots->anchors.count; i++) {
        if (roots->anchors.items[i].kind != kind)
            continue;
        emit_object(json, NULL);
        (anchor_is_authority(kind) ? emit_authority : emit_key)(json, &roots->anchors.items[i]);
        emit_object_end(json);
    }
}

bool roots_write(struct arena *arena, const struct roots *roots, struct str *out, struct err *err)
{
    struct buf json = buf_start(arena, ROOTS_FILE_MAX), text = buf_start(arena, ROOTS_FILE_MAX);
    emit_object(&json, NULL);
    emit_cstr(&json, "mediaType", media_types[0]);
    emit_bool(&json, "withoutShipped", roots->without_shipped);
    for (enum anchor_kind kind = 0; !anchor_is_npm_key(kind); kind++) {
        emit_array(&json, labels[kind]);
        emit_kind(&json, roots, kind);
        emit_array_end(&json);
    }
    emit_array(&json, "keys");
    emit_kind(&json, roots, ANCHOR_NPM_SIGNATURES);
    emit_kind(&json, roots, ANCHOR_NPM_ATTESTATIONS);
    emit_array_end(&json);
    emit_object_end(&json);
    struct str compact;
    if (!buf_finish(&json, &compact, err))
        return false;
    buf_add_indented_json(&text, compact);
    return buf_finish(&text, out, err);
}
