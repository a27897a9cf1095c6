#include "gate/receipt.h"

#include "base/emit.h"
#include "base/text.h"
#include "policy/explain.h"
#include "policy/pedigree.h"

/* An entry shows the start of what its record has in full. */
#define HOOKS_ROOM ((size_t)500) /* within which another is begun */
#define HOOK_PATH_SHOWN 60
#define HOOK_TEXT_SHOWN 120

static void emit_start(struct buf *json, const char *name, struct str text, size_t limit)
{
    struct buf printable = BUF_ON_STACK(8 * HOOK_TEXT_SHOWN);
    buf_add_printable(&printable, utf8_head(text, limit));
    if (text.len > limit || printable.len > limit) {
        printable.len = utf8_head(buf_text(&printable), limit).len;
        buf_adds(&printable, "...");
    }
    emit_optional(json, name, buf_text(&printable));
}

static void emit_hooks(struct buf *json, const struct inspection *inspection)
{
    size_t end = json->len + HOOKS_ROOM;
    emit_array(json, "install_code");
    for (size_t i = 0; i < inspection->hooks.count && json->len < end; i++) {
        const struct hook *hook = &inspection->hooks.items[i];
        emit_object(json, NULL);
        emit_cstr(json, "route", route_word(hook->route));
        emit_start(json, "path", hook->path, HOOK_PATH_SHOWN);
        emit_start(json, "text", hook->text, HOOK_TEXT_SHOWN);
        emit_object_end(json);
    }
    emit_array_end(json);
}

static void emit_inspection(struct buf *json, const struct examination *examination)
{
    const struct inspection *inspection = examination->inspection;
    if (inspection->hooks.count)
        emit_hooks(json, inspection);
    if (inspection->hooks.count || inspection->bundled.count || inspection->differences.count ||
        inspection->defect.len)
        emit_cstr(json, "inspection", sha256_hex(&examination->record).text);
}

bool receipt_emit(struct buf *json, const struct finding *finding, const struct profile *profile,
                  const struct pin *original, const struct pin *delivered, struct err *err)
{
    const struct facts *facts = &finding->facts;
    struct str purl;
    if (!release_purl(json->arena, facts->package, facts->version, &purl, err))
        return false;
    emit_str(json, "package", purl);
    emit_str(json, "file", facts->file->name);
    emit_cstr(json, "sha256", sha256_hex(&delivered->sha256).text);
    emit_int(json, "size", delivered->size);
    emit_cstr(json, "record", sha256_hex(&original->record).text);
    if (delivered != original) {
        emit_cstr(json, "sha512", digest_hex(&delivered->sha512).text);
        emit_cstr(json, "original_sha256", sha256_hex(&original->sha256).text);
    }
    emit_inspection(json, facts->examination);
    if (facts_want_provenance(facts, profile))
        provenance_emit_outcome(json, facts->provenance ? facts->provenance : &(struct provenance){ 0 },
                                facts->file->is_signed);
    else
        emit_bool(json, "inspected", true); /* see entry_was_inspected */
    emit_remarks(json, facts, profile, &finding->verdict);
    return true;
}
