#include "model/dist_file.h"

#include "base/text.h"
#include "model/names.h"

#define FILE_NAME_PUNCTUATION "._-+!"

static const char *const sdist_extensions[] = { ".tar.gz", ".zip", ".tgz", ".tar.bz2", ".tar.xz", ".tar" };

/* Cuts a wheel's name, without ".whl", into its five or six fields. */
static bool split_wheel(struct str stem, struct dist_file *file)
{
    file->kind = DIST_WHEEL;
    if (!str_cut_last(stem, '-', &stem, &file->tags.platform) ||
        !str_cut_last(stem, '-', &stem, &file->tags.abi) ||
        !str_cut_last(stem, '-', &stem, &file->tags.python) ||
        !str_cut(stem, '-', &file->name, &file->version_text))
        return false;
    if (str_cut(file->version_text, '-', &file->version_text, &file->build) &&
        (!str_is_digits(str_head(file->build, 1)) || str_contains(file->build, "-")))
        return false;
    return file->tags.python.len > 0 && file->tags.abi.len > 0 && file->tags.platform.len > 0;
}

/* Like str_is_word, but takes all beyond ASCII for letters, as the wheel format allows those. */
static bool is_unicode_word(struct str text, const char *others)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if ((unsigned char)c < 0x80 && !ascii_is_alnum(c) && !ascii_is_one_of(c, others))
            return false;
    }
    return text.len > 0 && utf8_is_valid(text);
}

static bool is_tag_set(struct str set, bool digit_may_lead)
{
    if (str_ends(set, "."))
        return false;
    for (struct str tag; str_next(&set, '.', &tag);)
        if (tag.len == 0 || !str_is_word(tag, "_") || (!digit_may_lead && ascii_is_digit(tag.ptr[0])))
            return false;
    return true;
}

static bool parse_wheel(struct str stem, struct dist_file *file, struct err *err)
{
    if (!split_wheel(stem, file))
        return err_set(err, ERR_INVALID, "a wheel is named NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl");
    if (!is_unicode_word(file->name, "._") || str_contains(file->name, "__"))
        return err_set(err, ERR_INVALID, "the wheel's name does not start with an escaped project name");
    if (!is_tag_set(file->tags.python, false) || !is_tag_set(file->tags.abi, true) ||
        !is_tag_set(file->tags.platform, true))
        return err_set(err, ERR_INVALID, "the wheel's name has a malformed tag");
    return true;
}

static bool parse_sdist(struct str stem, struct dist_file *file, struct err *err)
{
    file->kind = DIST_SDIST;
    return (str_cut_last(stem, '-', &file->name, &file->version_text) &&
            is_unicode_word(file->name, "._-")) ||
           err_set(err, ERR_INVALID, "a source distribution is named NAME-VERSION.tar.gz");
}

static bool parse_stem(struct str file_name, struct dist_file *file, struct err *err)
{
    if (str_eat_suffix(&file_name, ".whl"))
        return parse_wheel(file_name, file, err);
    if (str_eat_suffix(&file_name, ".tar.gz") || str_eat_suffix(&file_name, ".zip"))
        return parse_sdist(file_name, file, err);
    return err_set(err, ERR_INVALID, "the file name does not end in .whl, .tar.gz or .zip");
}

bool dist_file_parse(struct str file_name, struct dist_file *out, struct err *err)
{
    struct dist_file file = { 0 };
    if (file_name.len > DIST_FILE_NAME_MAX)
        return err_set(err, ERR_TOO_BIG, "the file name is longer than %d bytes", DIST_FILE_NAME_MAX);
    if (!is_unicode_word(file_name, FILE_NAME_PUNCTUATION))
        return err_set(err, ERR_INVALID,
                       "a file name holds only letters, digits and the characters " FILE_NAME_PUNCTUATION);
    if (!parse_stem(file_name, &file, err))
        return false;
    if (!pep440_parse(file.version_text, &file.version))
        return err_set(err, ERR_INVALID, "the file name has no PEP 440 version");
    *out = file;
    return true;
}

static bool names_project(struct str name, struct str project)
{
    struct buf normal = BUF_ON_STACK(DIST_FILE_NAME_MAX);
    buf_add_pypi_name(&normal, name);
    return name.len > 0 && str_eq(buf_text(&normal), project);
}

static bool identify_wheel(struct str stem, struct str project, struct dist_file *file)
{
    return split_wheel(stem, file) && names_project(file->name, project) &&
           pep440_parse_escaped(file->version_text, &file->version);
}

/* Name and version may both hold hyphens, so only the project tells where one ends. */
static bool identify_sdist(struct str stem, struct str project, struct dist_file *file)
{
    file->kind = DIST_SDIST;
    for (size_t i = 0; i < stem.len; i++) {
        file->name = str_head(stem, i);
        file->version_text = str_skip(stem, i + 1);
        if (stem.ptr[i] == '-' && names_project(file->name, project))
            return pep440_parse(file->version_text, &file->version);
    }
    return false;
}

static bool identify(struct str file_name, struct str project, struct dist_file *file)
{
    if (str_eat_suffix(&file_name, ".whl"))
        return identify_wheel(file_name, project, file);
    for (size_t i = 0; i < COUNT(sdist_extensions); i++)
        if (str_eat_suffix(&file_name, sdist_extensions[i]))
            return identify_sdist(file_name, project, file);
    return false;
}

bool dist_file_identify(struct str file_name, struct str project, struct dist_file *out)
{
    struct dist_file file = { 0 };
    if (file_name.len > DIST_FILE_NAME_MAX || !str_is_word(file_name, FILE_NAME_PUNCTUATION) ||
        !identify(file_name, project, &file))
        return false;
    *out = file;
    return true;
}
