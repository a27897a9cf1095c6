#include "npm/audit_report.h"

#include "base/emit.h"
#include "base/hash.h"
#include "base/text.h"
#include "model/semver.h"

#define REPORT_MAX (32 * MIB)
#define TEXT_MAX MIB
#define NO_PATCH "<0.0.0"
#define OSV_PAGES "https://osv.dev/vulnerability/"

struct report {
    struct buf json;
    struct buf text; /* for one value at a time */
    int64_t findings[SEVERITY_CRITICAL + 1];
};

static struct buf *start_text(struct report *report)
{
    report->text.len = 0;
    return &report->text;
}

static enum severity reported_severity(const struct advisory *advisory)
{
    if (advisory->is_malware)
        return SEVERITY_CRITICAL;
    return advisory->severity == SEVERITY_UNRATED ? SEVERITY_HIGH : advisory->severity;
}

/* Clients want a number, one for each record and package, and keep it in their lists of what to ignore. */
static int64_t number_of(struct report *report, struct str name, const struct advisory *advisory)
{
    buf_addf(start_text(report), STR_FMT " " STR_FMT, STR_ARG(advisory->id), STR_ARG(name));
    struct sha256 hash = sha256_of(buf_text(&report->text));
    int64_t number = 0;
    for (size_t i = 0; i < 6; i++) /* exact in JavaScript */
        number = number << 8 | hash.bytes[i];
    return number;
}

/* Clients print it as it comes. */
static void emit_shown(struct report *report, const char *name, const char *prefix, struct str text)
{
    buf_adds(start_text(report), prefix);
    buf_add_printable(&report->text, text);
    emit_str(&report->json, name, buf_text(&report->text));
}

static void emit_cvss(struct report *report, const struct advisory *advisory)
{
    int tenths = MAX(advisory->score_tenths, 0);
    buf_addf(start_text(report), "%d.%d", tenths / 10, tenths % 10);
    emit_object(&report->json, "cvss");
    emit_json(&report->json, "score", buf_text(&report->text));
    if (advisory->cvss_vector.len)
        emit_str(&report->json, "vectorString", advisory->cvss_vector);
    else
        emit_null(&report->json, "vectorString");
    emit_object_end(&report->json);
}

static void emit_starting(struct buf *json, const char *prefix, const str_list *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        if (str_starts(texts->items[i], prefix))
            emit_str(json, NULL, texts->items[i]);
}

/* The link is the only place where clients show the record's id, so it must end in that. */
static void emit_common_members(struct report *report, struct str name, const struct advisory *advisory)
{
    struct buf *json = &report->json;
    bool url_has_id = str_eq(str_after_last(advisory->url, '/'), advisory->id);
    emit_int(json, "id", number_of(report, name, advisory));
    emit_shown(report, "url", url_has_id ? "" : OSV_PAGES, url_has_id ? advisory->url : advisory->id);
    emit_shown(report, "title", "", advisory->summary.len ? advisory->summary : advisory->id);
    emit_cstr(json, "severity", severity_word(reported_severity(advisory)));
    buf_add_affected_range(start_text(report), advisory);
    emit_str(json, "vulnerable_versions", buf_text(&report->text));
    emit_array(json, "cwe");
    emit_starting(json, "CWE-", &advisory->cwes);
    emit_array_end(json);
    emit_cvss(report, advisory);
}

static bool affects_any(const struct advisory *advisory, const struct audited_package *package)
{
    for (size_t i = 0; i < package->releases.count; i++)
        if (advisory_affects(advisory, package->releases.items[i]->version))
            return true;
    return false;
}

/* The bulk form */

static void emit_bulk_package(struct report *report, const struct audited_package *package,
                              const advisory_list *advisories)
{
    size_t emitted = 0;
    for (size_t i = 0; i < advisories->count; i++) {
        if (!affects_any(advisories->items[i], package))
            continue;
        if (emitted++ == 0) {
            emit_name(&report->json, package->name);
            emit_array(&report->json, NULL);
        }
        emit_object(&report->json, NULL);
        emit_common_members(report, package->name, advisories->items[i]);
        emit_object_end(&report->json);
    }
    if (emitted)
        emit_array_end(&report->json);
}

static void emit_bulk(struct report *report, const struct audit_request *request,
                      const advisory_list advisories[])
{
    for (size_t i = 0; i < request->packages.count; i++)
        emit_bulk_package(report, request->packages.items[i], &advisories[i]);
}

/* The tree form */

/* From the highest fix on. */
static void emit_patched_versions(struct report *report, const struct advisory *advisory)
{
    struct buf patched = BUF_ON_STACK(SEMVER_TEXT_MAX + 2);
    struct semver fix, highest = { 0 };
    struct str best = STR_NONE;
    buf_add_affected_range(start_text(report), advisory);
    for (struct str rest = buf_text(&report->text), bound; str_next(&rest, ' ', &bound);) {
        if (str_eat(&bound, "<") && semver_parse(bound, false, &fix) && !advisory_affects(advisory, bound) &&
            (!best.len || semver_compare(&fix, &highest) > 0)) {
            highest = fix;
            best = bound;
        }
    }
    buf_addf(&patched, "%s" STR_FMT, best.len ? ">=" : NO_PATCH, STR_ARG(best));
    emit_str(&report->json, "patched_versions", buf_text(&patched));
}

static void add_path(struct buf *path, const struct audited_release *release)
{
    if (release->parent) {
        add_path(path, release->parent);
        buf_addc(path, '>');
    }
    buf_add(path, release->name);
}

static void emit_findings(struct report *report, const struct audited_package *package,
                          const struct advisory *advisory)
{
    struct buf *json = &report->json;
    emit_array(json, "findings");
    for (size_t i = 0; i < package->releases.count && !json->failure; i++) {
        const struct audited_release *release = package->releases.items[i];
        if (!advisory_affects(advisory, release->version))
            continue;
        report->findings[reported_severity(advisory)]++;
        add_path(start_text(report), release);
        emit_object(json, NULL);
        emit_str(json, "version", release->version);
        emit_array(json, "paths");
        emit_str(json, NULL, buf_text(&report->text));
        emit_array_end(json);
        emit_object_end(json);
    }
    emit_array_end(json);
}

static struct str github_id(const struct advisory *advisory)
{
    struct str id = advisory->id;
    for (size_t i = 0; i < advisory->aliases.count && !str_starts(id, "GHSA-"); i++)
        id = advisory->aliases.items[i];
    return str_starts(id, "GHSA-") ? id : advisory->id;
}

static void emit_tree_advisory(struct report *report, const struct audited_package *package,
                               const struct advisory *advisory)
{
    struct buf *json = &report->json;
    int64_t number = number_of(report, package->name, advisory);
    buf_add_int(start_text(report), number);
    emit_name(json, buf_text(&report->text));
    emit_object(json, NULL);
    emit_common_members(report, package->name, advisory);
    emit_str(json, "module_name", package->name);
    emit_str(json, "github_advisory_id", github_id(advisory));
    emit_array(json, "cves");
    emit_starting(json, "CVE-", &advisory->aliases);
    emit_array_end(json);
    emit_patched_versions(report, advisory);
    emit_findings(report, package, advisory);
    emit_object_end(json);
}

static void emit_metadata(struct report *report, const struct audit_request *request)
{
    struct buf *json = &report->json;
    emit_object(json, "metadata");
    emit_object(json, "vulnerabilities");
    emit_int(json, "info", 0);
    for (enum severity severity = SEVERITY_LOW; severity <= SEVERITY_CRITICAL; severity++)
        emit_int(json, severity_word(severity), report->findings[severity]);
    emit_object_end(json);
    emit_int(json, "dependencies", (int64_t)(request->releases - request->dev_releases));
    emit_int(json, "devDependencies", (int64_t)request->dev_releases);
    emit_int(json, "optionalDependencies", 0);
    emit_int(json, "totalDependencies", (int64_t)request->releases);
    emit_object_end(json);
}

static void emit_tree(struct report *report, const struct audit_request *request,
                      const advisory_list advisories[])
{
    emit_json(&report->json, "actions", STR("[]"));
    emit_json(&report->json, "muted", STR("[]"));
    emit_object(&report->json, "advisories");
    for (size_t i = 0; i < request->packages.count; i++)
        for (size_t j = 0; j < advisories[i].count; j++)
            if (affects_any(advisories[i].items[j], request->packages.items[i]))
                emit_tree_advisory(report, request->packages.items[i], advisories[i].items[j]);
    emit_object_end(&report->json);
    emit_metadata(report, request);
}

bool audit_report_write(struct arena *arena, const struct audit_request *request,
                        const advisory_list advisories[], struct str *out, struct err *err)
{
    struct report report = { .json = buf_start(arena, REPORT_MAX), .text = buf_start(arena, TEXT_MAX) };
    emit_object(&report.json, NULL);
    (request->form == AUDIT_BULK ? emit_bulk : emit_tree)(&report, request, advisories);
    emit_object_end(&report.json);
    return buf_finish(report.text.failure ? &report.text : &report.json, out, err);
}
