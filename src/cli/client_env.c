#include "cli/client_env.h"

#include "base/emit.h"
#include "base/encoding.h"
#include "base/fs.h"
#include "base/url.h"
#include "cli/client_npm.h"

#include <unistd.h>

#define VALUE_MAX (128 * KIB)
#define CACHES "sandgate-caches"
#define REPLACED_HOST "npm_config_replace_registry_host"

/* What a value starts with. */
enum stem {
    LITERAL,
    GATE,
    GATE_WITH_LOGIN,
    TOKEN,
    HOST, /* "gate.example" or "[::1]" */
    HOST_PORT,
    FOLDER,
    STEM_COUNT,
};

enum condition {
    ALWAYS,
    IF_PLAIN_HTTP,
    UNLESS_NPM_ALONE, /* other clients' settings in npm's name, each of which makes npm warn */
};

static const struct recipe {
    const char *name;
    enum stem stem;
    const char *rest;
    enum condition condition;
} recipes[] = {
    { "SANDGATE_URL", GATE, "", ALWAYS },
    { "SANDGATE_TOKEN", TOKEN, "", ALWAYS },

    /* npm, pnpm 10, Yarn 1 and Bun. Images set the upper-case spellings, so those are replaced too. */
    { "npm_config_registry", GATE, "/npm/", ALWAYS },
    { "NPM_CONFIG_REGISTRY", GATE, "/npm/", ALWAYS },
    { "npm_config_userconfig", FOLDER, "/" CLIENT_NPMRC, ALWAYS },
    { "NPM_CONFIG_USERCONFIG", FOLDER, "/" CLIENT_NPMRC, ALWAYS },
    { "npm_config_cache", FOLDER, "/" CACHES "/npm", ALWAYS },
    { "NPM_CONFIG_CACHE", FOLDER, "/" CACHES "/npm", ALWAYS },
    { "npm_config_audit", LITERAL, "false", ALWAYS },
    { "npm_config_update_notifier", LITERAL, "false", ALWAYS },
    /* The gate's address means nothing outside the sandbox, and must not get into a lockfile. */
    { "npm_config_omit_lockfile_registry_resolved", LITERAL, "true", ALWAYS },
    { REPLACED_HOST, LITERAL, "always", ALWAYS },
    { "npm_config_always_auth", LITERAL, "true", UNLESS_NPM_ALONE },
    { "npm_config_store_dir", FOLDER, "/" CACHES "/pnpm-store", UNLESS_NPM_ALONE },
    { "npm_config_cache_dir", FOLDER, "/" CACHES "/pnpm", UNLESS_NPM_ALONE },

    { "pnpm_config_registry", GATE, "/npm/", ALWAYS },
    { "pnpm_config_store_dir", FOLDER, "/" CACHES "/pnpm-store", ALWAYS },
    { "pnpm_config_cache_dir", FOLDER, "/" CACHES "/pnpm", ALWAYS },
    { "pnpm_config_update_notifier", LITERAL, "false", ALWAYS },

    /* Yarn 2 and later stop at a YARN_ variable that they do not know. */
    { "YARN_REGISTRY", GATE, "/npm/", ALWAYS },
    { "YARN_CACHE_FOLDER", FOLDER, "/" CACHES "/yarn", ALWAYS },
    { "YARN_GLOBAL_FOLDER", FOLDER, "/" CACHES "/yarn-global", ALWAYS },
    { "YARN_NPM_REGISTRY_SERVER", GATE, "/npm/", ALWAYS },
    { "YARN_NPM_AUTH_TOKEN", TOKEN, "", ALWAYS },
    { "YARN_NPM_ALWAYS_AUTH", LITERAL, "true", ALWAYS },
    { "YARN_UNSAFE_HTTP_WHITELIST", HOST, "", IF_PLAIN_HTTP },

    { "BUN_CONFIG_REGISTRY", GATE, "/npm/", ALWAYS },
    { "BUN_CONFIG_TOKEN", TOKEN, "", ALWAYS },
    { "BUN_INSTALL_CACHE_DIR", FOLDER, "/" CACHES "/bun", ALWAYS },

    { "PIP_INDEX_URL", GATE_WITH_LOGIN, "/pypi/simple/", ALWAYS },
    { "PIP_TRUSTED_HOST", HOST_PORT, "", IF_PLAIN_HTTP },
    /* pip ignores an empty variable, but a blank one empties the list that a pip.conf has. */
    { "PIP_EXTRA_INDEX_URL", LITERAL, " ", ALWAYS },
    { "PIP_FIND_LINKS", LITERAL, " ", ALWAYS },
    { "PIP_NO_INDEX", LITERAL, "false", ALWAYS },
    { "PIP_CACHE_DIR", FOLDER, "/" CACHES "/pip", ALWAYS },
    { "PIP_DISABLE_PIP_VERSION_CHECK", LITERAL, "true", ALWAYS },

    /* Not UV_DEFAULT_INDEX, which `uv add` would write into pyproject.toml. Empty, the others mean nothing.
     */
    { "UV_INDEX_URL", GATE_WITH_LOGIN, "/pypi/simple/", ALWAYS },
    { "UV_DEFAULT_INDEX", LITERAL, "", ALWAYS },
    { "UV_INDEX", LITERAL, "", ALWAYS },
    { "UV_EXTRA_INDEX_URL", LITERAL, "", ALWAYS },
    { "UV_FIND_LINKS", LITERAL, "", ALWAYS },
    { "UV_CACHE_DIR", FOLDER, "/" CACHES "/uv", ALWAYS },

    { "PDM_PYPI_URL", GATE_WITH_LOGIN, "/pypi/simple/", ALWAYS },
    { "PDM_PYPI_VERIFY_SSL", LITERAL, "false", IF_PLAIN_HTTP },
    { "PDM_CACHE_DIR", FOLDER, "/" CACHES "/pdm", ALWAYS },
    { "PDM_CHECK_UPDATE", LITERAL, "false", ALWAYS },
};

/* Inherited variables that name another source, or a credential for one; in lower case, with "_" for "-". */
static const char *const steering_globs[] = {
    "*npm_config_@*",
    "*npm_config_//*",
    "*npm_config__*",
    "npm_config_token",
    "npm_config_noproxy",
    "pnpm_config_registries",
    "pnpm_config_userconfig",
    "pnpm_config_npmrc_auth_file",
    "yarn_@*",
    "yarn_npm_auth_ident",
    "yarn_yarn_offline_mirror",
    "pip_pypi_url",

    "uv_torch_backend",
    "pdm_pypi_username",
    "pdm_pypi_password",
    "no_proxy",
};

static bool is_npm_alone(char *const command[])
{
    static const char *const verbs[] = { "install", "i", "add", "ci", "update", "view", "pack" };
    return command && command[0] && str_is(str_after_last(str_from(command[0]), '/'), "npm") &&
           str_is_any(str_from(command[1]), verbs, COUNT(verbs));
}

static bool make_stems(struct arena *arena, const struct client_setup *setup, const struct url *gate,
                       struct str stems[STEM_COUNT], struct err *err)
{
    struct str scheme = STR_NONE, address = STR_NONE;
    str_cut(setup->url, ':', &scheme, &address);
    struct buf login = buf_start(arena, VALUE_MAX);
    buf_addf(&login, STR_FMT "://", STR_ARG(scheme));
    buf_add_percent(&login, setup->id, "");
    buf_addc(&login, ':');
    buf_add_percent(&login, setup->token, "");
    buf_addf(&login, "@" STR_FMT, STR_ARG(str_skip(address, 2)));

    stems[GATE] = setup->url;
    stems[TOKEN] = setup->token;
    stems[HOST] = gate->host;
    stems[HOST_PORT] = str_before(str_skip(address, 2), '/');
    stems[FOLDER] = str_from(setup->mount);
    return buf_finish(&login, &stems[GATE_WITH_LOGIN], err);
}

/* No env-file or npmrc can hold a line break. */
bool client_env_check(struct arena *arena, const struct client_setup *setup, struct err *err)
{
    struct url gate;
    if (!url_parse(arena, setup->url, &gate, err))
        return err_wrap(err, "the gate's URL");
    if (gate.user.len || gate.password.len || !str_is_word(setup->url, ":/[]._-~%+"))
        return err_set(err, ERR_INVALID, "the gate's URL may only have a scheme, a host, a port and a path");
    if (setup->mount && (setup->mount[0] != '/' || str_has_control(str_from(setup->mount))))
        return err_set(err, ERR_INVALID,
                       "the sandbox's folder needs an absolute path without control characters");
    return str_is_word(setup->token, "._-~+/=") || err_set(err, ERR_INVALID, "the token is malformed");
}

/* A folder that served another sandbox must not pass its packages on. */
static bool make_folder(struct arena *arena, const char *dir, struct err *err)
{
    const char *caches = path_join(arena, dir, CACHES, err);
    return caches && fs_make_dirs(dir, 0700, err) && fs_remove_tree(caches, err) &&
           fs_make_dirs(caches, 0700, err);
}

bool client_env_create(struct arena *arena, const struct client_setup *setup, variable_list *out,
                       struct err *err)
{
    struct url gate;
    struct str stems[STEM_COUNT] = { 0 };
    if (!client_env_check(arena, setup, err) || !url_parse(arena, setup->url, &gate, err) ||
        !make_stems(arena, setup, &gate, stems, err) || !make_folder(arena, setup->dir, err) ||
        !client_npmrc_write(arena, setup, environ, false, err))
        return false;

    const bool holds[] = {
        [ALWAYS] = true,
        [IF_PLAIN_HTTP] = !gate.secure,
        [UNLESS_NPM_ALONE] = !is_npm_alone(setup->command),
    };
    variable_list variables = { 0 };
    for (const struct recipe *recipe = recipes; recipe < recipes + COUNT(recipes); recipe++) {
        struct variable variable = { .name = recipe->name };
        if (holds[recipe->condition] && (!arena_printf(arena, &variable.value, err, STR_FMT "%s",
                                                       STR_ARG(stems[recipe->stem]), recipe->rest) ||
                                         !LIST_PUSH(arena, &variables, variable, err)))
            return false;
    }
    *out = variables;
    return true;
}

/* The clients read their variables in any case, and some with "-" for "_". */
static bool must_drop(struct str name, const variable_list *ours)
{
    struct buf folded = BUF_ON_STACK(URL_MAX);
    for (size_t i = 0; i < name.len; i++)
        buf_addc(&folded, ascii_lower((char)(name.ptr[i] == '-' ? '_' : name.ptr[i])));
    for (size_t i = 0; i < ours->count; i++)
        if (str_is_nocase(buf_text(&folded), ours->items[i].name))
            return true;
    for (size_t i = 0; i < COUNT(steering_globs); i++)
        if (str_glob(str_from(steering_globs[i]), buf_text(&folded)))
            return true;
    return false;
}

/* The inherited hosts of both spellings, and the gate's. */
static bool no_proxy_value(struct arena *arena, char *const inherited[], struct str gate_url, struct str *out,
                           struct err *err)
{
    struct url gate;
    if (!url_parse(arena, gate_url, &gate, err))
        return false;
    struct buf hosts = buf_start(arena, VALUE_MAX);
    for (struct str name, value, previous = STR_NONE; *inherited; inherited++) {
        if (!str_cut(str_from(*inherited), '=', &name, &value) || !str_is_nocase(name, "no_proxy") ||
            !value.len || str_eq(value, previous))
            continue;
        if (str_is(value, "*")) { /* means every host only when it stands alone */
            *out = value;
            return true;
        }
        buf_addf(&hosts, STR_FMT ",", STR_ARG(value));
        previous = value;
    }
    if (str_eat(&gate.host, "["))
        str_eat_suffix(&gate.host, "]");
    buf_add(&hosts, gate.host);
    return buf_finish(&hosts, out, err);
}

typedef LIST(char *) environment_list;

static bool push_variable(struct arena *arena, environment_list *environment, const char *name,
                          struct str value, struct err *err)
{
    struct str line;
    return arena_printf(arena, &line, err, "%s=" STR_FMT, name, STR_ARG(value)) &&
           LIST_PUSH(arena, environment, (char *)line.ptr, err);
}

char **client_env_merge(struct arena *arena, char *const inherited[], const struct client_setup *setup,
                        const variable_list *variables, struct err *err)
{
    environment_list merged = { 0 };
    for (char *const *line = inherited; *line; line++)
        if (!must_drop(str_before(str_from(*line), '='), variables) && !LIST_PUSH(arena, &merged, *line, err))
            return NULL;
    for (size_t i = 0; i < variables->count; i++) {
        struct variable variable = variables->items[i];
        if (strcmp(variable.name, REPLACED_HOST) == 0)
            variable.value = str_from(
                client_npm_replaced_host(arena, ".", is_npm_alone(setup->command) ? setup->command : NULL));
        if (!push_variable(arena, &merged, variable.name, variable.value, err))
            return NULL;
    }
    struct str no_proxy;
    bool ok = no_proxy_value(arena, inherited, setup->url, &no_proxy, err) &&
              push_variable(arena, &merged, "NO_PROXY", no_proxy, err) &&
              push_variable(arena, &merged, "no_proxy", no_proxy, err) &&
              LIST_PUSH(arena, &merged, NULL, err) && client_npmrc_write(arena, setup, inherited, true, err);
    return ok ? merged.items : NULL;
}

void client_env_add_shell(struct buf *buf, const variable_list *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        struct str value = variables->items[i].value;
        buf_addf(buf, "export %s='", variables->items[i].name);
        for (struct str before; str_cut(value, '\'', &before, &value);)
            buf_addf(buf, STR_FMT "'\\''", STR_ARG(before));
        buf_addf(buf, STR_FMT "'\n", STR_ARG(value));
    }
}

void client_env_add_docker(struct buf *buf, const variable_list *variables)
{
    for (size_t i = 0; i < variables->count; i++)
        buf_addf(buf, "%s=" STR_FMT "\n", variables->items[i].name, STR_ARG(variables->items[i].value));
}

void client_env_emit(struct buf *buf, const char *name, const variable_list *variables)
{
    emit_object(buf, name);
    for (size_t i = 0; i < variables->count; i++)
        emit_str(buf, variables->items[i].name, variables->items[i].value);
    emit_object_end(buf);
}
