#include "audit/spdx_document.h"

#include "base/clock.h"
#include "base/emit.h"

#define NOASSERTION "NOASSERTION"
#define TOOL "Tool: sandgate"
#define TEXT_MAX (16 * KIB) /* the model's texts are far shorter */
#define LICENSE_ID_DIGITS 16

struct writer {
    struct buf *json, text;
    const struct bom *bom;
    struct time_text created;
    struct map seen_licenses;
    str_list licenses; /* those that the SPDX list does not have */
    struct err *err;
};

struct id {
    char text[64];
};

static const struct id document_id = { "SPDXRef-DOCUMENT" }, sandbox_id = { "SPDXRef-Sandbox" };

/* Parts count from 1; with 0 it is the package itself. */
static struct id package_id(const struct bom *bom, const struct graph_node *node, size_t part)
{
    struct id id;
    struct buf text = buf_fixed(id.text, sizeof id.text);
    buf_adds(&text, "SPDXRef-Package-");
    buf_add_int(&text, (int64_t)bom_position(bom, node) + 1);
    if (part)
        buf_addf(&text, "-Bundled-%zu", part);
    return id;
}

static struct id license_id(struct str text)
{
    struct id id;
    struct sha256 hash = sha256_of(text);
    struct buf out = buf_fixed(id.text, sizeof id.text);
    buf_addf(&out, "LicenseRef-%.*s", LICENSE_ID_DIGITS, sha256_hex(&hash).text);
    return id;
}

/* An empty buffer, which holds until the next call. */
static struct buf *new_text(struct writer *writer)
{
    writer->text = buf_fixed(writer->text.ptr, TEXT_MAX);
    return &writer->text;
}

static void emit_annotation(struct writer *writer, const char *name, struct str value)
{
    struct buf *comment = new_text(writer), *json = writer->json;
    buf_adds(comment, "sandgate:");
    buf_adds(comment, name);
    buf_addc(comment, '=');
    buf_add(comment, value);
    emit_object(json, NULL);
    emit_json(json, NULL, STR("\"annotationType\":\"OTHER\",\"annotator\":\"" TOOL "\""));
    emit_cstr(json, "annotationDate", writer->created.text);
    emit_str(json, "comment", buf_text(comment));
    emit_object_end(json);
}

static void emit_properties(struct writer *writer, const property_list *properties)
{
    for (size_t i = 0; i < properties->count; i++)
        emit_annotation(writer, properties->items[i].name, properties->items[i].value);
}

/* Opens a package with the members that all have. */
static void open_package(struct writer *writer, struct id id, struct str name, struct str version,
                         const struct supplier *supplier)
{
    struct buf *actor = new_text(writer), *json = writer->json;
    buf_adds(actor, supplier->is_person ? "Person: " : "Organization: ");
    buf_add(actor, supplier->name);
    if (supplier->email.len)
        buf_addf(actor, " (" STR_FMT ")", STR_ARG(supplier->email));
    emit_object(json, NULL);
    emit_cstr(json, "SPDXID", id.text);
    emit_str(json, "name", name);
    emit_str(json, "versionInfo", version.len ? version : STR(NOASSERTION));
    emit_str(json, "supplier", buf_text(actor));
    emit_cstr(json, "downloadLocation", NOASSERTION);
    emit_bool(json, "filesAnalyzed", false);
    emit_cstr(json, "copyrightText", NOASSERTION);
    emit_cstr(json, "licenseConcluded", NOASSERTION);
}

static void emit_sandbox(struct writer *writer)
{
    const struct bom *bom = writer->bom;
    open_package(writer, sandbox_id, bom->sandbox, bom->version,
                 &(struct supplier){ .name = STR(BOM_AUTHOR) });
    emit_cstr(writer->json, "licenseDeclared", NOASSERTION);
    emit_cstr(writer->json, "primaryPackagePurpose", "CONTAINER");
    emit_array(writer->json, "annotations");
    emit_properties(writer, &bom->properties);
    emit_annotation(writer, "dependencies", str_from(completeness_word(NEEDS_UNKNOWN)));
    emit_array_end(writer->json);
    emit_object_end(writer->json);
}

static bool emit_license(struct writer *writer, struct license license)
{
    bool is_reference = license.text.len && !license_suits_spdx(license);
    if (!is_reference) {
        emit_str(writer->json, "licenseDeclared", license.text.len ? license.text : STR(NOASSERTION));
        return true;
    }
    emit_cstr(writer->json, "licenseDeclared", license_id(license.text).text);
    return map_get(&writer->seen_licenses, license.text) ||
           (map_put(&writer->seen_licenses, license.text, writer, writer->err) &&
            LIST_PUSH(writer->json->arena, &writer->licenses, license.text, writer->err));
}

static void emit_checksum(struct buf *json, const char *algorithm, struct str hex)
{
    emit_object(json, NULL);
    emit_cstr(json, "algorithm", algorithm);
    emit_str(json, "checksumValue", hex);
    emit_object_end(json);
}

static void emit_external(struct buf *json, const char *category, const char *type, struct str locator,
                          const char *comment)
{
    if (!locator.len)
        return;
    emit_object(json, NULL);
    emit_cstr(json, "referenceCategory", category);
    emit_cstr(json, "referenceType", type);
    emit_str(json, "referenceLocator", locator);
    emit_optional(json, "comment", str_from(comment));
    emit_object_end(json);
}

static void emit_origin(struct writer *writer, const struct bom_component *component)
{
    struct buf *source = new_text(writer), *json = writer->json;
    if (component->source.len)
        buf_addf(source, STR_FMT " (%s)", STR_ARG(component->source), bom_source_remark(component));
    emit_str(json, "sourceInfo", source->len ? buf_text(source) : STR(NOASSERTION));
    emit_optional(json, "homepage", component->homepage);
    emit_array(json, "externalRefs");
    emit_external(json, "PACKAGE-MANAGER", "purl", component->node->purl, NULL);
    emit_external(json, "OTHER", "vcs", component->source, bom_source_remark(component));
    emit_array_end(json);
}

static void emit_annotations(struct writer *writer, const struct bom_component *component)
{
    emit_array(writer->json, "annotations");
    emit_properties(writer, &component->properties);
    if (component->original.sha512.len)
        emit_annotation(writer, "original-sha512", component->original.sha512);
    emit_annotation(writer, "dependencies", str_from(completeness_word(component->node->completeness)));
    emit_array_end(writer->json);
}

static void emit_parts(struct writer *writer, const struct bom_component *component)
{
    struct buf *json = writer->json;
    for (size_t i = 0; i < component->parts.count; i++) {
        const struct bom_part *part = &component->parts.items[i];
        open_package(writer, package_id(writer->bom, component->node, i + 1), part->name, part->version,
                     &component->supplier);
        emit_cstr(json, "licenseDeclared", NOASSERTION);
        if (part->purl.len) {
            emit_array(json, "externalRefs");
            emit_external(json, "PACKAGE-MANAGER", "purl", part->purl, NULL);
            emit_array_end(json);
        }
        emit_array(json, "annotations");
        emit_properties(writer, &part->properties);
        emit_array_end(json);
        emit_object_end(json);
    }
}

static bool emit_package(struct writer *writer, const struct bom_component *component)
{
    struct buf *json = writer->json;
    const struct graph_node *node = component->node;
    open_package(writer, package_id(writer->bom, node, 0), node->name, node->version, &component->supplier);
    if (!emit_license(writer, component->license))
        return false;
    emit_cstr(json, "primaryPackagePurpose", "LIBRARY");
    emit_str(json, "packageFileName", component->file);
    emit_array(json, "checksums");
    emit_checksum(json, "SHA256", component->hashes.sha256);
    emit_checksum(json, "SHA512", component->hashes.sha512);
    emit_array_end(json);
    emit_origin(writer, component);
    if (component->original.sha256.len)
        emit_cstr(json, "comment", BOM_STRIPPED);
    emit_annotations(writer, component);
    emit_object_end(json);
    emit_parts(writer, component);
    return true;
}

static void emit_extracted_licenses(const struct writer *writer)
{
    struct buf *json = writer->json;
    if (!writer->licenses.count)
        return;
    emit_array(json, "hasExtractedLicensingInfos");
    for (size_t i = 0; i < writer->licenses.count; i++) {
        emit_object(json, NULL);
        emit_cstr(json, "licenseId", license_id(writer->licenses.items[i]).text);
        emit_str(json, "name", writer->licenses.items[i]);
        emit_str(json, "extractedText", writer->licenses.items[i]);
        emit_object_end(json);
    }
    emit_array_end(json);
}

static void emit_relationship(struct buf *json, struct id from, const char *type, struct id to)
{
    emit_object(json, NULL);
    emit_cstr(json, "spdxElementId", from.text);
    emit_cstr(json, "relationshipType", type);
    emit_cstr(json, "relatedSpdxElement", to.text);
    emit_object_end(json);
}

static void emit_relationships_of(struct buf *json, const struct bom *bom,
                                  const struct bom_component *component)
{
    const struct graph_node *node = component->node;
    struct id id = package_id(bom, node, 0);
    if (node->is_root)
        emit_relationship(json, sandbox_id, "DEPENDS_ON", id);
    for (size_t i = 0; i < node->children.count; i++)
        emit_relationship(json, id, "DEPENDS_ON", package_id(bom, node->children.items[i], 0));
    if (node->completeness == NEEDS_UNKNOWN)
        emit_relationship(json, id, "DEPENDS_ON", (struct id){ NOASSERTION });
    for (size_t i = 0; i < component->parts.count; i++)
        emit_relationship(json, id, "CONTAINS", package_id(bom, node, i + 1));
}

static void emit_head(const struct writer *writer)
{
    struct buf *json = writer->json;
    emit_cstr(json, "spdxVersion", "SPDX-2.3");
    emit_cstr(json, "dataLicense", "CC0-1.0");
    emit_cstr(json, "SPDXID", document_id.text);
    emit_str(json, "name", writer->bom->sandbox);
    emit_str(json, "documentNamespace", writer->bom->uuid);
    emit_cstr(json, "comment", "This document lists " BOM_SCOPE ".");
    emit_object(json, "creationInfo");
    emit_cstr(json, "created", writer->created.text);
    emit_json(json, "creators", STR("[\"Organization: " BOM_AUTHOR "\",\"" TOOL "\"]"));
    emit_cstr(json, "comment", "Lifecycle phase: build");
    emit_object_end(json);
}

/* SPDX has no fractions of a second. */
static struct time_text whole_seconds(struct str time)
{
    struct time_text whole;
    struct buf text = buf_fixed(whole.text, sizeof whole.text);
    buf_addf(&text, STR_FMT "Z", STR_ARG(str_before(str_before(time, '.'), 'Z')));
    return whole;
}

bool spdx_document_emit(struct buf *json, const struct bom *bom, struct err *err)
{
    struct writer writer = {
        json, BUF_ON_STACK(TEXT_MAX), bom, whole_seconds(bom->time), { .arena = json->arena }, .err = err
    };
    emit_object(json, NULL);
    emit_head(&writer);
    emit_array(json, "packages");
    emit_sandbox(&writer);
    for (size_t i = 0; i < bom->graph.count; i++)
        if (!emit_package(&writer, &bom->components[i]))
            return false;
    emit_array_end(json);
    emit_extracted_licenses(&writer);
    emit_array(json, "relationships");
    emit_relationship(json, document_id, "DESCRIBES", sandbox_id);
    for (size_t i = 0; i < bom->graph.count; i++)
        emit_relationships_of(json, bom, &bom->components[i]);
    emit_array_end(json);
    emit_object_end(json);
    return true;
}
