#include "audit/bom.h"

#include "audit/entry.h"
#include "base/scan.h"
#include "base/text.h"
#include "model/names.h"
#include "model/purl.h"

#include <inttypes.h>

#define DETAIL_OVERHEAD ((size_t)256) /* about what a format adds to each */
#define PART_TEXT_MAX ((size_t)256)
#define PATH_SHOWN_MAX KIB

struct builder {
    struct arena *arena;
    size_t shared_room, room; /* for details: of all files, and of this one */
    int64_t omitted;
    struct err *err;
};

/* JSON values, from a file's record and from its entry. */
struct sources {
    struct str file, upstream, published, license, sha512, author, maintainer, publisher, repository,
        homepage;
    struct str time, stripped_sha512, original_sha256, provenance, signature, source, workflow, commit;
};

const char *completeness_word(enum completeness completeness)
{
    return completeness == NEEDS_COMPLETE     ? "complete"
           : completeness == NEEDS_INCOMPLETE ? "incomplete"
                                              : "unknown";
}

const char *bom_source_remark(const struct bom_component *component)
{
    return component->source_is_verified ? "verified by provenance" : "claimed by the package, not verified";
}

static struct str unless_blank(struct str text)
{
    return utf8_skip_spaces(text).len ? text : STR_NONE;
}

static bool text_of(const struct builder *builder, struct str json, struct str *out)
{
    if (!scan_text(builder->arena, json, out, builder->err))
        return false;
    *out = unless_blank(*out);
    return true;
}

/* An empty value adds nothing. */
static bool add(const struct builder *builder, property_list *list, const char *name, struct str value)
{
    return !value.len || LIST_PUSH(builder->arena, list, ((struct property){ name, value }), builder->err);
}

static bool add_json(const struct builder *builder, property_list *list, const char *name, struct str json)
{
    return text_of(builder, json, &json) && add(builder, list, name, json);
}

static bool add_each(const struct builder *builder, property_list *list, const char *name, struct str array)
{
    struct str item;
    for (struct scan scan = scan_array(array); scan_item(&scan, &item);)
        if (!add_json(builder, list, name, item))
            return false;
    return true;
}

static bool add_unknown_unless(const struct builder *builder, property_list *list, bool is_known,
                               const char *what)
{
    return is_known || add(builder, list, "unknown", str_from(what));
}

static bool take_room(struct builder *builder, size_t size)
{
    size += DETAIL_OVERHEAD;
    bool fits = size <= builder->room;
    builder->room -= fits ? size : 0;
    builder->omitted += !fits;
    return fits;
}

static bool add_hook(struct builder *builder, property_list *list, const struct hook *hook)
{
    struct str path = hook->path.len ? utf8_head(hook->path, PATH_SHOWN_MAX) : STR("the listing"), value;
    return !take_room(builder, path.len + hook->text.len) ||
           (arena_printf(builder->arena, &value, builder->err, "%s in " STR_FMT "%s" STR_FMT,
                         route_word(hook->route), STR_ARG(path), hook->text.len ? ": " : "",
                         STR_ARG(hook->text)) &&
            add(builder, list, "install-code", value));
}

static bool add_finding(struct builder *builder, property_list *list, const struct script_finding *finding)
{
    struct str path = utf8_head(finding->path, PATH_SHOWN_MAX), value;
    return !take_room(builder, finding->rule.len + path.len) ||
           (arena_printf(builder->arena, &value, builder->err, STR_FMT " (%s) at " STR_FMT ":%" PRId64,
                         STR_ARG(finding->rule), severity_word(finding->severity), STR_ARG(path),
                         finding->line) &&
            add(builder, list, "script-finding", value));
}

/* A bundled package names itself, and nobody has checked that it is a name. */
static bool name_part(const struct builder *builder, struct str ecosystem, struct bom_part *part)
{
    bool is_npm = str_is(ecosystem, "npm");
    struct str name = part->name;
    if (!(is_npm ? npm_name_check(name, builder->err)
                 : pypi_name_normalize(builder->arena, name, &name, builder->err)))
        return builder->err->kind == ERR_INVALID;
    struct buf purl = buf_start(builder->arena, PURL_TEXT_MAX);
    buf_add_purl(&purl, is_npm ? "npm" : "pypi", name,
                 str_is_word(part->version, ".-+_!") ? part->version : STR_NONE);
    return buf_finish(&purl, &part->purl, builder->err);
}

static bool add_part(struct builder *builder, struct bom_component *component, const struct bundled *bundled)
{
    struct str name = unless_blank(utf8_head(bundled->name, PART_TEXT_MAX)),
               path = unless_blank(utf8_head(bundled->path, PATH_SHOWN_MAX)), value;
    struct bom_part part = { .name = name.len ? name : STR("unknown"),
                             .version = unless_blank(utf8_head(bundled->version, PART_TEXT_MAX)) };
    if (!take_room(builder,
                   DETAIL_OVERHEAD + component->node->purl.len + name.len + part.version.len + path.len))
        return true;
    return arena_printf(builder->arena, &value, builder->err, STR_FMT " " STR_FMT " in " STR_FMT,
                        STR_ARG(name), STR_ARG(part.version), STR_ARG(path)) &&
           add(builder, &component->properties, "bundled", value) &&
           (!name.len || name_part(builder, component->node->ecosystem, &part)) &&
           add(builder, &part.properties, "bundled-at", path.len ? path : STR(".")) &&
           add(builder, &part.properties, "supplier-basis", STR("bundler")) &&
           add_unknown_unless(builder, &part.properties, name.len, "name") &&
           add_unknown_unless(builder, &part.properties, part.version.len, "version") &&
           LIST_PUSH(builder->arena, &component->parts, part, builder->err);
}

static bool add_inspection(struct builder *builder, struct bom_component *component, struct str record)
{
    struct inspection inspection;
    bool ok = inspection_read(builder->arena, record, &inspection, builder->err);
    /* Findings come first, so that harmless hooks cannot crowd them out. */
    for (size_t i = 0; ok && i < inspection.findings.count; i++)
        ok = add_finding(builder, &component->properties, &inspection.findings.items[i]);
    for (size_t i = 0; ok && i < inspection.hooks.count; i++)
        ok = add_hook(builder, &component->properties, &inspection.hooks.items[i]);
    for (size_t i = 0; ok && i < inspection.bundled.count; i++)
        ok = add_part(builder, component, &inspection.bundled.items[i]);
    return ok;
}

static bool add_details(struct builder *builder, struct bom_component *component)
{
    const struct delivered *file = component->node->file;
    size_t borrowed = MIN(builder->shared_room, BOM_FILE_DETAIL_MAX);
    builder->room = BOM_OWN_DETAIL + borrowed;
    builder->omitted = 0;
    if (file->inspection.len && !add_inspection(builder, component, file->inspection))
        return false;
    builder->shared_room -= borrowed - MIN(borrowed, builder->room);
    struct str count = STR_NONE;
    bool is_known = entry_was_inspected(file->entry) && !file->inspection_is_dropped;
    return (!builder->omitted ||
            arena_printf(builder->arena, &count, builder->err, "%" PRId64, builder->omitted)) &&
           add(builder, &component->properties, "omitted", count) &&
           add_unknown_unless(builder, &component->properties, is_known, "install-code") &&
           add_unknown_unless(builder, &component->properties, is_known, "bundled");
}

static struct sources find_sources(const struct delivered *file)
{
    struct sources found;
    const struct scan_field of_record[] = {
        { "file", &found.file },
        { "upstream", &found.upstream },
        { "published", &found.published },
        { "license", &found.license },
        { "sha512", &found.sha512 },
        { "author", &found.author },
        { "maintainer", &found.maintainer },
        { "publisher", &found.publisher },
        { "repository", &found.repository },
        { "homepage", &found.homepage },
    };
    const struct scan_field of_entry[] = {
        { "time", &found.time },
        { "sha512", &found.stripped_sha512 },
        { "original_sha256", &found.original_sha256 },
        { "provenance", &found.provenance },
        { "signature", &found.signature },
        { "source", &found.source },
        { "workflow", &found.workflow },
        { "commit", &found.commit },
    };
    scan_fields(file->record, of_record, COUNT(of_record));
    scan_fields(file->entry, of_entry, COUNT(of_entry));
    return found;
}

static bool read_hashes(const struct builder *builder, const struct sources *from, struct bom_component *out)
{
    bool is_stripped = from->original_sha256.len;
    return text_of(builder, out->node->file->sha256, &out->hashes.sha256) &&
           text_of(builder, is_stripped ? from->stripped_sha512 : from->sha512, &out->hashes.sha512) &&
           text_of(builder, from->original_sha256, &out->original.sha256) &&
           text_of(builder, is_stripped ? from->sha512 : STR_NONE, &out->original.sha512);
}

/* Where a package names nobody, the upstream at least distributed it. */
static bool read_supplier(const struct builder *builder, const struct sources *from, struct supplier *out)
{
    const struct property contacts[] = { { "author", from->author },
                                         { "maintainer", from->maintainer },
                                         { "publisher", from->publisher } };
    for (size_t i = 0; i < COUNT(contacts); i++) {
        *out = (struct supplier){ .basis = contacts[i].name, .is_person = true };
        if (!text_of(builder, scan_get(contacts[i].value, "name"), &out->name))
            return false;
        if (out->name.len)
            return text_of(builder, scan_get(contacts[i].value, "email"), &out->email);
    }
    *out = (struct supplier){ .basis = "upstream" };
    return text_of(builder, from->upstream, &out->name) &&
           arena_printf(builder->arena, &out->name, builder->err, "upstream " STR_FMT ", as distributor",
                        STR_ARG(out->name));
}

static bool read_links(const struct builder *builder, const struct sources *from, struct bom_component *out)
{
    out->source_is_verified = from->source.len;
    return text_of(builder, from->homepage, &out->homepage) &&
           text_of(builder, out->source_is_verified ? from->source : from->repository, &out->source) &&
           (!out->source.len || arena_printf(builder->arena, &out->source, builder->err, "https://" STR_FMT,
                                             STR_ARG(out->source)));
}

static bool add_delivery(const struct builder *builder, const struct sources *from,
                         struct bom_component *component)
{
    property_list *list = &component->properties;
    const struct delivered *file = component->node->file;
    return add(builder, list, "file", component->file) &&
           add_json(builder, list, "upstream", from->upstream) &&
           add_json(builder, list, "published", from->published) &&
           add_each(builder, list, "flag", file->flags) &&
           add_each(builder, list, "would-refuse", file->would_refuse) &&
           add(builder, list, "original-sha256", component->original.sha256) &&
           add_json(builder, list, "provenance", from->provenance) &&
           add_json(builder, list, "signature", from->signature) &&
           add_json(builder, list, "source", from->source) &&
           add_json(builder, list, "workflow", from->workflow) &&
           add_json(builder, list, "commit", from->commit) &&
           add_json(builder, list, "claimed-source", from->repository) &&
           add_json(builder, list, "delivered", from->time) &&
           add(builder, list, "supplier-basis", str_from(component->supplier.basis));
}

static bool add_gaps(const struct builder *builder, const struct sources *from,
                     struct bom_component *component)
{
    property_list *list = &component->properties;
    const struct graph_node *node = component->node;
    for (size_t i = 0; i < node->missing.count; i++)
        if (!add(builder, list, "not-delivered", node->missing.items[i]))
            return false;
    return add_unknown_unless(builder, list, component->license.text.len, "license") &&
           add_unknown_unless(builder, list, component->supplier.is_person, "author") &&
           add_unknown_unless(builder, list, component->source.len, "source") &&
           add_unknown_unless(builder, list, from->published.len, "published") &&
           add_unknown_unless(builder, list, from->provenance.len, "provenance") &&
           add_unknown_unless(builder, list, node->completeness != NEEDS_UNKNOWN, "dependencies");
}

static bool build_component(struct builder *builder, const struct graph_node *node, struct bom_component *out)
{
    struct sources from = find_sources(node->file);
    struct str license;
    out->node = node;
    return text_of(builder, from.file, &out->file) && text_of(builder, from.license, &license) &&
           license_read(builder->arena, license, &out->license, builder->err) &&
           read_hashes(builder, &from, out) && read_supplier(builder, &from, &out->supplier) &&
           read_links(builder, &from, out) && add_delivery(builder, &from, out) &&
           add_details(builder, out) && add_gaps(builder, &from, out);
}

/* A label's value may be empty. */
static bool add_labels(const struct builder *builder, property_list *list, struct str labels)
{
    struct scan_member label;
    struct str name, value;
    for (struct scan scan = scan_object(labels); scan_member(&scan, &label);)
        if (!arena_printf(builder->arena, &name, builder->err, "label:" STR_FMT, STR_ARG(label.name)) ||
            !scan_text(builder->arena, label.value, &value, builder->err) ||
            !LIST_PUSH(builder->arena, list, ((struct property){ name.ptr, value }), builder->err))
            return false;
    return true;
}

static bool describe_sandbox(const struct builder *builder, const struct inventory *inventory,
                             struct bom *bom)
{
    bool ok =
        arena_printf(builder->arena, &bom->version, builder->err, "entry-%" PRId64, inventory->last_seq) &&
        text_of(builder, inventory->last_time, &bom->time) &&
        text_of(builder, scan_get(inventory->state, "owner"), &bom->owner) &&
        add(builder, &bom->properties, "owner", bom->owner) &&
        add_json(builder, &bom->properties, "profile", scan_get(inventory->state, "profile")) &&
        add_json(builder, &bom->properties, "as-of", scan_get(inventory->state, "as_of")) &&
        add_json(builder, &bom->properties, "replay", scan_get(inventory->state, "replay"));
    for (size_t i = 0; ok && i < inventory->policies.count; i++)
        ok = add_json(builder, &bom->properties, "policy", inventory->policies.items[i]);
    return ok && add_labels(builder, &bom->properties, scan_get(inventory->state, "labels")) &&
           add_unknown_unless(builder, &bom->properties, inventory->policies.count, "policy");
}

/* Version 8, from the entries' hash, so that the same entries give the same document. */
static bool make_uuid(struct arena *arena, struct sha256 hash, struct str *out, struct err *err)
{
    hash.bytes[6] = (hash.bytes[6] & 0x0f) | 0x80;
    hash.bytes[8] = (hash.bytes[8] & 0x3f) | 0x80;
    struct hex_text hex = sha256_hex(&hash);
    return arena_printf(arena, out, err, "urn:uuid:%.8s-%.4s-%.4s-%.4s-%.12s", hex.text, hex.text + 8,
                        hex.text + 12, hex.text + 16, hex.text + 20);
}

bool bom_build(struct arena *arena, const struct inventory *inventory, struct bom *out, struct err *err)
{
    struct builder builder = { .arena = arena, .shared_room = BOM_SHARED_DETAIL, .err = err };
    struct bom bom = {
        .sandbox = inventory->sandbox,
        .components = ARENA_NEW(arena, struct bom_component, inventory->files.count, err),
    };
    if (!bom.components || !make_uuid(arena, inventory->history, &bom.uuid, err) ||
        !describe_sandbox(&builder, inventory, &bom) || !graph_resolve(arena, inventory, &bom.graph, err))
        return false;
    for (size_t i = 0; i < bom.graph.count; i++)
        if (!build_component(&builder, &bom.graph.nodes[i], &bom.components[i]))
            return false;
    *out = bom;
    return true;
}
