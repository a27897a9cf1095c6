#include "command/curation.h"

#include "base/fs.h"
#include "policy/allowlist_folder.h"
#include "store/meta.h"

const struct option_spec curation_options[] = {
    { .name = "profile",
      .value = "NAME",
      .help = "the profile (default: the one in the settings, else the last `serve`'s)",
      .is_setting = true },
    { .name = "rules", .value = "DIR", .help = "the folder of profiles", .is_setting = true },
    { .name = "allowlists", .value = "DIR", .help = "the folder of allowlists", .is_setting = true },
    { 0 },
};

bool curation_open(struct invocation *invocation, struct curation *curation, struct err *err)
{
    *curation = (struct curation){ invocation, .profile_name = str_from(invocation->settings.profile) };
    if (!folder_open(&curation->folder, &invocation->settings, STORE_EXISTING, err))
        return err->kind == ERR_NOT_FOUND;
    if (invocation_option(invocation, "profile") || !str_is(curation->profile_name, "default"))
        return true;
    struct str served;
    if (!folder_meta(&curation->folder, invocation->arena, META_SERVE_PROFILE, &served, err))
        return false;
    if (served.len)
        curation->profile_name = served;
    return true;
}

void curation_close_p(struct curation *curation)
{
    folder_close_p(&curation->folder);
}

bool curation_logged_policy(struct curation *curation, struct str profile, struct str *out, struct err *err)
{
    struct arena *arena = curation->invocation->arena;
    struct str key;
    *out = STR_NONE;
    return !curation->folder.store ||
           (arena_printf(arena, &key, err, META_PROFILE_PREFIX STR_FMT, STR_ARG(profile)) &&
            folder_meta(&curation->folder, arena, key.ptr, out, err));
}

bool curation_load_profiles(struct curation *curation, struct err *err)
{
    const struct invocation *invocation = curation->invocation;
    struct str logged;
    if (!profiles_load(invocation->arena, invocation->settings.rules, invocation->settings.allowlists,
                       &curation->profiles, err) ||
        !curation_logged_policy(curation, curation->profile_name, &logged, err))
        return false;
    curation->profile = profiles_find(&curation->profiles, curation->profile_name, err);
    return curation->profile || logged.len;
}

static bool add_named(const struct invocation *invocation, const char *word, source_list *out,
                      struct err *err)
{
    struct allowlist_source source;
    bool is_path = strchr(word, '/') || (strchr(word, '.') && fs_exists(word));
    return (is_path ? allowlist_read(invocation->arena, word, &source, err)
                    : allowlist_find(invocation->arena, invocation->settings.allowlists, str_from(word),
                                     &source, err)) &&
           LIST_PUSH(invocation->arena, out, source, err);
}

bool curation_named_lists(struct curation *curation, source_list *out, struct err *err)
{
    const struct invocation *invocation = curation->invocation;
    for (size_t i = 0; i < invocation->operands.count; i++)
        if (!add_named(invocation, invocation->operands.items[i], out, err))
            return false;
    const char *name;
    for (size_t at = 0; (name = invocation_next(invocation, "list", &at));)
        if (!add_named(invocation, name, out, err))
            return false;
    return true;
}

static bool add_folder(const struct invocation *invocation, source_list *out, struct err *err)
{
    const char *dir = invocation->settings.allowlists;
    str_list names = { 0 };
    if (dir && !allowlist_names(invocation->arena, dir, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        struct allowlist_source source;
        if (!allowlist_find(invocation->arena, dir, names.items[i], &source, err))
            return err_wrap(err, "the list \"" STR_FMT "\"", STR_ARG(names.items[i]));
        if (!LIST_PUSH(invocation->arena, out, source, err))
            return false;
    }
    return true;
}

bool curation_usual_lists(struct curation *curation, source_list *out, struct err *err)
{
    const struct profile *profile = curation->profile;
    bool only_its_own = profile && invocation_option(curation->invocation, "profile");
    if (!only_its_own && !add_folder(curation->invocation, out, err))
        return false;
    for (size_t i = 0; profile && i < profile->allowlists.count; i++) {
        const struct allowlist_source *source = allowlist_source(profile->allowlists.items[i]);
        if ((only_its_own || source->is_shipped) &&
            !LIST_PUSH(curation->invocation->arena, out, *source, err))
            return false;
    }
    return true;
}

static bool add_entries(struct arena *arena, const struct allowlist_source *source, order_list *out,
                        struct err *err)
{
    const struct allowlist *list = allowlist_parse(arena, source, err);
    for (size_t i = 0; list && i < allowlist_entries(list)->count; i++)
        if (!LIST_PUSH(arena, out, (struct order){ .entry = allowlist_entries(list)->items[i] }, err))
            return false;
    return list;
}

static bool add_orders(struct curation *curation, order_list *out, struct err *err)
{
    struct arena *arena = curation->invocation->arena;
    bool of_all = !invocation_option(curation->invocation, "profile");
    order_list orders = { 0 };
    if (curation->folder.store && !orders_in_force(arena, curation->folder.store, &orders, err))
        return false;
    for (size_t i = 0; i < orders.count; i++)
        if ((of_all || order_holds_in(&orders.items[i], curation->profile_name)) &&
            !LIST_PUSH(arena, out, orders.items[i], err))
            return false;
    return true;
}

bool curation_entries(struct curation *curation, order_list *out, struct err *err)
{
    source_list sources = { 0 };
    if (!curation_named_lists(curation, &sources, err))
        return false;
    bool are_named = sources.count > 0;
    if (!are_named &&
        !(curation_load_profiles(curation, err) && curation_usual_lists(curation, &sources, err)))
        return false;
    for (size_t i = 0; i < sources.count; i++)
        if (!add_entries(curation->invocation->arena, &sources.items[i], out, err))
            return false;
    return are_named || add_orders(curation, out, err);
}
