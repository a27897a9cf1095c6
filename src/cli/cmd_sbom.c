#include "audit/seal.h"
#include "base/fs.h"
#include "cli/command.h"
#include "cli/evidence_output.h"
#include "cli/folder.h"
#include "cli/terminal.h"

static bool print_sbom(struct invocation *invocation, struct err *err)
{
    const char *format = invocation_option(invocation, "format"),
               *path = invocation_option(invocation, "output");
    if (format && strcmp(format, "cyclonedx") != 0)
        return err_set(err, ERR_INVALID, "--format takes cyclonedx, not \"%s\"", format);
    AUTO(folder_close) struct folder folder = { 0 };
    if (!folder_open(&folder, &invocation->settings, STORE_EXISTING, err))
        return false;
    folder_close_expired(&folder, invocation->arena);

    if (invocation_option(invocation, "evidence")) {
        if (!evidence_save(invocation, folder.store, err))
            return false;
        if (!format && !path)
            return true;
    }
    struct sbom sbom;
    if (!sandbox_sbom(folder.store, invocation->arena, str_from(invocation->operand), &sbom, err))
        return false;
    if (!sbom.sealed)
        terminal_say(TONE_WARNING, "note",
                     "the sandbox is still open, so this SBOM is not sealed and may yet grow");
    if (path && strcmp(path, "-") != 0)
        return fs_write_output(path, sbom.text, err);
    buf_add(&invocation->out, sbom.text);
    return true;
}

const struct command sbom_commands[] = {
    {
        .name = "sbom",
        .operands = "ID",
        .summary = "write a sandbox's SBOM",
        .details = "It lists the files that the gate delivered. A closed sandbox's SBOM is given byte for "
                   "byte as it was\n"
                   "sealed, so its SHA-256 is the one in the log.",
        .examples = "sandgate sbom job-42 -o sbom.json",
        .options = { OPTIONS({ .name = "format", .value = "FORMAT", .help = "cyclonedx (version 1.6, JSON)" },
                             { .name = "output",
                               .letter = 'o',
                               .value = "FILE",
                               .help = "write it here, not to standard output" },
                             { .name = "evidence",
                               .value = "FILE",
                               .help = "write the SBOM with its proofs here, for `verify`" }) },
        .run = print_sbom,
    },
    { 0 },
};
