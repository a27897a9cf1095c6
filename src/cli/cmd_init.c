#include "base/emit.h"
#include "base/text.h"
#include "cli/arguments.h"

static bool print_example(struct invocation *invocation, struct err *err)
{
    if (invocation->options.count > 1)
        return err_set(err, ERR_INVALID, "--example goes with no other option");
    settings_add_example(&invocation->out);
    return true;
}

static bool init(struct invocation *invocation, struct err *err)
{
    if (invocation_option(invocation, "example"))
        return print_example(invocation, err);
    const char *path;
    if (!settings_init(invocation->arena, invocation_option(invocation, "config"),
                       invocation->setting_flags.items, invocation->setting_flags.count,
                       invocation_option(invocation, "force"), &path, err))
        return false;
    struct buf *out = &invocation->out;
    if (invocation->json) {
        emit_object(out, NULL);
        emit_cstr(out, "file", path);
        emit_object_end(out);
    } else {
        buf_adds(out, "wrote ");
        buf_add_printable(out, str_from(path));
    }
    buf_addc(out, '\n');
    return true;
}

const struct command init_commands[] = {
    {
        .name = "init",
        .summary = "write a commented sandgate.yaml with the upstreams that this host uses",
        .details = "The file goes where --config says, or to the default place. It holds no secret.",
        .examples =
            "sandgate init\n"
            "sandgate init --config /etc/sandgate/sandgate.yaml --npm-upstream https://registry.example/npm/",
        .options = { OPTIONS({ .name = "force", .help = "replace the file if it exists" },
                             { .name = "example", .help = "write no file; print one that sets nothing" },
                             { .name = "npm-upstream",
                               .value = "URL",
                               .help = "write this npm registry instead",
                               .is_setting = true },
                             { .name = "pypi-upstream",
                               .value = "URL",
                               .help = "write this Python index instead",
                               .is_setting = true }) },
        .ignores_settings = true,
        .run = init,
    },
    { 0 },
};
