#include "pypi/layout.h"

#include "base/buf.h"

#define FITS(text, ...) fits_any((text), (const char *const[]){ __VA_ARGS__, NULL })

static bool fits_any(struct str text, const char *const globs[])
{
    for (; *globs; globs++)
        if (str_glob(str_from(*globs), text))
            return true;
    return false;
}

static bool in_segment(char c)
{
    return c != '/' && c != '\\';
}

static bool is_slash(char c)
{
    return !in_segment(c);
}

/* Passes over empty segments and ".". */
static bool next_segment(struct str *rest, struct str *segment)
{
    do {
        *segment = str_eat_while(rest, in_segment);
        str_eat_while(rest, is_slash);
    } while (rest->len && (!segment->len || str_is(*segment, ".")));
    return segment->len && !str_is(*segment, ".");
}

/* Windows takes "a.pth. " and "a.pth::$DATA" for "a.pth", and macOS folds a few letters into ASCII. */
static void add_plain_segment(struct buf *plain, struct str segment)
{
    static const char *const folds[][2] = {
        { "\u017f", "s" }, { "\u212a", "k" }, { "\ufb05", "st" }, { "\ufb06", "st" }
    };
    str_eat_suffix(&segment, "::$DATA");
    while (str_eat_suffix(&segment, ".") || str_eat_suffix(&segment, " "))
        continue;
    while (segment.len) {
        size_t fold = (unsigned char)segment.ptr[0] < 0x80 ? COUNT(folds) : 0;
        while (fold < COUNT(folds) && !str_eat(&segment, folds[fold][0]))
            fold++;
        if (fold < COUNT(folds)) {
            buf_adds(plain, folds[fold][1]);
        } else {
            buf_addc(plain, ascii_lower(segment.ptr[0]));
            segment = str_skip(segment, 1);
        }
    }
}

/* It has a segment for each of the path's. */
static bool make_plain(struct arena *arena, struct str path, struct str *out, struct err *err)
{
    struct buf plain = buf_start(arena, path.len + 1);
    for (struct str segment; next_segment(&path, &segment);) {
        size_t start = plain.len;
        add_plain_segment(&plain, segment);
        buf_adds(&plain, plain.len == start ? "_" : "");
        buf_adds(&plain, path.len ? "/" : "");
    }
    return buf_finish(&plain, out, err);
}

/* Takes the first folder off, or gives nothing if only the file's name is left. */
static struct str descend(struct place *place)
{
    struct str folder, spelled;
    if (!str_cut(place->plain, '/', &folder, &place->plain))
        return STR_NONE;
    next_segment(&place->path, &spelled);
    return folder;
}

static struct place place_data(struct place place)
{
    place.area = AREA_PREFIX;
    place.placement = PLACED_AS_DATA;
    struct place inner = place;
    bool at_top = true;
    for (struct str folder; (folder = descend(&inner)).len; at_top &= FITS(folder, "local", "usr")) {
        bool is_site = FITS(folder, "site-packages", "dist-packages", "site-python");
        if (is_site || (at_top && FITS(folder, "bin", "scripts"))) {
            inner.area = is_site ? AREA_SITE : AREA_SCRIPTS;
            return inner;
        }
    }
    return place;
}

/* pip takes every folder whose name ends in .data for the wheel's own. */
bool layout_place(struct arena *arena, struct str member, struct place *out, struct err *err)
{
    *out = (struct place){ .area = AREA_SITE, .placement = PLACED_AT_ROOT, .path = member };
    if (!make_plain(arena, member, &out->plain, err))
        return false;
    struct place inner = *out;
    if (!str_ends(descend(&inner), ".data"))
        return true;
    struct str scheme = descend(&inner);
    inner.placement = PLACED_BY_SCHEME;
    inner.area = str_is(scheme, "scripts")   ? AREA_SCRIPTS
                 : str_is(scheme, "headers") ? AREA_HEADERS
                                             : AREA_SITE;
    if (str_is(scheme, "data"))
        *out = place_data(inner);
    else if (FITS(scheme, "purelib", "platlib", "scripts", "headers"))
        *out = inner;
    return true;
}

static bool is_module_file(struct str name)
{
    return FITS(name, "*.py", "*.pyw", "*.pyc", "*.pyo", "*.so", "*.pyd");
}

/* The top-level module that a file belongs to, if any. */
static struct str module_of(struct str plain)
{
    struct str folder, below;
    str_eat(&plain, "__pycache__/");
    if (str_cut(plain, '/', &folder, &below))
        return folder;
    return is_module_file(plain) ? str_before(plain, '.') : STR_NONE;
}

/* The last two are imported by what is there already: the .pth file of uv's and virtualenv's environments,
 * and Debian's sitecustomize. */
bool layout_is_startup_module(struct str plain)
{
    return FITS(module_of(plain), "sitecustomize", "usercustomize", "sitecustomizemodule",
                "usercustomizemodule", "_virtualenv", "apport_python_hook");
}

static bool in_version(char c)
{
    return ascii_is_digit(c) || c == '.';
}

/* "python3.13t", "pythonw.exe", "pypy3" */
static bool is_interpreter(struct str name)
{
    if (!str_eat_suffix(&name, ".exe") && !str_eat_suffix(&name, ".py"))
        str_eat_suffix(&name, ".dll");
    if (!str_eat(&name, "python") && !str_eat(&name, "pypy") && !str_eat(&name, "graalpy"))
        return false;
    str_eat(&name, "w");
    bool has_version = str_eat_while(&name, in_version).len > 0;
    return !name.len || (has_version && FITS(name, "t", "d", "td", "m", "w"));
}

static enum role role_in_site(struct str plain)
{
    if (layout_is_startup_module(plain))
        return ROLE_STARTUP;
    if (str_contains(plain, "/"))
        return ROLE_NONE;
    return str_ends(plain, ".pth") ? ROLE_PTH : str_ends(plain, ".start") ? ROLE_START : ROLE_NONE;
}

static enum role role_beside_interpreter(struct str plain)
{
    if (layout_is_startup_module(plain))
        return ROLE_STARTUP;
    if (str_contains(plain, "/"))
        return ROLE_NONE;
    if (is_interpreter(plain))
        return ROLE_INTERPRETER;
    return FITS(plain, "pyvenv.cfg", "pybuilddir.txt", "*._pth", "python*.zip") ? ROLE_STARTUP : ROLE_NONE;
}

/* On Windows the standard library is in Lib itself, which honest wheels use for other things too. */
static bool is_core_of_python(struct str plain)
{
    struct str folder, below;
    if (!str_cut(plain, '/', &folder, &below)) {
        if (FITS(plain, "python*.zip", "libpython*.so*", "libpython*.dylib", "libpypy*"))
            return true;
    } else if (FITS(folder, "python2.*", "python3.*", "pypy2*", "pypy3*")) {
        return is_module_file(below);
    } else if (FITS(folder, "python*", "pypy*") && layout_is_startup_module(below)) {
        return true;
    }
    return layout_is_startup_module(plain) ||
           FITS(module_of(plain), "site", "os", "encodings", "codecs", "io", "abc", "stat", "ntpath",
                "genericpath", "locale", "_collections_abc", "_sitebuiltins");
}

/* The prefix is itself a site folder on Windows, and under pip's --target. */
static enum role role_in_prefix(struct str plain)
{
    struct str folder, below;
    str_eat(&plain, "usr/");
    str_eat(&plain, "local/");
    if (str_cut(plain, '/', &folder, &below) && FITS(folder, "lib", "lib32", "lib64", "dlls"))
        return is_core_of_python(below) ? ROLE_STARTUP : ROLE_NONE;
    if (FITS(plain, "lib-python/*", "lib_pypy/*"))
        return ROLE_STARTUP;
    enum role role = role_in_site(plain);
    return role ? role : role_beside_interpreter(plain);
}

enum role layout_role(const struct place *place)
{
    switch (place->area) {
    case AREA_SITE:
        return role_in_site(place->plain);
    case AREA_SCRIPTS:
        return role_beside_interpreter(place->plain);
    case AREA_HEADERS:
        return layout_is_startup_module(place->plain) ? ROLE_STARTUP : ROLE_NONE;
    case AREA_PREFIX:
        break;
    }
    return role_in_prefix(place->plain);
}

struct str layout_folder(struct str path)
{
    struct str folder = STR_NONE, name;
    str_cut_last(path, '/', &folder, &name);
    return folder;
}

bool layout_join(struct arena *arena, struct str folder, struct str path, struct str *out, struct err *err)
{
    struct buf joined = buf_start(arena, folder.len + 1 + path.len);
    buf_add(&joined, folder);
    for (struct str segment; next_segment(&path, &segment);) {
        if (!str_is(segment, "..")) {
            buf_adds(&joined, joined.len ? "/" : "");
            buf_add(&joined, segment);
        } else if (joined.len) {
            joined.len = layout_folder(buf_text(&joined)).len;
        } else {
            break;
        }
    }
    return buf_finish(&joined, out, err);
}
