/* The manual page, in roff, from the tables that the help and `init` read. */
#include "base/clock.h"
#include "cli/access_options.h"
#include "cli/arguments.h"
#include "cli/help.h"

#include <stdlib.h>

/* Lists of these end at a null name. */
struct term {
    const char *name, *meaning;
};

static const struct term files[] = {
    { "$XDG_CONFIG_HOME/sandgate/sandgate.yaml", "A user's settings; usually under ~/.config." },
    { SYSTEM_SETTINGS_FILE,
      "The service's settings, and those of users who have none and may enter its folder." },
    { "$XDG_STATE_HOME/sandgate", "A user's log, signing key and cache; usually under ~/.local/state." },
    { SERVICE_HOME, "The service's. To work on them: sudo -u sandgate sandgate COMMAND" },
    { 0 },
};

static const struct term variables[] = {
    { "SANDGATE_CONFIG", "The same as --config." },
    { "SANDGATE_<KEY>", "The setting of that key, such as SANDGATE_DATA." },
    { ADMIN_TOKEN_VARIABLE, "The credential for --server." },
    { "NO_COLOR", "Turns colour off." },
    { 0 },
};

static const struct term exit_codes[] = {
    { "0", "Fine." },
    { "1", "A refusal, or a verification that failed." },
    { "2", "A mistake in the usage or the settings." },
    { "3", "A fault." },
    { "125", "A failure of `run` itself, which otherwise passes on its command's exit code." },
    { 0 },
};

/* Left alone, roff would take some of these for requests and prettify others, which spoils pasting. */
static void add_text(struct buf *out, struct str text)
{
    static const char *const escapes[] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
    };
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = (unsigned char)text.ptr[i];
        if (byte == '.' && (!i || text.ptr[i - 1] == '\n'))
            buf_adds(out, "\\&");
        if (byte < COUNT(escapes) && escapes[byte])
            buf_adds(out, escapes[byte]);
        else
            buf_addc(out, text.ptr[i]);
    }
}

/* `before` and `after` are roff. Without a text, nothing is added. */
static void add_between(struct buf *out, const char *before, const char *text, const char *after)
{
    if (!text)
        return;
    buf_adds(out, before);
    add_text(out, str_from(text));
    buf_adds(out, after);
}

static void add_terms(struct buf *out, const char *title, const struct term *term)
{
    add_between(out, ".SH ", title, "\n");
    for (; term->name; term++) {
        add_between(out, ".TP\n\\fB", term->name, "\\fR\n");
        add_between(out, "", term->meaning, "\n");
    }
}

static void add_option_terms(struct buf *out, const struct option_spec *spec)
{
    for (; spec && spec->name; spec++) {
        if (!spec->help)
            continue;
        buf_adds(out, ".TP\n");
        if (spec->letter)
            buf_addf(out, "\\fB\\-%c\\fR, ", spec->letter);
        add_between(out, "\\fB\\-\\-", spec->name, "\\fR");
        add_between(out, " \\fI", spec->value, "\\fR");
        add_between(out, "\n", spec->help, "\n");
    }
}

/* Each is a paragraph, so that a long one is folded and does not run off the page. */
static void add_examples(struct buf *out, struct str lines)
{
    buf_adds(out, ".PP\nExamples:\n.RS 2\n.PD 0\n");
    for (struct str line; str_next(&lines, '\n', &line);) {
        buf_adds(out, ".IP $ 2\n");
        add_text(out, line);
        buf_addc(out, '\n');
    }
    buf_adds(out, ".PD\n.RE\n");
}

static void add_command(struct buf *out, const struct command *command)
{
    add_between(out, ".SS sandgate ", command->name, " \\fR[\\fIOPTIONS\\fR]");
    add_between(out, " \\fI", command->operands, "\\fR");
    add_between(out, "\n", command->summary, "\n");
    add_between(out, ".PP\n", command->details, "\n");
    for (size_t i = 0; i < COUNT(command->options); i++)
        add_option_terms(out, command->options[i]);
    add_examples(out, str_from(command->examples));
}

static void add_settings(struct buf *out)
{
    struct setting_help help;
    add_between(out, ".SH SETTINGS\n",
                "These are keys of sandgate.yaml. A flag beats the environment, which beats the file.\n"
                "`sandgate init --example` also shows how upstreams and webhooks are written.",
                "\n");
    for (size_t i = 0; settings_help_at(i, &help); i++) {
        add_between(out, ".TP\n\\fB", help.key, "\\fR");
        add_between(out, " (default ", help.fallback, ")");
        add_between(out, " (such as ", help.example, ")");
        add_between(out, "\n", help.about, "\n");
    }
}

/* A build that is to be reproducible says which day it is. */
static int64_t date_ms(void)
{
    int64_t now_ms = clock_now(&system_clock), seconds;
    bool is_given =
        str_to_int(str_from(getenv("SOURCE_DATE_EPOCH")), &seconds) && seconds < now_ms / SECOND_MS;
    return is_given ? seconds * SECOND_MS : now_ms;
}

static bool print_manual(struct invocation *invocation, struct err *err)
{
    (void)err;
    struct buf *out = &invocation->out;
    const struct command *command;
    buf_addf(out, ".TH SANDGATE 1 %.10s \"Sandgate " SANDGATE_VERSION "\"\n.nh\n.ad l\n.ds AD l\n",
             time_text(date_ms()).text);
    buf_adds(out, ".SH NAME\nsandgate \\- npm and PyPI proxy for the package egress of sandboxes\n"
                  ".SH SYNOPSIS\n\\fBsandgate\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR] [\\fIOPERANDS\\fR]\n");
    add_between(out, ".SH DESCRIPTION\n", help_introduction, "");
    buf_adds(out, ".SH OPTIONS\nEvery command takes these.\n");
    add_option_terms(out, common_options);
    buf_adds(out, ".PP\nThese go with \\fB\\-\\-server\\fR.\n");
    add_option_terms(out, access_options);
    buf_adds(out, ".SH COMMANDS\n");
    for (size_t i = 0; (command = command_at(i)); i++)
        add_command(out, command);
    add_settings(out);
    add_terms(out, "ENVIRONMENT", variables);
    add_terms(out, "FILES", files);
    add_terms(out, "EXIT STATUS", exit_codes);
    buf_adds(out, ".SH SEE ALSO\nThe whole manual starts at README.md, in /usr/share/doc/sandgate or under "
                  "/usr/local.\n");
    return true;
}

const struct command manual_commands[] = {
    {
        .name = "manual",
        .summary = "print the manual page, in roff",
        .examples = "sandgate manual | man -l -",
        .ignores_settings = true,
        .run = print_manual,
    },
    { 0 },
};
