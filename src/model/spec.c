#include "model/spec.h"

#include "base/text.h"
#include "model/names.h"
#include "model/npm_spec.h"
#include "model/pep508.h"
#include "model/purl.h"

#define QUOTED_MAX 100

#define ANY_FORM "npm:NAME[@RANGE], pypi:REQUIREMENT or a purl, as in npm:express@5 or pypi:requests==2.32.3"
#define NPM_FORM "npm:NAME[@RANGE], as in npm:express@^5 or npm:@types/node@latest"
#define PYPI_FORM "pypi:REQUIREMENT, as in pypi:requests or pypi:requests[socks]>=2.32"
#define PURL_FORM "pkg:npm/NAME[@VERSION] or pkg:pypi/NAME[@VERSION]"

static bool npm_need(struct arena *arena, struct str name, struct str selector, struct need *out,
                     struct err *err)
{
    if (!npm_need_parse(arena, name, selector, out, err))
        return false;
    if (out->source != FROM_NOWHERE)
        return true;
    return npm_name_check(name.len > 0 ? name : selector, err) &&
           err_set(err, ERR_INVALID, "no version, range or tag follows the name");
}

static bool read_npm(struct arena *arena, struct str text, struct spec *out, struct err *err)
{
    struct str name, selector;
    npm_spec_split(text, &name, &selector);
    out->dialect = &dialect_npm;
    return npm_need(arena, name, selector, &out->need, err);
}

/* A version from before PEP 440, such as "2004d", can only be compared as text. */
static bool pin_python_version(struct arena *arena, struct str version, struct need *need, struct err *err)
{
    struct pep440 parsed;
    bool is_standard = pep440_parse(version, &parsed);
    if (!is_standard && !(version.len > 0 && ascii_is_digit(*version.ptr) && str_is_word(version, ".-_+")))
        return err_set(err, ERR_INVALID, "no version follows the \"@\"");
    need->source = FROM_REGISTRY;
    need->exact = true;
    return arena_printf(arena, &need->range, err, "%s" STR_FMT, is_standard ? "==" : "===", STR_ARG(version));
}

/* PEP 508 takes all that follows an "@" for a URL, but whoever types "requests@2.32" means a version. */
static bool is_meant_as_version(struct str url)
{
    struct pep440 version;
    return pep440_parse(url, &version) || str_is_word(url, "-_") || ascii_is_one_of(*url.ptr, "<>=!^");
}

static bool read_pypi(struct arena *arena, struct str text, struct spec *out, struct err *err)
{
    struct need *need = &out->need;
    out->dialect = &dialect_pypi;
    if (!pep508_need(arena, text, need, err))
        return false;
    return need->source != FROM_URL || !is_meant_as_version(need->range) ||
           pin_python_version(arena, need->range, need, err);
}

static bool npm_need_of_purl(struct arena *arena, const struct purl *purl, struct need *out, struct err *err)
{
    struct str name = purl->name;
    if (purl->namespace.len > 0 &&
        !arena_printf(arena, &name, err, STR_FMT "/" STR_FMT, STR_ARG(purl->namespace), STR_ARG(purl->name)))
        return false;
    if (!npm_spec_is_plain(purl->version))
        return err_set(err, ERR_INVALID, "no version follows the \"@\"");
    return npm_name_check(name, err) && npm_need(arena, name, purl->version, out, err);
}

static bool pypi_need_of_purl(struct arena *arena, const struct purl *purl, struct need *out, struct err *err)
{
    return pypi_name_normalize(arena, purl->name, &out->name, err) &&
           (purl->version.len == 0 || pin_python_version(arena, purl->version, out, err));
}

/* Qualifiers and a subpath say more about a release, but do not make it another. */
static bool read_purl(struct arena *arena, struct str text, struct spec *out, struct err *err)
{
    struct purl purl;
    if (!purl_parse(arena, text, &purl, err))
        return false;
    out->dialect = dialect_named(purl.type);
    if (!out->dialect)
        return err_set(err, ERR_INVALID, "its type is neither npm nor pypi");
    return (out->dialect == &dialect_npm ? npm_need_of_purl : pypi_need_of_purl)(arena, &purl, &out->need,
                                                                                 err);
}

/* Says what is wrong with which text, and how to write it instead. */
static bool explain(struct str text, const char *form, struct err *err)
{
    if (err->kind != ERR_INVALID)
        return false;
    struct err cause = *err;
    struct str quoted = utf8_head(text, QUOTED_MAX);
    return err_set(err, ERR_INVALID, "\"" STR_FMT "%s\": %.200s; write %s", STR_ARG(quoted),
                   quoted.len < text.len ? "..." : "", cause.text, form);
}

static bool read_spec(struct arena *arena, struct str text, struct spec *out, struct err *err)
{
    struct str prefix = STR_NONE, rest = STR_NONE;
    str_cut(text, ':', &prefix, &rest);
    if (str_is_nocase(prefix, dialect_npm.id))
        return read_npm(arena, str_trim(rest), out, err) || explain(text, NPM_FORM, err);
    if (str_is_nocase(prefix, dialect_pypi.id))
        return read_pypi(arena, str_trim(rest), out, err) || explain(text, PYPI_FORM, err);
    if (str_is_nocase(prefix, "pkg"))
        return read_purl(arena, text, out, err) || explain(text, PURL_FORM, err);
    err_set(err, ERR_INVALID, "it starts with no known ecosystem");
    return explain(text, ANY_FORM, err);
}

bool spec_parse(struct arena *arena, struct str text, struct spec *out, struct err *err)
{
    if (text.len > SPEC_TEXT_MAX) {
        err_set(err, ERR_INVALID, "it is longer than %zu bytes", SPEC_TEXT_MAX);
        return explain(text, ANY_FORM, err);
    }
    struct spec spec = { .need = { .kind = NEED_REQUIRED, .source = FROM_REGISTRY } };
    if (!read_spec(arena, str_trim(text), &spec, err))
        return false;
    *out = spec;
    return true;
}

bool spec_parse_to_check(struct arena *arena, struct str text, struct spec *out, struct err *err)
{
    return spec_parse(arena, text, out, err) &&
           (out->need.source != FROM_FOLDER ||
            err_set(err, ERR_INVALID,
                    "a SPEC names a package, not a folder; check a project by its manifest"));
}
