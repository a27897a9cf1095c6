/* `sbom` with --server. */
#include "admin/operation.h"
#include "base/encoding.h"
#include "cli/remote_run.h"
#include "command/evidence_output.h"
#include "command/sbom_commands.h"

static bool fetch_sbom(struct remote *remote, struct arena *arena, struct str id, enum sbom_format format,
                       struct remote_answer *out, struct err *err)
{
    struct buf target = buf_start(arena, 4 * KIB);
    struct remote_request request = { .method = "GET" };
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
                      sbom_format_chosen(invocation, path), &answer, err) &&
           sbom_write(invocation, path, answer.body, err);
}
