#include "store/postgres/url.h"

#include "base/fs.h"
#include "store/db.h"

#include <libpq-fe.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

DEFINE_AUTO(PQconninfoOption *, PQconninfoFree);

static const char *option(const PQconninfoOption *options, const char *keyword)
{
    for (; options && options->keyword; options++)
        if (strcmp(options->keyword, keyword) == 0)
            return options->val;
    return NULL;
}

/* After a bare "@" or "/", libpq takes the rest of a password for a host or a database, and its errors name
 * those. A host that only starts with "@" is an abstract socket. */
static bool has_stray_password(const PQconninfoOption *options)
{
    struct str host = str_from(option(options, "host"));
    str_eat(&host, "@");
    return str_contains(host, "@") || str_contains(str_from(option(options, "port")), "@") ||
           str_contains(str_from(option(options, "dbname")), "@");
}

bool pg_url_check(const char *url, struct err *err)
{
    AUTO(PQconninfoFree) PQconninfoOption *options = PQconninfoParse(url, NULL);
    return (options && !has_stray_password(options)) ||
           err_set(err, ERR_INVALID, "the store's URL cannot be read; percent-encode its password");
}

static bool add(struct arena *arena, const char *text, str_list *out, struct err *err)
{
    struct str copy;
    return !text || !*text ||
           (arena_copy(arena, str_from(text), &copy, err) && LIST_PUSH(arena, out, copy, err));
}

static bool add_usual_files(struct arena *arena, const char *home, str_list *out, struct err *err)
{
    static const char *const names[] = { ".pgpass", ".pg_service.conf", ".postgresql/postgresql.key" };
    for (size_t i = 0; home && i < COUNT(names); i++)
        if (!add(arena, fs_path(home, names[i]).text, out, err))
            return false;
    return true;
}

bool db_find_secrets(struct arena *arena, const char *url, struct db_secrets *out, struct err *err)
{
    AUTO(PQconninfoFree) PQconninfoOption *options = PQconninfoParse(url, NULL);
    const struct passwd *account = getpwuid(geteuid());
    const char *const files[] = { option(options, "passfile"), option(options, "sslkey"),
                                  getenv("PGPASSFILE"), getenv("PGSSLKEY"), getenv("PGSERVICEFILE") };
    *out = (struct db_secrets){ 0 };
    for (size_t i = 0; i < COUNT(files); i++)
        if (!add(arena, files[i], &out->files, err))
            return false;
    return add_usual_files(arena, getenv("HOME"), &out->files, err) &&
           add_usual_files(arena, account ? account->pw_dir : NULL, &out->files, err) &&
           add(arena, option(options, "password"), &out->passwords, err) &&
           add(arena, option(options, "sslpassword"), &out->passwords, err) &&
           add(arena, getenv("PGPASSWORD"), &out->passwords, err);
}
