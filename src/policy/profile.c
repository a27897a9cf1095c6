#include "policy/profile.h"

#include "base/conf_keys.h"
#include "base/embedded.h"
#include "base/fs.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define PROFILES_MAX 1024
#define PROFILE_NAME_MAX 64
#define ALL_RULES (RULE_BIT(RULE_COUNT) - 1)

DEFINE_AUTO(DIR *, closedir);

extern const struct embedded_file shipped_profiles[];

enum mode {
    MODE_ENFORCE,
    MODE_AUDIT,
};

/* A profile as its file has it. */
struct draft {
    int mode, unknown_age;
    rule_set audit_rules;
    int64_t min_version_age_ms, min_package_age_ms;
    union {
        int choice;
        int64_t duration_ms;
        conf_items list;
    } unenforced; /* checked, then dropped */
};

static bool read_rule(const struct conf_node *item, enum rule *out, struct err *err)
{
    const char *nearest = rule_id(0);
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        const char *id = rule_id(rule);
        if (conf_is_keyword(item->text, id)) {
            *out = rule;
            return true;
        }
        if (text_distance(item->text, str_from(id)) < text_distance(item->text, str_from(nearest)))
            nearest = id;
    }
    return conf_fail(item, err, "unknown rule \"" STR_FMT "\"; the nearest is \"%s\"",
                     STR_ARG(conf_shown(item->text)), nearest);
}

static bool read_audit_rules(struct arena *arena, const struct conf_key *key, const struct conf_node *node,
                             void *field, struct err *err)
{
    conf_items items;
    if (!conf_list(arena, key, node, &items, err))
        return false;
    for (size_t i = 0; i < items.count; i++) {
        enum rule rule = 0;
        if (!read_rule(items.items[i], &rule, err))
            return false;
        if (RULE_BIT(rule) & RULES_ALWAYS_ENFORCED)
            return conf_fail(items.items[i], err, "%s is always enforced", rule_id(rule));
        *(rule_set *)field |= RULE_BIT(rule);
    }
    return true;
}

/* Whoever asks for more than the default of a rule that is not enforced must not believe that they have it.
 * The choices go from weakest to strictest. */
static bool read_unenforced_choice(struct arena *arena, const struct conf_key *key,
                                   const struct conf_node *node, void *field, struct err *err)
{
    if (!conf_choice(arena, key, node, field, err))
        return false;
    int chosen = *(int *)field;
    for (int weaker = 0; weaker < chosen; weaker++)
        if (strcmp(key->choices[weaker], key->fallback) == 0)
            return conf_fail(node, err, "\"%s\" is not enforced by this version; remove the key",
                             key->choices[chosen]);
    return true;
}

static bool read_unenforced_list(struct arena *arena, const struct conf_key *key,
                                 const struct conf_node *node, void *field, struct err *err)
{
    return conf_list(arena, key, node, field, err) &&
           (((conf_items *)field)->count == 0 ||
            conf_fail(node, err, "this list is not enforced by this version; remove the key"));
}

#define AT(field) .offset = offsetof(struct draft, field)

static const struct conf_key profile_keys[] = {
    { "mode", conf_choice, AT(mode), "enforce", CONF_CHOICES("enforce", "audit") },
    { "audit_rules", read_audit_rules, AT(audit_rules) },
    { "min_version_age", conf_duration, AT(min_version_age_ms), "3d" },
    { "min_package_age", conf_duration, AT(min_package_age_ms), "30d" },
    { "unknown_age", conf_choice, AT(unknown_age), "deny", CONF_CHOICES("deny", "first-seen") },

    { "admit", read_unenforced_choice, AT(unenforced), "any", CONF_CHOICES("any", "closure", "listed") },
    { "allowlists", read_unenforced_list, AT(unenforced) },
    { "suspect_age", conf_duration, AT(unenforced) },
    { "max_fallback", conf_duration, AT(unenforced) },
    { "phantom", conf_choice, AT(unenforced), CONF_CHOICES("off", "flag", "deny") },
    { "lookalike", conf_choice, AT(unenforced), CONF_CHOICES("off", "flag", "deny") },
    { "url_dependencies", conf_choice, AT(unenforced), CONF_CHOICES("off", "flag", "deny") },
    { "obscure", read_unenforced_choice, AT(unenforced), "flag", CONF_CHOICES("off", "flag", "deny") },
    { "provenance", read_unenforced_choice, AT(unenforced), "no-downgrade",
      CONF_CHOICES("off", "verify", "no-downgrade", "require") },
    { "install_scripts", read_unenforced_choice, AT(unenforced), "flag",
      CONF_CHOICES("flag", "strip", "deny") },
    { "deny_severity", read_unenforced_choice, AT(unenforced), "none",
      CONF_CHOICES("none", "critical", "high", "moderate", "low") },
    { "deny_licenses", read_unenforced_list, AT(unenforced) },
    { 0 },
};

static struct profile *lookup(const profile_list *profiles, struct str name)
{
    for (size_t i = 0; i < profiles->count; i++)
        if (str_eq(profiles->items[i].name, name))
            return &profiles->items[i];
    return NULL;
}

static bool add_profile(struct arena *arena, profile_list *profiles, const char *source, struct str name,
                        struct str text, struct err *err)
{
    struct conf_node root;
    struct draft draft = { 0 };
    if (!conf_parse(arena, source, text, &root, err) ||
        !conf_set_defaults(arena, profile_keys, &draft, err) ||
        !conf_read_map(arena, profile_keys, &root, &draft, err))
        return false;
    struct profile profile = {
        .text = text,
        .digest = sha256_of(text),
        .audited = draft.mode == MODE_AUDIT ? ALL_RULES & ~RULES_ALWAYS_ENFORCED : draft.audit_rules,
        .min_version_age_ms = draft.min_version_age_ms,
        .min_package_age_ms = draft.min_package_age_ms,
        .unknown_age = UNKNOWN_AGE_DENY + (enum unknown_age)draft.unknown_age,
    };
    return arena_copy(arena, name, &profile.name, err) && LIST_PUSH(arena, profiles, profile, err);
}

/* False for a file that is no profile: hidden, of another type, or an editor's "NAME.yaml~". */
static bool profile_name(const char *file_name, struct str *name)
{
    struct str extension;
    return file_name[0] != '.' && str_cut_last(str_from(file_name), '.', name, &extension) &&
           (str_is_nocase(extension, "yaml") || str_is_nocase(extension, "yml"));
}

static bool add_file(struct arena *arena, profile_list *profiles, const char *path, struct str name,
                     struct err *err)
{
    struct stat status;
    struct str text;
    if (stat(path, &status) != 0)
        return err_errno(err, "%s", path);
    if (S_ISDIR(status.st_mode))
        return true;
    if (!S_ISREG(status.st_mode))
        return err_set(err, ERR_INVALID, "%s: not a regular file", path);
    if (name.len > PROFILE_NAME_MAX || !str_is_word(name, "._-"))
        return err_set(err, ERR_INVALID, "%s: a profile's name has up to %d letters, digits and ._-", path,
                       PROFILE_NAME_MAX);
    if (lookup(profiles, name))
        return err_set(err, ERR_INVALID, "%s: another file also defines the profile " STR_FMT, path,
                       STR_ARG(name));
    if (profiles->count == PROFILES_MAX)
        return err_set(err, ERR_INVALID, "%s: the folder has over %d profiles", path, PROFILES_MAX);
    return conf_file_text(arena, path, &text, err) && add_profile(arena, profiles, path, name, text, err);
}

static bool add_folder(struct arena *arena, profile_list *profiles, const char *dir, struct err *err)
{
    AUTO(closedir) DIR *folder = opendir(dir);
    if (!folder)
        return err_errno(err, "rules folder %s", dir);
    for (const struct dirent *entry; errno = 0, (entry = readdir(folder));) {
        struct str name;
        if (!profile_name(entry->d_name, &name))
            continue;
        const char *path = path_join(arena, dir, entry->d_name, err);
        if (!path || !add_file(arena, profiles, path, name, err))
            return false;
    }
    return errno == 0 || err_errno(err, "rules folder %s", dir);
}

static int by_name(const void *a, const void *b)
{
    return str_compare(((const struct profile *)a)->name, ((const struct profile *)b)->name);
}

bool profiles_load(struct arena *arena, const char *rules_dir, profile_list *out, struct err *err)
{
    profile_list profiles = { 0 };
    if (rules_dir && !add_folder(arena, &profiles, rules_dir, err))
        return err_as(err, ERR_INVALID);
    for (const struct embedded_file *file = shipped_profiles; file->name; file++) {
        struct str name;
        if (profile_name(file->name, &name) && !lookup(&profiles, name) &&
            !add_profile(arena, &profiles, file->name, name, file->text, err))
            return false;
    }
    if (profiles.count)
        qsort(profiles.items, profiles.count, sizeof profiles.items[0], by_name);
    *out = profiles;
    return true;
}

const struct profile *profiles_find(const profile_list *profiles, struct str name, struct err *err)
{
    const struct profile *found = lookup(profiles, name);
    if (found)
        return found;
    struct buf known = BUF_ON_STACK(sizeof err->text);
    for (size_t i = 0; i < profiles->count; i++)
        buf_addf(&known, "%s" STR_FMT, i ? ", " : "", STR_ARG(profiles->items[i].name));
    err_set(err, ERR_NOT_FOUND, "no profile \"" STR_FMT "\"; the profiles are %s",
            STR_ARG(utf8_head(name, PROFILE_NAME_MAX)), known.ptr);
    return NULL;
}
