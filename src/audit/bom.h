/* What renderer 2 says about a sandbox, before any format spells it. sbom/README.md maps the fields. */
#pragma once

#include "audit/graph.h"
#include "audit/license.h"
#include "model/inspection.h"

#define SBOM_MAX (900 * MIB) /* the store takes no more as one record */

/* Bytes of hooks, findings and bundled packages: for each file, and for all together beyond that, of which
 * one file may take a part. What finds no room is counted as omitted, so no package can bloat the document.
 */
#define BOM_OWN_DETAIL (2 * KIB)
#define BOM_SHARED_DETAIL (16 * MIB)
#define BOM_FILE_DETAIL_MAX (2 * MIB)

#define BOM_SCOPE "the files that the gate delivered to this sandbox"
#define BOM_STRIPPED "The gate delivered a copy without the install-time code of the upstream's file."
#define BOM_AUTHOR "Sandgate operator"

/* Names are without the "sandgate:" that formats put in front. */
struct property {
    const char *name;
    struct str value;
};

typedef LIST(struct property) property_list;

struct supplier {
    struct str name, email;
    const char *basis; /* "author", "maintainer", "publisher" or "upstream" */
    bool is_person;
};

struct file_hashes {
    struct str sha256, sha512;
};

/* A package inside a delivered file. */
struct bom_part {
    struct str name, version, purl; /* the last two may be empty */
    property_list properties;
};

struct bom_component {
    const struct graph_node *node;
    struct str file;
    struct file_hashes hashes;
    struct file_hashes original; /* of a stripped copy; otherwise empty */
    struct license license;
    struct supplier supplier;
    struct str source, homepage; /* URLs, or empty */
    bool source_is_verified;
    LIST(struct bom_part) parts;
    property_list properties;
};

struct bom {
    struct str sandbox, owner, time, uuid;
    struct str version;       /* the sandbox's, which is how far its entries go: "entry-7" */
    property_list properties; /* the sandbox's */
    struct graph graph;
    struct bom_component *components; /* one for each of the graph's nodes */
};

MUST_CHECK bool bom_build(struct arena *, const struct inventory *, struct bom *out, struct err *);

static inline size_t bom_position(const struct bom *bom, const struct graph_node *node)
{
    return (size_t)(node - bom->graph.nodes);
}

const char *completeness_word(enum completeness);
const char *bom_source_remark(const struct bom_component *);
