#include "audit/record.h"

#include "audit/origin.h"
#include "base/emit.h"
#include "base/text.h"
#include "model/purl.h"

#define LICENSE_MAX ((size_t)256)

static void emit_dependencies(struct buf *json, const struct declared *declared)
{
    if (!declared->dependencies_known) {
        emit_null(json, "dependencies");
        return;
    }
    emit_array(json, "dependencies");
    for (size_t i = 0; i < declared->dependencies.count; i++) {
        const struct dependency *dependency = &declared->dependencies.items[i];
        emit_object(json, NULL);
        emit_str(json, "name", dependency->name);
        emit_str(json, "spec", dependency->spec);
        emit_cstr(json, "kind", dependency->kind);
        emit_object_end(json);
    }
    emit_array_end(json);
}

bool record_text(struct arena *arena, const struct record *record, struct str *out, struct err *err)
{
    const struct listed_file *file = record->file;
    struct buf purl = buf_start(arena, PURL_TEXT_MAX), json = buf_start(arena, RECORD_MAX);
    struct str package;
    buf_add_purl(&purl, record->ecosystem, record->name, file->version);
    if (!buf_finish(&purl, &package, err))
        return false;

    emit_object(&json, NULL);
    emit_int(&json, "v", RECORD_VERSION);
    emit_str(&json, "package", package);
    emit_cstr(&json, "ecosystem", record->ecosystem);
    emit_str(&json, "name", record->name);
    emit_str(&json, "version", file->version);
    emit_str(&json, "file", file->name);
    emit_int(&json, "size", record->size);
    emit_cstr(&json, "sha256", sha256_hex(&record->sha256).text);
    emit_cstr(&json, "sha512", digest_hex(&record->sha512).text);
    emit_str(&json, "upstream", record->upstream);
    if (file->date.source == DATE_PUBLISHED)
        emit_time(&json, "published", file->date.ms);
    emit_optional(&json, "license", utf8_head(record->declared.license, LICENSE_MAX));
    if (!origin_emit(&json, &record->declared, record->upstream_host, err))
        return false;
    emit_dependencies(&json, &record->declared);
    emit_object_end(&json);
    return buf_finish(&json, out, err);
}
