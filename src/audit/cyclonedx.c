#include "audit/cyclonedx.h"

#include "base/emit.h"

#define SANDBOX_REFERENCE "sandbox"

static void emit_properties(struct buf *json, const struct property properties[], size_t count)
{
    emit_array(json, "properties");
    for (size_t i = 0; i < count; i++) {
        emit_object(json, NULL);
        emit_json(json, "name", STR("\"sandgate:"));
        buf_adds(json, properties[i].name);
        buf_addc(json, '"');
        emit_str(json, "value", properties[i].value);
        emit_object_end(json);
    }
    emit_array_end(json);
}

static void emit_metadata(struct buf *json, const struct bom *bom)
{
    emit_object(json, "metadata");
    emit_str(json, "timestamp", bom->time);
    emit_json(json, "lifecycles", STR("[{\"phase\":\"build\"}]"));
    emit_json(json, "tools", STR("{\"components\":[{\"type\":\"application\",\"name\":\"sandgate\"}]}"));
    emit_json(json, "authors", STR("[{\"name\":\"" BOM_AUTHOR "\"}]"));
    emit_object(json, "component");
    emit_cstr(json, "type", "platform");
    emit_cstr(json, "bom-ref", SANDBOX_REFERENCE);
    emit_json(json, "supplier", STR("{\"name\":\"" BOM_AUTHOR "\"}"));
    emit_str(json, "name", bom->sandbox);
    emit_str(json, "version", bom->version);
    emit_properties(json, bom->properties.items, bom->properties.count);
    emit_object_end(json);
    emit_properties(json, &(struct property){ "scope", STR(BOM_SCOPE) }, 1);
    emit_object_end(json);
}

/* The purl serves, but a release can be delivered as several files. Neither it nor a hash needs escapes. */
static void open_reference(struct buf *json, const char *name, const struct bom *bom,
                           const struct graph_node *node)
{
    size_t position = bom_position(bom, node);
    emit_json(json, name, STR("\""));
    buf_add(json, node->purl);
    if (position && str_eq(node->purl, node[-1].purl))
        buf_addf(json, "?checksum=sha256:" STR_FMT, STR_ARG(bom->components[position].hashes.sha256));
}

static void emit_reference(struct buf *json, const char *name, const struct bom *bom,
                           const struct graph_node *node)
{
    open_reference(json, name, bom, node);
    buf_addc(json, '"');
}

static void emit_hash(struct buf *json, const char *algorithm, struct str hex)
{
    emit_object(json, NULL);
    emit_cstr(json, "alg", algorithm);
    emit_str(json, "content", hex);
    emit_object_end(json);
}

static void emit_identity(struct buf *json, const struct graph_node *node, struct file_hashes hashes)
{
    emit_str(json, "name", node->name);
    emit_str(json, "version", node->version);
    emit_str(json, "purl", node->purl);
    emit_array(json, "hashes");
    emit_hash(json, "SHA-256", hashes.sha256);
    emit_hash(json, "SHA-512", hashes.sha512);
    emit_array_end(json);
}

static void emit_supplier(struct buf *json, const struct supplier *supplier)
{
    emit_object(json, "supplier");
    emit_str(json, "name", supplier->name);
    if (supplier->email.len) {
        emit_array(json, "contact");
        emit_object(json, NULL);
        emit_str(json, "email", supplier->email);
        emit_object_end(json);
        emit_array_end(json);
    }
    emit_object_end(json);
}

static void emit_link(struct buf *json, const char *type, struct str url, const char *comment)
{
    if (!url.len)
        return;
    emit_object(json, NULL);
    emit_cstr(json, "type", type);
    emit_str(json, "url", url);
    emit_optional(json, "comment", str_from(comment));
    emit_object_end(json);
}

static void emit_links(struct buf *json, const struct bom_component *component)
{
    if (!component->source.len && !component->homepage.len)
        return;
    emit_array(json, "externalReferences");
    emit_link(json, "vcs", component->source, bom_source_remark(component));
    emit_link(json, "website", component->homepage, NULL);
    emit_array_end(json);
}

static void emit_pedigree(struct buf *json, const struct bom_component *component)
{
    if (!component->original.sha256.len)
        return;
    emit_object(json, "pedigree");
    emit_array(json, "ancestors");
    emit_object(json, NULL);
    emit_cstr(json, "type", "library");
    emit_identity(json, component->node, component->original);
    emit_object_end(json);
    emit_array_end(json);
    emit_cstr(json, "notes", BOM_STRIPPED);
    emit_object_end(json);
}

static void emit_parts(struct buf *json, const struct bom *bom, const struct bom_component *component)
{
    if (!component->parts.count)
        return;
    emit_array(json, "components");
    for (size_t i = 0; i < component->parts.count; i++) {
        const struct bom_part *part = &component->parts.items[i];
        emit_object(json, NULL);
        emit_cstr(json, "type", "library");
        open_reference(json, "bom-ref", bom, component->node);
        buf_addf(json, "#bundled-%zu\"", i + 1);
        emit_supplier(json, &component->supplier);
        emit_str(json, "name", part->name);
        emit_optional(json, "version", part->version);
        emit_optional(json, "purl", part->purl);
        emit_properties(json, part->properties.items, part->properties.count);
        emit_object_end(json);
    }
    emit_array_end(json);
}

static void emit_component(struct buf *json, const struct bom *bom, const struct bom_component *component)
{
    emit_object(json, NULL);
    emit_cstr(json, "type", "library");
    emit_reference(json, "bom-ref", bom, component->node);
    emit_supplier(json, &component->supplier);
    emit_identity(json, component->node, component->hashes);
    emit_cyclonedx_license(json, component->license);
    emit_links(json, component);
    emit_pedigree(json, component);
    emit_properties(json, component->properties.items, component->properties.count);
    emit_parts(json, bom, component);
    emit_object_end(json);
}

static void emit_dependencies(struct buf *json, const struct bom *bom)
{
    const struct graph_node *nodes = bom->graph.nodes;
    emit_array(json, "dependencies");
    emit_object(json, NULL);
    emit_cstr(json, "ref", SANDBOX_REFERENCE);
    emit_array(json, "dependsOn");
    for (size_t i = 0; i < bom->graph.count; i++)
        if (nodes[i].is_root)
            emit_reference(json, NULL, bom, &nodes[i]);
    emit_array_end(json);
    emit_object_end(json);
    for (size_t i = 0; i < bom->graph.count; i++) {
        emit_object(json, NULL);
        emit_reference(json, "ref", bom, &nodes[i]);
        /* An empty list would say that it needs nothing. */
        if (nodes[i].completeness != NEEDS_UNKNOWN) {
            emit_array(json, "dependsOn");
            for (size_t j = 0; j < nodes[i].children.count; j++)
                emit_reference(json, NULL, bom, nodes[i].children.items[j]);
            emit_array_end(json);
        }
        emit_object_end(json);
    }
    emit_array_end(json);
}

/* The gate never sees a sandbox's manifest, so which packages that names is unknown. */
static void emit_composition(struct buf *json, const struct bom *bom, enum completeness completeness)
{
    size_t first = 0;
    while (first < bom->graph.count && bom->graph.nodes[first].completeness != completeness)
        first++;
    if (first == bom->graph.count && completeness != NEEDS_UNKNOWN)
        return;
    emit_object(json, NULL);
    emit_cstr(json, "aggregate", completeness_word(completeness));
    emit_array(json, "dependencies");
    if (completeness == NEEDS_UNKNOWN)
        emit_cstr(json, NULL, SANDBOX_REFERENCE);
    for (size_t i = first; i < bom->graph.count; i++)
        if (bom->graph.nodes[i].completeness == completeness)
            emit_reference(json, NULL, bom, &bom->graph.nodes[i]);
    emit_array_end(json);
    emit_object_end(json);
}

void cyclonedx_emit(struct buf *json, const struct bom *bom)
{
    emit_object(json, NULL);
    emit_cstr(json, "bomFormat", "CycloneDX");
    emit_cstr(json, "specVersion", "1.6");
    emit_str(json, "serialNumber", bom->uuid);
    emit_int(json, "version", 1);
    emit_metadata(json, bom);
    emit_array(json, "components");
    for (size_t i = 0; i < bom->graph.count; i++)
        emit_component(json, bom, &bom->components[i]);
    emit_array_end(json);
    emit_dependencies(json, bom);
    emit_array(json, "compositions");
    emit_composition(json, bom, NEEDS_COMPLETE);
    emit_composition(json, bom, NEEDS_INCOMPLETE);
    emit_composition(json, bom, NEEDS_UNKNOWN);
    emit_array_end(json);
    emit_object_end(json);
}
