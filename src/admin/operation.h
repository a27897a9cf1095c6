/* The admin API, as a table. Each operation is a command: its parameters are that command's operands and
 * options, and its answer is what the command prints. The routes, the OpenAPI document and `--server` all
 * read this table. */
#pragma once

#include "audit/admin_token.h"
#include "command/command.h"

#define API_ROOT "/api/v1/"
#define EXIT_CODE_HEADER "Sandgate-Exit-Code"
#define NOTE_HEADER "Sandgate-Note"
#define NEXT_HEADER "Sandgate-Next"

#define FOR_ADMINS ROLE_BIT(ROLE_ADMIN)
#define FOR_ORCHESTRATORS (ROLE_BIT(ROLE_ORCHESTRATOR) | FOR_ADMINS)
#define FOR_CURATORS (ROLE_BIT(ROLE_CURATOR) | FOR_ADMINS)
#define FOR_READERS (ROLE_BIT(ROLE_AUDITOR) | FOR_CURATORS)
#define FOR_ALL_ROLES (FOR_READERS | FOR_ORCHESTRATORS)

enum parameter_kind {
    PARAMETER_TEXT,
    PARAMETER_NUMBER,
    PARAMETER_SWITCH,
    PARAMETER_TEXTS,
    PARAMETER_PAIRS, /* an object, whose members the command takes as KEY=VALUE */
    PARAMETER_FILE,  /* {"name", and "text" or "base64"}; the command reads it by that name */
    PARAMETER_FILES,
    PARAMETER_FILE_OR_TEXT,
    PARAMETER_FILES_OR_TEXTS,
};

#define OPERAND "" /* as a parameter's option */

/* A list of these ends at a null name. */
struct parameter {
    const char *name;
    enum parameter_kind kind;
    const char *option; /* if it is not the name with "-" for "_" */
    const char *help;   /* if it is not the option's */
};
#define PARAMETERS(...) ((const struct parameter[]){ __VA_ARGS__, { 0 } })

/* A list of these ends at a null id. */
struct operation {
    const char *id, *method;
    const char *path; /* below API_ROOT. One segment may be a {name}, which is an operand */
    role_set roles;

    const struct command *commands; /* the list that has it */
    const char *command;
    const char *implies; /* a first operand, or an option as "--lift" or "--evidence=-" */
    /* All that a caller may give. None may name a file of the gate's machine. */
    const struct parameter *parameters;
    /* If set, the body is no JSON but one file of up to this size, which the operand names. */
    int64_t file_max;

    const char *summary;    /* if it is not the command's */
    const char *schema;     /* of the answer, or of each line of it: a name in api/schemas/ */
    const char *media_type; /* if the answer is not one JSON value */
    const char *(*media_type_of)(const struct invocation *); /* if that varies; `media_type` lists them */
    bool creates;
    bool is_housekeeping; /* the log has no entry for its changes, so the gate's output names the caller */
    bool is_slow;         /* it reads a whole log or asks upstreams, so only a few run at once */
};
#define ROUTE(name, verb, route, who) .id = (name), .method = (verb), .path = (route), .roles = (who)
#define RUNS(list, name) .commands = (list), .command = (name)

extern const struct operation package_operations[], grant_operations[], allowlist_operations[],
    denial_operations[], policy_operations[];
extern const struct operation review_operations[];
extern const struct operation sandbox_operations[], token_operations[];
extern const struct operation log_operations[], advisory_operations[], name_operations[], trust_operations[],
    upkeep_operations[], webhook_operations[], status_operations[];
extern const struct parameter log_entry_parameters[];

/* Null at the end of the list of all. `topic` may be null. */
const struct operation *operation_at(size_t position, const char **topic);
const struct command *operation_command(const struct operation *);
/* One of JSON. If not, its parameters are in the query. */
bool operation_takes_body(const struct operation *);
/* "id" for "sandboxes/{id}/close"; empty if it has none. */
struct str operation_placeholder(const struct operation *);
/* Whether the path, below API_ROOT, is this operation's. */
bool operation_matches(const struct operation *, struct str path, struct str *operand);

/* What `implies` stands for. All is null if it is. */
struct implication {
    const char *operand;
    struct given_option option;
};
struct implication operation_implication(const struct operation *);

/* Null for an operand. */
const struct option_spec *parameter_option(const struct operation *, const struct parameter *);
bool parameter_repeats(const struct parameter *);
bool parameter_takes_files(const struct parameter *);
bool parameter_takes_only_files(const struct parameter *);
