#include "command/command.h"

#include "base/fs.h"
#include "base/units.h"

#include <pwd.h>
#include <unistd.h>

const char *invocation_next(const struct invocation *invocation, const char *name, size_t *cursor)
{
    while (*cursor < invocation->options.count) {
        const struct given_option *given = &invocation->options.items[(*cursor)++];
        if (strcmp(given->spec->name, name) == 0)
            return given->value;
    }
    return NULL;
}

const char *invocation_option(const struct invocation *invocation, const char *name)
{
    const char *last = NULL, *value;
    for (size_t at = 0; (value = invocation_next(invocation, name, &at));)
        last = value;
    return last;
}

bool invocation_duration(const struct invocation *invocation, const char *name, int64_t *ms, struct err *err)
{
    const char *text = invocation_option(invocation, name);
    if (text && !duration_parse(str_from(text), ms, err))
        return err_wrap(err, "--%s", name);
    return !text || *ms > 0 || err_set(err, ERR_INVALID, "--%s must be longer than 0", name);
}

struct str invocation_operator(const struct invocation *invocation)
{
    const char *by = invocation_option(invocation, "by");
    const struct passwd *account = by ? NULL : getpwuid(getuid());
    return str_from(account ? account->pw_name : by);
}

bool invocation_flush(struct invocation *invocation, struct err *err)
{
    struct str text;
    if (!buf_finish(&invocation->out, &text, err))
        return false;
    invocation->out.len = 0;
    return fd_write(STDOUT_FILENO, text, err) || err_wrap(err, "standard output");
}

bool invocation_flush_part(struct invocation *invocation, struct err *err)
{
    struct buf *out = &invocation->out;
    if (!out->len)
        return true;
    char last = out->ptr[--out->len];
    if (!invocation_flush(invocation, err))
        return false;
    buf_addc(out, last);
    return true;
}
