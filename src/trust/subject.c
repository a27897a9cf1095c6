#include "trust/subject.h"

#include "base/text.h"
#include "model/dist_file.h"
#include "model/names.h"
#include "model/purl.h"

#define NAME_SHOWN_MAX 120

bool subject_check_bytes(const struct subject *subject, struct err *err)
{
    return subject->is_artifact ||
           err_set(err, ERR_MISMATCH,
                   "it is about other bytes: the subject does not have this file's digest");
}

static bool refuse_name(const struct subject *subject, const char *noun, struct err *err)
{
    return err_set(err, ERR_MISMATCH, "it is about another %s: " STR_FMT, noun,
                   STR_ARG(utf8_head(subject->name, NAME_SHOWN_MAX)));
}

static bool is_npm_release(const struct purl *purl, const struct artifact *artifact)
{
    struct str scope = STR_NONE, name = artifact->name;
    str_cut(name, '/', &scope, &name);
    return str_is(purl->type, "npm") && !purl->qualifier_count && !purl->subpath.len &&
           (!name.len || (str_eq(purl->namespace, scope) && str_eq(purl->name, name))) &&
           (!artifact->version.len || str_eq(purl->version, artifact->version));
}

bool subject_check_npm(struct arena *arena, const struct subject *subject, const struct artifact *artifact,
                       struct err *err)
{
    struct purl purl;
    if (!purl_parse(arena, subject->name, &purl, err))
        return err_wrap(err, "the subject's name");
    return (is_npm_release(&purl, artifact) || refuse_name(subject, "package", err)) &&
           subject_check_bytes(subject, err);
}

/* Tags are sets: "py2.py3" is "py3.py2". */
static bool has_all_tags(struct str tags, struct str wanted)
{
    for (struct str tag; str_next(&wanted, '.', &tag);) {
        bool found = false;
        for (struct str rest = tags, own; !found && str_next(&rest, '.', &own);)
            found = str_eq_nocase(own, tag);
        if (!found)
            return false;
    }
    return true;
}

static bool are_same_tags(struct str a, struct str b)
{
    return has_all_tags(a, b) && has_all_tags(b, a);
}

static bool are_same_project(struct str a, struct str b)
{
    struct buf first = BUF_ON_STACK(DIST_FILE_NAME_MAX), second = BUF_ON_STACK(DIST_FILE_NAME_MAX);
    buf_add_pypi_name(&first, a);
    buf_add_pypi_name(&second, b);
    return !first.failure && !second.failure && str_eq(buf_text(&first), buf_text(&second));
}

static bool are_same_file(struct str first, struct str second)
{
    struct dist_file a, b;
    struct err ignored;
    return str_eq(first, second) ||
           (dist_file_parse(first, &a, &ignored) && dist_file_parse(second, &b, &ignored) &&
            str_eq(str_after_last(first, '.'), str_after_last(second, '.')) &&
            are_same_project(a.name, b.name) && pep440_compare(&a.version, &b.version) == 0 &&
            str_eq(a.build, b.build) && are_same_tags(a.tags.python, b.tags.python) &&
            are_same_tags(a.tags.abi, b.tags.abi) && are_same_tags(a.tags.platform, b.tags.platform));
}

static bool is_file_of(struct str file_name, struct str project, struct str version_text)
{
    struct dist_file file;
    struct pep440 version;
    return dist_file_identify(file_name, project, &file) &&
           (!version_text.len ||
            (pep440_parse_escaped(version_text, &version) && pep440_compare(&file.version, &version) == 0));
}

bool subject_check_python(struct arena *arena, const struct subject *subject, const struct artifact *artifact,
                          struct err *err)
{
    struct str project = STR_NONE;
    if (artifact->name.len && !pypi_name_normalize(arena, artifact->name, &project, err))
        return false;
    if (project.len && !is_file_of(subject->name, project, artifact->version))
        return refuse_name(subject, "package", err);
    if (artifact->file_name.len && !are_same_file(subject->name, artifact->file_name))
        return refuse_name(subject, "file", err);
    return subject_check_bytes(subject, err);
}
