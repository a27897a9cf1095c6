#include "admin/operation.h"

#include <assert.h>

static const struct {
    const char *name;
    const struct operation *operations;
} topics[] = {
    { "Sandboxes", sandbox_operations },    { "Packages", package_operations },
    { "Reviews", review_operations },       { "Grants", grant_operations },
    { "Allowlists", allowlist_operations }, { "Denials", denial_operations },
    { "Policies", policy_operations },      { "Advisories", advisory_operations },
    { "Names", name_operations },           { "Trust", trust_operations },
    { "Status", status_operations },        { "Upkeep", upkeep_operations },
    { "Webhooks", webhook_operations },     { "Log", log_operations },
    { "Tokens", token_operations },
};

const struct operation *operation_at(size_t position, const char **topic)
{
    for (size_t i = 0; i < COUNT(topics); i++) {
        if (topic)
            *topic = topics[i].name;
        for (const struct operation *operation = topics[i].operations; operation->id; operation++)
            if (position-- == 0)
                return operation;
    }
    return NULL;
}

const struct command *operation_command(const struct operation *operation)
{
    return command_named(operation->commands, operation->command);
}

bool operation_takes_body(const struct operation *operation)
{
    return !operation->file_max && strcmp(operation->method, "GET") != 0 &&
           strcmp(operation->method, "DELETE") != 0;
}

struct str operation_placeholder(const struct operation *operation)
{
    struct str before, after = STR_NONE;
    str_cut(str_from(operation->path), '{', &before, &after);
    return str_before(after, '}');
}

bool operation_matches(const struct operation *operation, struct str path, struct str *operand)
{
    struct str pattern = str_from(operation->path), wanted, segment;
    *operand = STR_NONE;
    while (str_next(&pattern, '/', &wanted)) {
        if (!str_next(&path, '/', &segment))
            return false;
        if (str_starts(wanted, "{"))
            *operand = segment;
        else if (!str_eq(wanted, segment))
            return false;
    }
    return !path.len;
}

struct implication operation_implication(const struct operation *operation)
{
    struct str word = str_from(operation->implies), value = STR("");
    if (!str_eat(&word, "--"))
        return (struct implication){ .operand = operation->implies };
    str_cut(word, '=', &word, &value);
    const struct option_spec *spec = command_option(operation_command(operation), word);
    assert(spec);
    return (struct implication){ .option = { spec, value.ptr } };
}

const struct option_spec *parameter_option(const struct operation *operation,
                                           const struct parameter *parameter)
{
    struct buf name = BUF_ON_STACK(64);
    for (const char *at = parameter->option ? parameter->option : parameter->name; *at; at++)
        buf_addc(&name, (char)(*at == '_' ? '-' : *at));
    if (!name.len)
        return NULL;
    const struct option_spec *spec = command_option(operation_command(operation), buf_text(&name));
    assert(spec);
    return spec;
}

bool parameter_repeats(const struct parameter *parameter)
{
    return parameter->kind == PARAMETER_TEXTS || parameter->kind == PARAMETER_PAIRS ||
           parameter->kind == PARAMETER_FILES || parameter->kind == PARAMETER_FILES_OR_TEXTS;
}

bool parameter_takes_files(const struct parameter *parameter)
{
    return parameter_takes_only_files(parameter) || parameter->kind == PARAMETER_FILE_OR_TEXT ||
           parameter->kind == PARAMETER_FILES_OR_TEXTS;
}

bool parameter_takes_only_files(const struct parameter *parameter)
{
    return parameter->kind == PARAMETER_FILE || parameter->kind == PARAMETER_FILES;
}
