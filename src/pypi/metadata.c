#include "pypi/metadata.h"

#include "model/names.h"

#define LICENSE_LINE_MAX 100 /* anything longer is the licence's text, not its name */
#define LABEL_MAX 32
#define REQUIREMENTS_MAX 10000
#define ESSENTIALS_MAX (4 * MIB)

struct field {
    struct str name, value;
    bool has_colon;
};

/* A value goes on over indented lines. False at the empty line before the description. */
static bool next_field(struct str *rest, struct field *field)
{
    struct str line, continuation;
    if (!str_next(rest, '\n', &line) || line.len == 0 || str_is(line, "\r"))
        return false;
    *field = (struct field){ .value = line };
    field->has_colon = str_cut(line, ':', &field->name, &field->value);
    while (rest->len && ascii_is_one_of(*rest->ptr, " \t") && str_next(rest, '\n', &continuation))
        field->value.len += 1 + continuation.len;
    field->value = str_trim(field->value);
    return true;
}

static bool add_values(struct arena *arena, struct str text, const char *name, str_list *values,
                       struct err *err)
{
    for (struct field field; next_field(&text, &field);)
        if (str_is_nocase(str_trim(field.name), name) && !LIST_PUSH(arena, values, field.value, err))
            return false;
    return true;
}

static bool is_lone_return(struct str text, size_t at)
{
    return text.ptr[at] == '\r' && !str_starts(str_skip(text, at), "\r\n");
}

static bool headers_have_lone_return(struct str text)
{
    struct str rest = text;
    for (struct field field; next_field(&rest, &field);)
        continue;
    for (size_t i = 0; i < text.len - rest.len; i++)
        if (is_lone_return(text, i))
            return true;
    return false;
}

static bool end_lines_at_returns(struct arena *arena, struct str *text, struct err *err)
{
    struct buf lines = buf_start(arena, text->len);
    for (size_t i = 0; i < text->len; i++)
        buf_addc(&lines, (char)(is_lone_return(*text, i) ? '\n' : text->ptr[i]));
    return buf_finish(&lines, text, err);
}

/* A carriage return on its own ends a line for Python's parser, and is a space for some others. */
bool metadata_values(struct arena *arena, struct str text, const char *name, str_list *out, struct err *err)
{
    str_eat(&text, "\xef\xbb\xbf");
    *out = (str_list){ 0 };
    if (!add_values(arena, text, name, out, err))
        return false;
    return !headers_have_lone_return(text) ||
           (end_lines_at_returns(arena, &text, err) && add_values(arena, text, name, out, err));
}

static void add_header(struct buf *headers, const char *name, struct str value)
{
    buf_addf(headers, "%s: ", name);
    for (size_t i = 0; i < value.len; i++)
        buf_addc(headers, (char)(ascii_is_control(value.ptr[i]) ? ' ' : value.ptr[i]));
    buf_addc(headers, '\n');
}

bool metadata_essentials(struct arena *arena, struct str text, struct str *out, struct err *err)
{
    static const char *const names[] = { "Metadata-Version", "Name", "Version", "Requires-Dist" };
    struct buf headers = buf_start(arena, ESSENTIALS_MAX);
    for (size_t i = 0; i < COUNT(names); i++) {
        str_list values;
        if (!metadata_values(arena, text, names[i], &values, err))
            return false;
        for (size_t j = 0; j < values.count; j++)
            add_header(&headers, names[i], values.items[j]);
    }
    return buf_finish(&headers, out, err) || err_wrap(err, "the metadata's requirements");
}

static bool in_name(char c)
{
    return ascii_is_alnum(c) || ascii_is_one_of(c, "._-");
}

static bool add_requirement(struct arena *arena, struct str text, struct declared *declared, struct err *err)
{
    struct dependency dependency = { .kind = str_contains(text, ";") ? "conditional" : "required" };
    if (declared->dependencies.count == REQUIREMENTS_MAX ||
        !pypi_name_normalize(arena, str_eat_while(&text, in_name), &dependency.name, err)) {
        declared->dependencies_known = false;
        return true;
    }
    dependency.spec = str_trim(text);
    return LIST_PUSH(arena, &declared->dependencies, dependency, err);
}

/* "Source Code" and "source-code" are one label (PEP 753). */
static bool is_label(struct str written, const char *const labels[], size_t count)
{
    struct buf label = BUF_ON_STACK(LABEL_MAX);
    for (size_t i = 0; i < written.len; i++)
        if (ascii_is_alnum(written.ptr[i]))
            buf_addc(&label, ascii_lower(written.ptr[i]));
    return str_is_any(buf_text(&label), labels, count);
}

static void read_project_url(struct str value, struct declared *out)
{
    static const char *const sources[] = { "source", "sourcecode", "repository", "code", "github", "gitlab" };
    static const char *const homes[] = { "homepage", "home" };
    struct str label, url;
    if (!str_cut(value, ',', &label, &url))
        return;
    if (!out->repository.len && is_label(label, sources, COUNT(sources)))
        out->repository = str_trim(url);
    if (!out->homepage.len && is_label(label, homes, COUNT(homes)))
        out->homepage = str_trim(url);
}

static void read_origin(struct field field, struct declared *out)
{
    const struct {
        const char *name;
        struct str *value;
    } plain[] = {
        { "Author", &out->author.name },         { "Author-email", &out->author.email },
        { "Maintainer", &out->maintainer.name }, { "Maintainer-email", &out->maintainer.email },
        { "Home-page", &out->homepage },
    };
    for (size_t i = 0; i < COUNT(plain); i++)
        if (str_is_nocase(field.name, plain[i].name) && !str_is(field.value, "UNKNOWN"))
            *plain[i].value = field.value;
    if (str_is_nocase(field.name, "Project-URL"))
        read_project_url(field.value, out);
}

bool metadata_declare(struct arena *arena, struct str text, struct declared *out, struct err *err)
{
    struct str expression = STR_NONE, license = STR_NONE, classifier = STR_NONE;
    size_t classifiers = 0;
    *out = (struct declared){ .dependencies_known = true };
    for (struct field field; next_field(&text, &field) && field.has_colon;) {
        if (str_is_nocase(field.name, "Requires-Dist") && !add_requirement(arena, field.value, out, err))
            return false;
        read_origin(field, out);
        if (str_is_nocase(field.name, "License-Expression"))
            expression = field.value;
        if (str_is_nocase(field.name, "License") && field.value.len <= LICENSE_LINE_MAX &&
            !str_has_control(field.value) && !str_is(field.value, "UNKNOWN"))
            license = field.value;
        if (str_is_nocase(field.name, "Classifier") && str_starts(field.value, "License ::") &&
            !str_ends(field.value, "OSI Approved")) {
            classifier = str_trim(str_after_last(field.value, ':'));
            classifiers++;
        }
    }
    /* Several classifiers do not say whether they are a choice or all apply. */
    out->license = expression.len     ? expression
                   : license.len      ? license
                   : classifiers == 1 ? classifier
                                      : STR_NONE;
    return true;
}
