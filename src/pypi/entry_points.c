#include "pypi/entry_points.h"

#include "base/text.h"
#include "pypi/layout.h"
#include "pypi/pth.h"

#define SHOWN_MAX 200

static bool in_word(char c)
{
    return ascii_is_alnum(c) || ascii_is_one_of(c, "._+-") || (unsigned char)c >= 0x80;
}

static bool between_words(char c)
{
    return !in_word(c);
}

static bool refuse(struct str name, const char *effect, struct err *err)
{
    struct str shown = utf8_head(name, SHOWN_MAX);
    return err_set(err, ERR_INVALID, "the entry point " STR_FMT " would %s", STR_ARG(shown), effect);
}

/* Some releases of pip take only the last word of a name, so each word must pass. */
static bool check_command(struct arena *arena, struct str name, struct err *err)
{
    if (str_starts(name, "/") || str_starts(name, "\\") || str_starts(str_skip(name, 1), ":"))
        return refuse(name, "be installed outside the scripts folder", err);
    for (struct str rest = name; rest.len; str_eat_while(&rest, between_words)) {
        struct str word = str_eat_while(&rest, in_word);
        struct place place;
        if (str_is(word, ".."))
            return refuse(name, "be installed outside the scripts folder", err);
        if (!layout_place(arena, word, &place, err))
            return false;
        place.area = AREA_SCRIPTS;
        if (layout_role(&place) != ROLE_NONE)
            return refuse(name, "replace a part of Python", err);
    }
    return true;
}

bool entry_points_check(struct arena *arena, struct str text, struct err *err)
{
    bool makes_commands = false;
    for (struct str line; python_next_line(&text, &line);) {
        if (str_starts(line, "[") && str_ends(line, "]"))
            makes_commands = str_contains(line, "console_scripts") || str_contains(line, "gui_scripts");
        else if (makes_commands && !str_starts(line, "#") &&
                 !check_command(arena, str_trim(str_before(line, '=')), err))
            return false;
    }
    return true;
}
