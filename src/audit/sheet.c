#include "audit/sheet.h"

#include "base/csv.h"

#define LIST_CELL_MAX (4 * KIB) /* with every byte escaped, still within what a spreadsheet's cell holds */
#define MORE "; ..."

/* The first columns. */
static const char *const titles[] = {
    "sandbox",   "ecosystem",    "name",    "version",  "purl",   "file",
    "sha256",    "sha512",       "license", "supplier", "source", "source_status",
    "needed_by", "dependencies", "owner",   "labels",   "policy",
};

/* Then these, each with all the values of a property. */
static const struct {
    const char *title, *property;
} property_columns[] = {
    { "supplier_basis", "supplier-basis" },
    { "provenance", "provenance" },
    { "install_code", "install-code" },
    { "findings", "script-finding" },
    { "bundled", "bundled" },
    { "original_sha256", "original-sha256" },
    { "flags", "flag" },
    { "would_refuse", "would-refuse" },
    { "upstream", "upstream" },
    { "published", "published" },
    { "delivered", "delivered" },
    { "unknown", "unknown" },
};

#define COLUMNS (COUNT(titles) + COUNT(property_columns))

void sheet_add_titles(struct buf *csv)
{
    struct str cells[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++)
        cells[i] = str_from(i < COUNT(titles) ? titles[i] : property_columns[i - COUNT(titles)].title);
    buf_add_csv_text_row(csv, cells, COLUMNS);
}

static struct buf start_list(struct arena *arena)
{
    return buf_start(arena, LIST_CELL_MAX + sizeof MORE);
}

/* False once the cell is full. */
static bool add_to_list(struct buf *cell, const char *key, struct str value)
{
    const char *joint = cell->len ? "; " : "";
    bool fits = cell->len + strlen(joint) + strlen(key) + 1 + value.len <= LIST_CELL_MAX;
    if (fits)
        buf_addf(cell, "%s%s%s" STR_FMT, joint, key, *key ? "=" : "", STR_ARG(value));
    else
        buf_adds(cell, MORE);
    return fits;
}

/* A name that ends in a colon is a prefix, and what follows it is kept as a key. */
static bool list_properties(struct arena *arena, const property_list *properties, const char *name,
                            struct str *out, struct err *err)
{
    struct buf cell = start_list(arena);
    for (size_t i = 0; i < properties->count; i++) {
        struct str key = str_from(properties->items[i].name);
        if (str_eat(&key, name) && (!key.len || str_ends(str_from(name), ":")) &&
            !add_to_list(&cell, key.ptr, properties->items[i].value))
            break;
    }
    *out = STR_NONE;
    return (!cell.len && !cell.failure) || buf_finish(&cell, out, err);
}

static bool list_parents(struct arena *arena, const struct graph_node *node, struct str *out, struct err *err)
{
    struct buf cell = start_list(arena);
    for (size_t i = 0; i < node->parents.count && add_to_list(&cell, "", node->parents.items[i]->purl); i++)
        continue;
    return buf_finish(&cell, out, err);
}

static bool add_row(struct buf *csv, const struct bom *bom, const struct bom_component *component,
                    struct str labels, struct str policies, struct err *err)
{
    const struct graph_node *node = component->node;
    struct str parents;
    if (!list_parents(csv->arena, node, &parents, err))
        return false;
    const char *source_status = component->source_is_verified ? "verified"
                                : component->source.len       ? "claimed"
                                                              : "unknown";
    struct str cells[COLUMNS] = {
        bom->sandbox,
        node->ecosystem,
        node->name,
        node->version,
        node->purl,
        component->file,
        component->hashes.sha256,
        component->hashes.sha512,
        component->license.text,
        component->supplier.name,
        component->source,
        str_from(source_status),
        parents,
        str_from(completeness_word(node->completeness)),
        bom->owner,
        labels,
        policies,
    };
    for (size_t i = 0; i < COUNT(property_columns); i++)
        if (!list_properties(csv->arena, &component->properties, property_columns[i].property,
                             &cells[COUNT(titles) + i], err))
            return false;
    buf_add_csv_text_row(csv, cells, COLUMNS);
    return true;
}

bool sheet_add_rows(struct buf *csv, const struct bom *bom, struct err *err)
{
    struct str labels, policies;
    bool ok = list_properties(csv->arena, &bom->properties, "label:", &labels, err) &&
              list_properties(csv->arena, &bom->properties, "policy", &policies, err);
    for (size_t i = 0; ok && i < bom->graph.count; i++)
        ok = add_row(csv, bom, &bom->components[i], labels, policies, err);
    return ok;
}
