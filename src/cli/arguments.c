#include "cli/arguments.h"

#include "base/text.h"
#include "cli/access_options.h"

#define SUGGESTION_DISTANCE_MAX 2

const struct option_spec common_options[] = {
    { .name = "data",
      .value = "DIR",
      .help = "the data folder (default $XDG_STATE_HOME/sandgate)",
      .is_setting = true },
    { .name = "store",
      .value = "URL",
      .help = "the PostgreSQL database, if the data is not all in that folder",
      .is_setting = true },
    { .name = "config",
      .value = "FILE",
      .help = "the settings (default $XDG_CONFIG_HOME/sandgate/sandgate.yaml)" },
    { .name = "server",
      .value = "URL",
      .help = "ask that gate's admin listener instead, with $" ADMIN_TOKEN_VARIABLE " or --token-file" },
    { .name = "json", .help = "print the result as JSON" },
    { .name = "help", .letter = 'h', .help = "show this help" },
    { .name = "version", .help = "show the version" },
    { 0 },
};

const struct command *command_at(size_t position)
{
    static const struct command *const lists[] = {
        run_commands,        check_commands,        serve_commands,      init_commands,
        doctor_commands,     status_commands,       sandbox_commands,    sbom_commands,
        verify_commands,     log_commands,          watch_commands,      cache_commands,
        cache_warm_commands, cache_upload_commands, allowlist_commands,  review_commands,
        grant_commands,      deny_commands,         who_commands,        freeze_commands,
        policy_commands,     advisories_commands,   names_commands,      phantom_commands,
        trust_commands,      backup_commands,       migrate_commands,    token_commands,
        webhook_commands,    ca_commands,           completion_commands, manual_commands,
    };
    for (size_t i = 0; i < COUNT(lists); i++)
        for (const struct command *command = lists[i]; command->name; command++)
            if (position-- == 0)
                return command;
    return NULL;
}

/* The known word that is nearest to one that was typed. */
struct guess {
    struct str typed, nearest;
    size_t distance;
};

static void consider(struct guess *guess, struct str known)
{
    size_t distance = text_distance(guess->typed, known);
    if (!guess->nearest.len || distance < guess->distance)
        *guess = (struct guess){ guess->typed, known, distance };
}

static bool unknown(const char *what, const char *dashes, const struct guess *guess, struct err *err)
{
    err_set(err, ERR_INVALID, "there is no %s %s" STR_FMT, what, dashes, STR_ARG(guess->typed));
    if (guess->distance <= SUGGESTION_DISTANCE_MAX)
        err_set(err, ERR_INVALID, "%s; did you mean %s" STR_FMT "?", err->text, *dashes ? "--" : "",
                STR_ARG(guess->nearest));
    return false;
}

const struct option_spec *option_find(const struct command *command, struct str word, struct err *err)
{
    bool is_long = str_eat(&word, "--") || !str_eat(&word, "-");
    struct guess guess = { .typed = word };
    const struct option_spec *lists[COUNT(command->options) + 2] = { 0 };
    if (command)
        memcpy(lists, command->options, sizeof command->options);
    lists[COUNT(lists) - 2] = common_options;
    lists[COUNT(lists) - 1] = access_options;
    for (size_t list = 0; list < COUNT(lists); list++) {
        for (const struct option_spec *spec = lists[list]; spec && spec->name; spec++) {
            if (is_long ? str_is(word, spec->name) : word.len == 1 && *word.ptr == spec->letter)
                return spec;
            consider(&guess, str_from(spec->name));
        }
    }
    unknown("option", is_long ? "--" : "-", &guess, err);
    return NULL;
}

/* Takes the value from "--name=VALUE" or from the next argument. */
static const char *take_value(const struct option_spec *spec, char ***argv, struct err *err)
{
    const char *equals = strchr(**argv, '='), *next = (*argv)[1];
    bool optional = spec->value && spec->value[0] == '[';
    if (!equals && (!spec->value || (optional && !option_has_choice(spec, next))))
        return "";
    const char *value = equals ? equals + 1 : next && strncmp(next, "--", 2) != 0 ? *++*argv : NULL;
    if (!spec->value)
        err_set(err, ERR_INVALID, "--%s takes no value", spec->name);
    else if (!value)
        err_set(err, ERR_INVALID, "--%s needs a value: %s", spec->name, spec->value);
    else if (option_check(spec, value, err))
        return value;
    return NULL;
}

static bool take_option(struct invocation *invocation, char ***argv, struct err *err)
{
    struct given_option given = { .spec = option_find(invocation->command, str_before(str_from(**argv), '='),
                                                      err) };
    if (!given.spec || !(given.value = take_value(given.spec, argv, err)))
        return false;
    return LIST_PUSH(invocation->arena, &invocation->options, given, err);
}

static bool take_command_word(struct invocation *invocation, const char *word, bool needs_verb,
                              struct err *err)
{
    struct guess guess = { .typed = str_from(word) };
    const struct command *command;
    for (size_t i = 0; (command = command_at(i)); i++) {
        struct str first = str_from(command->name), verb = STR_NONE;
        str_cut(first, ' ', &first, &verb);
        if ((invocation->group && !str_is(first, invocation->group)) || (needs_verb && !verb.len))
            continue;
        consider(&guess, invocation->group ? verb : first);
        if (!str_is(invocation->group ? verb : first, word))
            continue;
        if (verb.len && !invocation->group)
            invocation->group = word;
        else
            invocation->command = command;
        return true;
    }
    return unknown("command", "", &guess, err);
}

static bool take_operand(struct invocation *invocation, const char *word, bool needs_verb, struct err *err)
{
    return invocation->command ? invocation_add_operand(invocation, word, err)
                               : take_command_word(invocation, word, needs_verb, err);
}

static bool collect_setting_flags(struct invocation *invocation, struct err *err)
{
    for (size_t i = 0; i < invocation->options.count; i++) {
        const struct given_option *given = &invocation->options.items[i];
        struct setting_flag flag = { given->spec->name, given->spec->value ? given->value : "true" };
        bool is_last = invocation_option(invocation, flag.name) == given->value;
        if (given->spec->is_setting && is_last &&
            !LIST_PUSH(invocation->arena, &invocation->setting_flags, flag, err))
            return false;
    }
    return true;
}

static bool take_words(struct invocation *invocation, char **argv, bool needs_verb, struct err *err)
{
    for (bool options_ended = false; *argv && !invocation->rest; argv++) {
        const struct command *command = invocation->command;
        bool is_option = !options_ended && (*argv)[0] == '-' && (*argv)[1];
        if (is_option && strcmp(*argv, "--") == 0)
            options_ended = true;
        else if (!is_option && command && str_starts(str_from(command->operands), "-- "))
            invocation->rest = argv;
        else if (!(is_option ? take_option(invocation, &argv, err)
                             : take_operand(invocation, *argv, needs_verb, err)))
            return false;
    }
    invocation->json = invocation_option(invocation, "json");
    return collect_setting_flags(invocation, err);
}

static bool operand_is_verb(const struct invocation *invocation)
{
    const struct command *command;
    for (size_t i = 0; invocation->operand && (command = command_at(i)); i++) {
        struct str name = str_from(command->name);
        if (str_eat(&name, invocation->command->name) && str_eat(&name, " ") &&
            str_is(name, invocation->operand))
            return true;
    }
    return false;
}

/* `sbom diff` by itself is the SBOM of a sandbox called "diff"; only with more is the word a verb. */
bool invocation_parse(struct invocation *invocation, char **argv, struct err *err)
{
    const struct invocation blank = *invocation;
    bool ok = take_words(invocation, argv, false, err);
    if ((ok && !invocation_option(invocation, "help")) || !operand_is_verb(invocation))
        return ok;
    *invocation = blank;
    return take_words(invocation, argv, true, err);
}
