#include "admin/api_request.h"

#include "base/encoding.h"
#include "base/scan.h"

#define UPLOADS_MAX 1000
#define NAME_SHOWN_MAX 64

struct reader {
    const struct operation *operation;
    struct visit *visit;
    struct invocation *invocation;
    struct arena *arena;
};

static const struct parameter *find_parameter(const struct operation *operation, struct str name,
                                              struct err *err)
{
    struct buf known = BUF_ON_STACK(400);
    for (const struct parameter *parameter = operation->parameters; parameter && parameter->name;
         parameter++) {
        if (str_is(name, parameter->name))
            return parameter;
        buf_addf(&known, "%s%s", known.len ? ", " : "", parameter->name);
    }
    err_set(err, ERR_INVALID, "there is no parameter \"" STR_FMT "\"; this takes %s",
            STR_ARG(str_head(name, NAME_SHOWN_MAX)), known.len ? known.ptr : "none");
    return NULL;
}

static const char *as_argument(struct arena *arena, struct str value, struct err *err)
{
    if (!value.len || !memchr(value.ptr, '\0', value.len))
        return arena_cstr(arena, value, err);
    err_set(err, ERR_INVALID, "a NUL is no text");
    return NULL;
}

static bool add_operand(struct reader *reader, struct str value, struct err *err)
{
    const char *operand = as_argument(reader->arena, value, err);
    return operand && invocation_add_operand(reader->invocation, operand, err);
}

static bool add_value(struct reader *reader, const struct parameter *parameter, struct str value,
                      struct err *err)
{
    struct invocation *invocation = reader->invocation;
    const struct option_spec *spec = parameter_option(reader->operation, parameter);
    if (invocation->operands.count + invocation->options.count >= API_VALUES_MAX)
        return err_set(err, ERR_TOO_BIG, "a request has at most %d values", API_VALUES_MAX);
    if (!spec)
        return add_operand(reader, value, err);
    if (parameter->kind == PARAMETER_SWITCH) {
        if (!str_is(value, "true"))
            return str_is(value, "false") || err_set(err, ERR_INVALID, "it is true or false");
        value = STR("");
    }
    if (!parameter_repeats(parameter) && invocation_option(invocation, spec->name))
        return err_set(err, ERR_INVALID, "it is given twice");
    struct given_option given = { spec, as_argument(reader->arena, value, err) };
    return given.value && (parameter->kind == PARAMETER_SWITCH || option_check(spec, given.value, err)) &&
           LIST_PUSH(reader->arena, &invocation->options, given, err);
}

static bool read_query(struct reader *reader, struct str query, struct err *err)
{
    for (struct str pair; str_next(&query, '&', &pair);) {
        struct str name = pair, value = STR("true");
        if (!pair.len)
            continue;
        str_cut(pair, '=', &name, &value);
        const struct parameter *parameter = find_parameter(reader->operation, name, err);
        if (!parameter)
            return false;
        if (!form_decode(reader->arena, value, &value, err) || !add_value(reader, parameter, value, err))
            return err_wrap(err, "%s", parameter->name);
    }
    return true;
}

/* A number, true or false stands for its own text. */
static bool read_scalar(struct arena *arena, struct str json, struct str *out, struct err *err)
{
    if (!json.len || scan_is_object(json) || scan_is_array(json) || str_is(json, "null"))
        return err_set(err, ERR_INVALID, "a text belongs here");
    *out = json;
    return !scan_is_string(json) ||
           (scan_text(arena, json, out, err) &&
            (out->len || str_is(json, "\"\"") || err_set(err, ERR_INVALID, "the text is not valid Unicode")));
}

static bool read_content(struct arena *arena, struct str file, struct str *out, struct err *err)
{
    struct str text = scan_get(file, "text"), base64 = scan_get(file, "base64");
    if (!text.len == !base64.len)
        return err_set(err, ERR_INVALID, "a file has \"name\", and either \"text\" or \"base64\"");
    if (text.len)
        return read_scalar(arena, text, out, err);
    char *bytes =
        read_scalar(arena, base64, &base64, err) ? ARENA_NEW(arena, char, base64.len + 1, err) : NULL;
    out->ptr = bytes;
    return bytes && (base64_decode(base64, bytes, base64.len, &out->len) ||
                     err_set(err, ERR_INVALID, "that is not base64"));
}

static bool read_file(struct reader *reader, struct str file, struct str *name, struct err *err)
{
    struct upload upload = { 0 };
    if (!read_content(reader->arena, file, &upload.bytes, err) ||
        !scan_text(reader->arena, scan_get(file, "name"), name, err))
        return false;
    *name = name->len ? *name : STR("-");
    if (!(upload.name = as_argument(reader->arena, *name, err)))
        return false;
    if (reader->visit->uploads.count == UPLOADS_MAX)
        return err_set(err, ERR_TOO_BIG, "a request has at most %d files", UPLOADS_MAX);
    const struct upload *namesake = visit_upload(reader->visit, upload.name);
    if (namesake)
        return str_eq(namesake->bytes, upload.bytes) || err_set(err, ERR_INVALID, "two files have one name");
    return LIST_PUSH(reader->arena, &reader->visit->uploads, upload, err);
}

static bool read_item(struct reader *reader, const struct parameter *parameter, struct str json,
                      struct err *err)
{
    struct str value = STR_NONE;
    bool is_file = (scan_is_object(json) ? parameter_takes_files : parameter_takes_only_files)(parameter);
    return (is_file ? read_file(reader, json, &value, err) : read_scalar(reader->arena, json, &value, err)) &&
           add_value(reader, parameter, value, err);
}

static bool read_pairs(struct reader *reader, const struct parameter *parameter, struct str object,
                       struct err *err)
{
    struct scan_member member;
    for (struct scan scan = scan_object(object); scan_member(&scan, &member);) {
        struct buf pair = buf_start(reader->arena, member.text.len);
        struct str value = STR_NONE;
        if (str_contains(member.name, "="))
            return err_set(err, ERR_INVALID, "a key has no \"=\"");
        if (!read_scalar(reader->arena, member.value, &value, err))
            return false;
        buf_add(&pair, member.name);
        buf_addc(&pair, '=');
        buf_add(&pair, value);
        if (!buf_finish(&pair, &value, err) || !add_value(reader, parameter, value, err))
            return false;
    }
    return true;
}

static bool read_member(struct reader *reader, const struct parameter *parameter, struct str json,
                        struct err *err)
{
    struct str item;
    if (str_is(json, "null"))
        return true;
    if (parameter->kind == PARAMETER_PAIRS && scan_is_object(json))
        return read_pairs(reader, parameter, json, err);
    if (!parameter_repeats(parameter) || !scan_is_array(json))
        return read_item(reader, parameter, json, err);
    for (struct scan scan = scan_array(json); scan_item(&scan, &item);)
        if (!read_item(reader, parameter, item, err))
            return false;
    return true;
}

static bool read_body(struct reader *reader, struct str body, struct err *err)
{
    struct scan_member member;
    str_eat(&body, "\xef\xbb\xbf");
    if (!str_trim(body).len)
        return true;
    if (!scan_document(body, &body, err))
        return err_set(err, ERR_INVALID, "the body: %s", err->text);
    if (!scan_is_object(body))
        return err_set(err, ERR_INVALID, "the body must be a JSON object");
    for (struct scan scan = scan_object(body); scan_member(&scan, &member);) {
        const struct parameter *parameter = find_parameter(reader->operation, member.name, err);
        if (!parameter)
            return false;
        if (!read_member(reader, parameter, member.value, err))
            return err_wrap(err, "%s", parameter->name);
    }
    return true;
}

bool api_request_read(const struct operation *operation, const struct api_request *request,
                      struct visit *visit, struct err *err)
{
    struct invocation *invocation = visit->invocation;
    struct reader reader = { operation, visit, invocation, invocation->arena };
    struct implication implied = operation_implication(operation);
    invocation->command = operation_command(operation);
    if ((implied.operand && !invocation_add_operand(invocation, implied.operand, err)) ||
        (implied.option.spec && !LIST_PUSH(reader.arena, &invocation->options, implied.option, err)) ||
        (request->operand.len && !add_operand(&reader, request->operand, err)) ||
        !read_query(&reader, request->query, err) || !read_body(&reader, request->body, err))
        return false;
    if (operation->file_max && !invocation->operand && !invocation_add_operand(invocation, "upload", err))
        return false;

    /* The only setting that a caller may choose. */
    const struct option_spec *profile = command_option(invocation->command, STR("profile"));
    if (profile && profile->is_setting && invocation_option(invocation, "profile"))
        invocation->settings.profile = invocation_option(invocation, "profile");
    return invocation_check_complete(invocation, err);
}
