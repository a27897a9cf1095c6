#include "http/spool.h"

#include "base/fs.h"
#include "base/units.h"

void spool_start(struct spool *spool, _Atomic int *in_use, const char *dir, int64_t limit)
{
    *spool = (struct spool){ in_use, .fd = -1, .limit = limit };
    if (++*in_use > SPOOLS_MAX)
        err_set(&spool->failure, ERR_UNAVAILABLE, "over %d large files are being sent at once", SPOOLS_MAX);
    else
        spool->fd = fs_open_scratch(dir, &spool->failure);
}

void spool_add(struct spool *spool, struct str part)
{
    spool->size += (int64_t)part.len;
    if (!spool->failure.kind && spool->size <= spool->limit && !fd_write(spool->fd, part, &spool->failure))
        err_wrap(&spool->failure, "keep the file");
}

bool spool_check(const struct spool *spool, int64_t size, struct err *err)
{
    if (spool->in_use && size > spool->limit)
        return err_set(err, ERR_TOO_BIG, "the file is over the limit of %s", size_text(spool->limit).text);
    if (spool->failure.kind)
        return err_set(err, ERR_UNAVAILABLE, "%s", spool->failure.text);
    return (spool->in_use && size == spool->size) ||
           err_set(err, ERR_UNAVAILABLE, "the file was not kept; send it again");
}

void spool_close(struct spool *spool)
{
    if (!spool->in_use)
        return;
    fd_close_p(&spool->fd);
    --*spool->in_use;
}
