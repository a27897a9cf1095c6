/* `sbom` and `sbom export` with --server. */
#include "admin/operation.h"
#include "audit/sandbox.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/scan.h"
#include "cli/remote_run.h"
#include "command/evidence_output.h"
#include "command/sbom_commands.h"

static bool fetch_sbom(struct remote *remote, struct arena *arena, struct str id, enum sbom_format format,
                       bool is_quiet, struct remote_answer *out, struct err *err)
{
    struct buf target = buf_start(arena, 4 * KIB);
    struct remote_request request = { .method = "GET", .is_quiet = is_quiet };
    buf_adds(&target, API_ROOT "sandboxes/");
    buf_add_percent(&target, id, "");
    buf_addf(&target, "/sbom?format=%s", sbom_format_name(format));
    return buf_finish(&target, &request.target, err) && remote_ask(remote, arena, &request, out, err);
}

bool remote_sbom(struct remote *remote, struct invocation *invocation, struct err *err)
{
    const char *path = invocation_option(invocation, "output"),
               *evidence = invocation_option(invocation, "evidence");
    struct remote_answer answer;
    if (evidence) {
        if (!evidence_check_destinations(invocation, err) ||
            !remote_call(remote, invocation, "output,format", &answer, err) ||
            !sbom_write(invocation, evidence, answer.body, err))
            return false;
        if (!path && !invocation_option(invocation, "format"))
            return true;
    }
    return fetch_sbom(remote, invocation->arena, str_from(invocation->operand),
                      sbom_format_chosen(invocation, path), false, &answer, err) &&
           sbom_write(invocation, path, answer.body, err);
}

static bool read_time(struct str text, int64_t *out, struct err *err)
{
    return !text.len || time_parse(text, out) ||
           err_set(err, ERR_UPSTREAM, "the gate sent an unreadable time");
}

/* The id will name a file here. */
static bool read_sandbox(struct arena *arena, struct str object, struct sandbox *out, struct err *err)
{
    struct str created, expires, closed;
    *out = (struct sandbox){ .labels = scan_get(object, "labels") };
    const struct scan_field fields[] = {
        { "id", &out->id },         { "owner", &out->owner }, { "created_at", &created },
        { "expires_at", &expires }, { "closed_at", &closed },
    };
    return scan_texts(arena, object, fields, COUNT(fields), err) && sandbox_check_id(out->id, err) &&
           read_time(created, &out->created_ms, err) && read_time(expires, &out->expires_ms, err) &&
           read_time(closed, &out->closed_ms, err);
}

static bool list_remote(void *remote, struct invocation *invocation, sandbox_list *out, struct err *err)
{
    struct remote_request request = { "GET", .target = STR(API_ROOT "sandboxes") };
    struct remote_answer answer;
    struct sandbox sandbox;
    struct str array, object;
    if (!remote_ask(remote, invocation->arena, &request, &answer, err) ||
        !scan_document(answer.body, &array, err))
        return false;
    for (struct scan scan = scan_array(array); scan_item(&scan, &object);)
        if (!read_sandbox(invocation->arena, object, &sandbox, err) ||
            !LIST_PUSH(invocation->arena, out, sandbox, err))
            return false;
    return true;
}

/* The only note that comes with an SBOM is that it is not sealed. */
static bool read_remote(void *remote, struct arena *arena, struct str id, enum sbom_format format,
                        struct sbom *out, struct err *err)
{
    struct remote_answer answer;
    if (!fetch_sbom(remote, arena, id, format, true, &answer, err))
        return false;
    *out = (struct sbom){ answer.body, .sealed = !answer.has_notes };
    return true;
}

bool remote_sbom_export(struct remote *remote, struct invocation *invocation, struct err *err)
{
    return sbom_export_from(invocation, &(struct sbom_source){ list_remote, read_remote, remote }, err);
}
