#include "audit/cyclonedx_v1.h"

#include "audit/license.h"
#include "base/emit.h"
#include "base/encoding.h"
#include "base/scan.h"

#include <stdlib.h>

#define SBOM_MAX (256 * MIB)

/* `value` is a JSON string; without one there is no property. */
static void emit_property(struct buf *json, const char *name, struct str value)
{
    if (!value.len)
        return;
    emit_object(json, NULL);
    emit_cstr(json, "name", name);
    emit_json(json, "value", value);
    emit_object_end(json);
}

static void emit_property_for_each(struct buf *json, const char *name, struct str array)
{
    struct str value;
    for (struct scan scan = scan_array(array); scan_item(&scan, &value);)
        emit_property(json, name, value);
}

/* A version 8 UUID from the entries' hash, so that the same entries give the same document. */
static void emit_serial_number(struct buf *json, struct sha256 hash)
{
    static const size_t group_sizes[] = { 4, 2, 2, 2, 6 };
    hash.bytes[6] = (hash.bytes[6] & 0x0f) | 0x80;
    hash.bytes[8] = (hash.bytes[8] & 0x3f) | 0x80;
    struct buf urn = BUF_ON_STACK(64);
    buf_adds(&urn, "urn:uuid");
    for (size_t group = 0, at = 0; group < COUNT(group_sizes); at += group_sizes[group++]) {
        buf_addc(&urn, group ? '-' : ':');
        buf_add_hex(&urn, hash.bytes + at, group_sizes[group]);
    }
    emit_str(json, "serialNumber", buf_text(&urn));
}

static void emit_sandbox(struct buf *json, const struct inventory *inventory)
{
    emit_object(json, "component");
    emit_cstr(json, "type", "platform");
    emit_cstr(json, "bom-ref", "sandbox");
    emit_str(json, "name", inventory->sandbox);
    emit_array(json, "properties");
    emit_property(json, "sandgate:owner", scan_get(inventory->state, "owner"));
    emit_property(json, "sandgate:profile", scan_get(inventory->state, "profile"));
    for (size_t i = 0; i < inventory->policies.count; i++)
        emit_property(json, "sandgate:policy", inventory->policies.items[i]);
    struct scan_member label;
    for (struct scan scan = scan_object(scan_get(inventory->state, "labels")); scan_member(&scan, &label);) {
        struct buf name = BUF_ON_STACK(2 * sizeof scan.name);
        buf_addf(&name, "sandgate:label:" STR_FMT, STR_ARG(label.name));
        emit_property(json, name.ptr, label.value);
    }
    emit_array_end(json);
    emit_object_end(json);
}

static void emit_metadata(struct buf *json, const struct inventory *inventory)
{
    emit_object(json, "metadata");
    emit_json(json, "timestamp", inventory->last_time);
    emit_json(json, "tools", STR("{\"components\":[{\"type\":\"application\",\"name\":\"sandgate\"}]}"));
    emit_sandbox(json, inventory);
    emit_array(json, "properties");
    emit_property(json, "sandgate:scope", STR("\"the files that the gate delivered to this sandbox\""));
    emit_array_end(json);
    emit_object_end(json);
}

static void emit_hash(struct buf *json, const char *algorithm, struct str hex)
{
    emit_object(json, NULL);
    emit_cstr(json, "alg", algorithm);
    emit_json(json, "content", hex);
    emit_object_end(json);
}

/* The purl serves as the reference, but a release can be delivered as several files. */
static bool emit_reference(struct buf *json, struct arena *arena, const struct delivered *file,
                           bool purl_is_taken, struct err *err)
{
    struct str reference, sha256;
    if (!scan_text(arena, file->package, &reference, err) || !scan_text(arena, file->sha256, &sha256, err) ||
        (purl_is_taken && !arena_printf(arena, &reference, err, STR_FMT "?checksum=sha256:" STR_FMT,
                                        STR_ARG(reference), STR_ARG(sha256))))
        return false;
    emit_str(json, "bom-ref", reference);
    return true;
}

static bool emit_component(struct buf *json, struct arena *arena, const struct delivered *file,
                           bool purl_is_taken, struct err *err)
{
    struct str license;
    emit_object(json, NULL);
    emit_cstr(json, "type", "library");
    if (!emit_reference(json, arena, file, purl_is_taken, err) ||
        !scan_text(arena, scan_get(file->record, "license"), &license, err))
        return false;
    emit_json(json, "name", scan_get(file->record, "name"));
    emit_json(json, "version", scan_get(file->record, "version"));
    emit_json(json, "purl", file->package);
    emit_array(json, "hashes");
    emit_hash(json, "SHA-256", file->sha256);
    emit_hash(json, "SHA-512", scan_get(file->record, "sha512"));
    emit_array_end(json);
    emit_cyclonedx_licenses(json, license);
    emit_array(json, "properties");
    emit_property(json, "sandgate:file", scan_get(file->record, "file"));
    emit_property(json, "sandgate:upstream", scan_get(file->record, "upstream"));
    emit_property(json, "sandgate:published", scan_get(file->record, "published"));
    emit_property_for_each(json, "sandgate:flag", file->flags);
    emit_property_for_each(json, "sandgate:would-refuse", file->would_refuse);
    emit_array_end(json);
    emit_object_end(json);
    return true;
}

static int by_package(const void *a, const void *b)
{
    const struct delivered *left = a, *right = b;
    int order = str_compare(left->package, right->package);
    return order ? order : str_compare(left->sha256, right->sha256);
}

static bool emit_components(struct buf *json, struct arena *arena, const struct inventory *inventory,
                            struct err *err)
{
    size_t count = inventory->files.count;
    struct delivered *files = ARENA_NEW(arena, struct delivered, count, err);
    if (!files)
        return false;
    for (size_t i = 0; i < count; i++)
        files[i] = inventory->files.items[i];
    qsort(files, count, sizeof *files, by_package);

    emit_array(json, "components");
    for (size_t i = 0; i < count; i++)
        if (!emit_component(json, arena, &files[i], i > 0 && str_eq(files[i].package, files[i - 1].package),
                            err))
            return false;
    emit_array_end(json);
    return true;
}

bool cyclonedx_v1_render(struct arena *arena, const struct inventory *inventory, struct str *out,
                         struct err *err)
{
    struct buf json = buf_start(arena, SBOM_MAX), indented = buf_start(arena, SBOM_MAX);
    emit_object(&json, NULL);
    emit_cstr(&json, "bomFormat", "CycloneDX");
    emit_cstr(&json, "specVersion", "1.6");
    emit_serial_number(&json, inventory->history);
    emit_int(&json, "version", 1);
    emit_metadata(&json, inventory);
    if (!emit_components(&json, arena, inventory, err))
        return false;
    emit_object_end(&json);

    struct str compact;
    if (!buf_finish(&json, &compact, err))
        return false;
    buf_add_indented_json(&indented, compact);
    return buf_finish(&indented, out, err);
}
