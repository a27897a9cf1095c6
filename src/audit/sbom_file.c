#include "audit/sbom_file.h"

#include "audit/evidence.h"
#include "base/hash.h"
#include "base/scan.h"
#include "base/text.h"
#include "model/names.h"
#include "model/purl.h"

struct reading {
    struct arena *arena;
    const char *name;
    struct str text;
    sbom_item_list items;
    struct err *err;
};

/* One component or package, while it is read. */
struct draft {
    struct sbom_item item;
    struct str purl; /* JSON */
    bool is_bundled;
};

/* Puts the place of a value in front of the error. */
static bool blame(const struct reading *reading, struct str value)
{
    size_t line = 1;
    for (const char *at = reading->text.ptr; at < value.ptr; at++)
        line += *at == '\n';
    return err_wrap(reading->err, "%s:%zu", reading->name, line);
}

static bool refuse(const struct reading *reading, struct str value, const char *cause)
{
    err_set(reading->err, ERR_INVALID, "%s", cause);
    return blame(reading, value);
}

static bool text_of(const struct reading *reading, struct str object, const char *name, struct str *out)
{
    return scan_text(reading->arena, scan_get(object, name), out, reading->err);
}

static bool check_list(const struct reading *reading, struct str value)
{
    return !value.len || scan_is_array(value) || str_is(value, "null") ||
           refuse(reading, value, "a list is expected here");
}

static bool take_hash(const struct reading *reading, enum digest_kind kind, struct str hex, struct str place,
                      struct str *out)
{
    struct digest digest;
    if (!digest_from_hex(kind, hex, &digest)) {
        err_set(reading->err, ERR_INVALID, "a %s hash is %zu hex digits", digest_name(kind),
                2 * digest_size(kind));
        return blame(reading, place);
    }
    return arena_copy(reading->arena, str_from(digest_hex(&digest).text), out, reading->err);
}

static bool read_hashes(const struct reading *reading, struct str hashes, const char *algorithm_member,
                        const char *value_member, struct sbom_item *item)
{
    struct str hash, algorithm, hex;
    for (struct scan scan = scan_array(hashes); scan_item(&scan, &hash);) {
        if (!text_of(reading, hash, algorithm_member, &algorithm) ||
            !text_of(reading, hash, value_member, &hex))
            return false;
        str_eat(&algorithm, "SHA");
        str_eat(&algorithm, "-");
        if ((str_is(algorithm, "256") && !take_hash(reading, DIGEST_SHA256, hex, hash, &item->sha256)) ||
            (str_is(algorithm, "512") && !take_hash(reading, DIGEST_SHA512, hex, hash, &item->sha512)))
            return false;
    }
    return check_list(reading, hashes);
}

static bool take_property(const struct reading *reading, struct str name, struct str value, struct str place,
                          struct draft *draft)
{
    if (str_is(name, "sandgate:file"))
        draft->item.file = value;
    draft->is_bundled |= str_is(name, "sandgate:bundled-at") ||
                         (str_is(name, "cdx:npm:package:bundled") && str_is(value, "true"));
    return !str_is(name, "sandgate:original-sha256") ||
           take_hash(reading, DIGEST_SHA256, value, place, &draft->item.original_sha256);
}

/* A purl keeps the dots that an index takes for dashes. What is no name is left for the caller to refuse. */
static bool normalize_python_name(const struct reading *reading, struct str *name)
{
    struct str normal;
    if (!pypi_name_normalize(reading->arena, *name, &normal, reading->err))
        return reading->err->kind == ERR_INVALID;
    *name = normal;
    return true;
}

static bool add_item(struct reading *reading, struct draft *draft)
{
    struct sbom_item *item = &draft->item;
    struct str text;
    struct purl purl;
    if (!draft->purl.len || str_is(draft->purl, "null") || str_is(draft->purl, "\"\"") || draft->is_bundled)
        return true;
    if (!scan_text(reading->arena, draft->purl, &text, reading->err) ||
        !purl_parse(reading->arena, text, &purl, reading->err))
        return blame(reading, draft->purl);
    for (size_t i = 0; i < purl.qualifier_count; i++)
        if (!item->file.len && str_is(purl.qualifiers[i].key, "file_name"))
            item->file = purl.qualifiers[i].value;
    if (str_is(purl.type, "pypi") && !normalize_python_name(reading, &purl.name))
        return false;
    purl.qualifier_count = 0;
    purl.subpath = STR_NONE;
    item->type = purl.type;
    item->version = purl.version;
    return purl_build(reading->arena, &purl, &item->purl, reading->err) &&
           arena_printf(reading->arena, &item->name, reading->err, STR_FMT "%s" STR_FMT,
                        STR_ARG(purl.namespace), purl.namespace.len ? "/" : "", STR_ARG(purl.name)) &&
           LIST_PUSH(reading->arena, &reading->items, *item, reading->err);
}

/* Some tools put a file's hashes on the link to it. Of several such links, nothing says which was used. */
static struct str only_distribution(struct str references)
{
    struct str found = STR_NONE, reference;
    for (struct scan scan = scan_array(references); scan_item(&scan, &reference);) {
        if (!str_is(scan_get(reference, "type"), "\"distribution\""))
            continue;
        if (found.len)
            return STR_NONE;
        found = reference;
    }
    return found;
}

static bool read_component(struct reading *reading, struct str component)
{
    struct draft draft = { 0 };
    struct str hashes, references, properties, property, name, value;
    const struct scan_field fields[] = {
        { "purl", &draft.purl },
        { "hashes", &hashes },
        { "externalReferences", &references },
        { "properties", &properties },
    };
    scan_fields(component, fields, COUNT(fields));
    for (struct scan scan = scan_array(properties); scan_item(&scan, &property);)
        if (!text_of(reading, property, "name", &name) || !text_of(reading, property, "value", &value) ||
            !take_property(reading, name, value, property, &draft))
            return false;
    if (!hashes.len)
        hashes = scan_get(only_distribution(references), "hashes");
    return read_hashes(reading, hashes, "alg", "content", &draft.item) && add_item(reading, &draft);
}

static bool read_components(struct reading *reading, struct str parent, int depth)
{
    struct str components = scan_get(parent, "components"), component;
    for (struct scan scan = scan_array(components); scan_item(&scan, &component);) {
        if (!scan_is_object(component))
            return refuse(reading, component, "a component is an object");
        if (depth == SBOM_NESTING_MAX)
            return refuse(reading, component, "components are nested too deeply");
        if (!read_component(reading, component) || !read_components(reading, component, depth + 1))
            return false;
    }
    return check_list(reading, components);
}

/* Some tools give the folder in which a package is installed. */
static bool is_distribution_file(struct str name)
{
    static const char *const endings[] = { ".tgz", ".whl", ".tar.gz", ".tar.bz2", ".tar.xz", ".zip", ".egg" };
    for (size_t i = 0; i < COUNT(endings); i++)
        if (str_ends(name, endings[i]))
            return !str_contains(name, "/") && !str_contains(name, "\\");
    return false;
}

static bool read_package(struct reading *reading, struct str package)
{
    struct draft draft = { 0 };
    struct str file, checksums, references, annotations, each, name, value;
    const struct scan_field fields[] = {
        { "packageFileName", &file },
        { "checksums", &checksums },
        { "externalRefs", &references },
        { "annotations", &annotations },
    };
    if (!scan_is_object(package))
        return refuse(reading, package, "a package is an object");
    scan_fields(package, fields, COUNT(fields));
    if (!scan_text(reading->arena, file, &file, reading->err))
        return false;
    draft.item.file = is_distribution_file(file) ? file : STR_NONE;
    for (struct scan scan = scan_array(references); !draft.purl.len && scan_item(&scan, &each);)
        if (str_is(scan_get(each, "referenceType"), "\"purl\""))
            draft.purl = scan_get(each, "referenceLocator");
    for (struct scan scan = scan_array(annotations); scan_item(&scan, &each);)
        if (!text_of(reading, each, "comment", &value) ||
            (str_cut(value, '=', &name, &value) && !take_property(reading, name, value, each, &draft)))
            return false;
    return read_hashes(reading, checksums, "algorithm", "checksumValue", &draft.item) &&
           add_item(reading, &draft);
}

/* The id of the project that the document is about, as JSON. One that describes several packages has none. */
static struct str described_root(struct str root)
{
    struct str found = STR_NONE, each;
    for (struct scan scan = scan_array(scan_get(root, "documentDescribes")); scan_item(&scan, &each);) {
        if (found.len)
            return STR_NONE;
        found = each;
    }
    for (struct scan scan = scan_array(scan_get(root, "relationships")); scan_item(&scan, &each);) {
        if (!str_is(scan_get(each, "relationshipType"), "\"DESCRIBES\""))
            continue;
        struct str id = scan_get(each, "relatedSpdxElement");
        if (found.len && !str_eq(found, id))
            return STR_NONE;
        found = id;
    }
    return found;
}

static bool read_packages(struct reading *reading, struct str root)
{
    struct str packages = scan_get(root, "packages"), project = described_root(root), package;
    for (struct scan scan = scan_array(packages); scan_item(&scan, &package);)
        if (!(project.len && str_eq(scan_get(package, "SPDXID"), project)) && !read_package(reading, package))
            return false;
    return check_list(reading, packages);
}

static bool is_cyclonedx(struct str root)
{
    return str_is(scan_get(root, "bomFormat"), "\"CycloneDX\"");
}

static bool is_spdx(struct str root)
{
    return str_starts(scan_get(root, "spdxVersion"), "\"SPDX-2.");
}

static bool is_evidence(struct str root)
{
    return str_is(scan_get(root, "format"), "\"" EVIDENCE_FORMAT "\"");
}

static bool find_root(const struct reading *reading, struct str *root)
{
    return scan_document(reading->text, root, reading->err) ||
           refuse(reading, str_skip(reading->text, scan_fault_offset(reading->text)),
                  "this is not valid JSON; an SBOM is read as CycloneDX or SPDX 2 in JSON");
}

/* Goes on in the document that the evidence holds as text. */
static bool enter_evidence(struct reading *reading, struct str *root)
{
    struct str name, text;
    if (!arena_printf(reading->arena, &name, reading->err, "the SBOM in %s", reading->name) ||
        !text_of(reading, *root, "sbom", &text))
        return false;
    if (!text.len)
        return refuse(reading, *root, "this evidence holds no SBOM");
    reading->name = name.ptr;
    reading->text = text;
    return find_root(reading, root);
}

bool sbom_file_parse(struct arena *arena, const char *name, struct str bytes, sbom_item_list *out,
                     struct err *err)
{
    struct reading reading = { .arena = arena, .name = name, .err = err };
    struct str root;
    if (!text_from_file(arena, bytes, &reading.text, err))
        return err_wrap(err, "%s", name);
    if (!find_root(&reading, &root) || (is_evidence(root) && !enter_evidence(&reading, &root)))
        return false;
    bool ok = is_cyclonedx(root) ? read_components(&reading, root, 0)
              : is_spdx(root)    ? read_packages(&reading, root)
                                 : refuse(&reading, root, "this is neither CycloneDX nor SPDX 2");
    if (ok)
        *out = reading.items;
    return ok;
}

bool sbom_file_detect(struct arena *arena, struct str bytes, bool *is_sbom, struct err *err)
{
    struct str text, root;
    bool is_json = text_from_file(arena, bytes, &text, err) && scan_document(text, &root, err);
    *is_sbom = is_json && (is_cyclonedx(root) || is_spdx(root) || is_evidence(root));
    return is_json || err->kind != ERR_SYSTEM;
}
