#include "admin/openapi.h"

#include "admin/operation.h"
#include "base/embedded.h"
#include "base/emit.h"
#include "base/scan.h"
#include "base/units.h"

#define DOCUMENT_MAX (4 * MIB)

extern const struct embedded_file api_frame[], api_schemas[];

static void emit_ref(struct buf *json, const char *name, const char *section, const char *target)
{
    struct buf ref = BUF_ON_STACK(128);
    buf_addf(&ref, "#/components/%s/%s", section, target);
    emit_object(json, name);
    emit_str(json, "$ref", buf_text(&ref));
    emit_object_end(json);
}

static void emit_choices(struct buf *json, const struct option_spec *spec)
{
    struct str choices = spec ? option_choices(spec) : STR_NONE, choice;
    if (!choices.len)
        return;
    emit_array(json, "enum");
    while (str_next(&choices, '|', &choice))
        emit_str(json, NULL, choice);
    emit_array_end(json);
}

static void emit_shape(struct buf *json, const struct operation *operation, const struct parameter *parameter)
{
    static const char *const shapes[] = {
        [PARAMETER_TEXT] = "\"type\":\"string\"",
        [PARAMETER_NUMBER] = "\"type\":\"integer\"",
        [PARAMETER_SWITCH] = "\"type\":\"boolean\"",
        [PARAMETER_TEXTS] = "\"type\":\"array\",\"items\":{\"type\":\"string\"}",
        [PARAMETER_PAIRS] =
            "\"type\":\"object\",\"additionalProperties\":{\"type\":[\"string\",\"integer\"]}",
        [PARAMETER_FILE] = "\"$ref\":\"#/components/schemas/File\"",
        [PARAMETER_FILES] = "\"type\":\"array\",\"items\":{\"$ref\":\"#/components/schemas/File\"}",
        [PARAMETER_FILE_OR_TEXT] = "\"$ref\":\"#/components/schemas/FileOrText\"",
        [PARAMETER_FILES_OR_TEXTS] =
            "\"type\":\"array\",\"items\":{\"$ref\":\"#/components/schemas/FileOrText\"}",
    };
    const struct option_spec *spec = parameter_option(operation, parameter);
    emit_json(json, NULL, str_from(shapes[parameter->kind]));
    emit_optional(json, "description", str_from(parameter->help || !spec ? parameter->help : spec->help));
    emit_choices(json, parameter->kind == PARAMETER_TEXT ? spec : NULL);
}

static void emit_parameters(struct buf *json, const struct operation *operation)
{
    struct str placeholder = operation_placeholder(operation);
    emit_array(json, "parameters");
    if (placeholder.len) {
        emit_object(json, NULL);
        emit_str(json, "name", placeholder);
        emit_json(json, NULL, STR("\"in\":\"path\",\"required\":true,\"schema\":{\"type\":\"string\"}"));
        emit_object_end(json);
    }
    for (const struct parameter *at = operation->parameters;
         !operation_takes_body(operation) && at && at->name; at++) {
        emit_object(json, NULL);
        emit_cstr(json, "name", at->name);
        emit_cstr(json, "in", "query");
        emit_object(json, "schema");
        emit_shape(json, operation, at);
        emit_object_end(json);
        emit_object_end(json);
    }
    emit_array_end(json);
}

static void emit_request_body(struct buf *json, const struct operation *operation)
{
    buf_adds(json, ",\"requestBody\":{\"content\":{\"application/json\":{\"schema\":"
                   "{\"type\":\"object\",\"additionalProperties\":false,\"properties\":{");
    for (const struct parameter *at = operation->parameters; at->name; at++) {
        emit_object(json, at->name);
        emit_shape(json, operation, at);
        emit_object_end(json);
    }
    buf_adds(json, "}}}}}");
}

/* The schema goes with the first media type. */
static void emit_content(struct buf *json, const struct operation *operation)
{
    struct str types = str_from(operation->media_type ? operation->media_type : "application/json"), type;
    emit_object(json, "content");
    for (bool is_first = true; str_next(&types, ',', &type); is_first = false) {
        emit_name(json, str_trim(str_before(type, ';')));
        emit_object(json, NULL);
        if (is_first && operation->schema)
            emit_ref(json, "schema", "schemas", operation->schema);
        emit_object_end(json);
    }
    emit_object_end(json);
}

static void emit_responses(struct buf *json, const struct operation *operation)
{
    emit_object(json, "responses");
    emit_object(json, operation->creates ? "201" : "200");
    emit_cstr(json, "description", "What the command prints with --json.");
    emit_object(json, "headers");
    emit_ref(json, EXIT_CODE_HEADER, "headers", "ExitCode");
    emit_ref(json, NOTE_HEADER, "headers", "Note");
    emit_ref(json, NEXT_HEADER, "headers", "Next");
    emit_object_end(json);
    emit_content(json, operation);
    emit_object_end(json);
    emit_ref(json, "default", "responses", "Error");
    emit_object_end(json);
}

static void emit_operation(struct buf *json, const struct operation *operation, const char *topic)
{
    struct buf method = BUF_ON_STACK(16), command = BUF_ON_STACK(128);
    for (const char *at = operation->method; *at; at++)
        buf_addc(&method, ascii_lower(*at));
    buf_addf(&command, "%s%s%s", operation->command, operation->implies ? " " : "",
             operation->implies ? operation->implies : "");
    emit_object(json, method.ptr);
    emit_cstr(json, "operationId", operation->id);
    emit_cstr(json, "summary",
              operation->summary ? operation->summary : operation_command(operation)->summary);
    emit_array(json, "tags");
    emit_cstr(json, NULL, topic);
    emit_array_end(json);
    emit_str(json, "x-command", buf_text(&command));
    emit_array(json, "x-roles");
    for (enum role role = ROLE_ORCHESTRATOR; role <= ROLE_ADMIN; role++)
        if (operation->roles & ROLE_BIT(role))
            emit_cstr(json, NULL, role_name(role));
    emit_array_end(json);
    emit_parameters(json, operation);
    if (operation_takes_body(operation) && operation->parameters)
        emit_request_body(json, operation);
    if (operation->file_max)
        buf_addf(json,
                 ",\"requestBody\":{\"description\":\"The file itself, of up to %s.\",\"required\":true,"
                 "\"content\":{\"application/octet-stream\":{}}}",
                 size_text(operation->file_max).text);
    emit_responses(json, operation);
    emit_object_end(json);
}

static size_t first_with_path(const char *path)
{
    size_t position = 0;
    while (strcmp(operation_at(position, NULL)->path, path) != 0)
        position++;
    return position;
}

static void emit_path(struct buf *json, const char *path)
{
    struct buf name = BUF_ON_STACK(128);
    const struct operation *operation;
    const char *topic;
    buf_addf(&name, API_ROOT "%s", path);
    emit_object(json, name.ptr);
    for (size_t i = 0; (operation = operation_at(i, &topic)); i++)
        if (strcmp(operation->path, path) == 0)
            emit_operation(json, operation, topic);
    emit_object_end(json);
}

/* The files are laid out for people, and emit.h finds its commas only in compact text. */
static void add_compact(struct buf *json, struct str text)
{
    bool in_string = false, is_escaped = false;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (in_string || !ascii_is_space(c))
            buf_addc(json, c);
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
    }
}

static void emit_members(struct buf *json, struct str object)
{
    struct scan_member member;
    for (struct scan scan = scan_object(str_trim(object)); scan_member(&scan, &member);) {
        emit_name(json, member.name);
        add_compact(json, member.value);
    }
}

static void emit_components(struct buf *json, struct str frame)
{
    emit_object(json, "components");
    emit_members(json, scan_get(frame, "components"));
    emit_object(json, "schemas");
    for (const struct embedded_file *file = api_schemas; file->name; file++)
        emit_members(json, file->text);
    emit_object_end(json);
    emit_object_end(json);
}

bool openapi_write(struct arena *arena, struct str *out, struct err *err)
{
    struct buf json = buf_start(arena, DOCUMENT_MAX), indented = buf_start(arena, DOCUMENT_MAX);
    struct str frame = str_trim(api_frame[0].text), compact;
    const struct operation *operation;
    emit_object(&json, NULL);
    emit_members(&json, scan_get(frame, "head"));
    emit_object(&json, "paths");
    for (size_t i = 0; (operation = operation_at(i, NULL)); i++)
        if (first_with_path(operation->path) == i)
            emit_path(&json, operation->path);
    emit_members(&json, scan_get(frame, "paths"));
    emit_object_end(&json);
    emit_components(&json, frame);
    emit_object_end(&json);
    if (!buf_finish(&json, &compact, err))
        return false;
    buf_add_indented_json(&indented, compact);
    return buf_finish(&indented, out, err);
}
