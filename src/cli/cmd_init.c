#include "base/emit.h"
#include "base/text.h"
#include "cli/arguments.h"

static bool init(struct invocation *invocation, struct err *err)
{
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
