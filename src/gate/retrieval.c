#include "gate/retrieval.h"

#include "base/fs.h"
#include "gate/account.h"

bool retrieval_fetch(struct gate *gate, struct arena *arena, struct fetch_request request,
                     enum document_kind kind, struct retrieval *retrieval, struct err *err)
{
    int64_t asked_ms = gate_now(gate);
    struct fetch_response response;
    if (!cache_draft(gate->cache, &retrieval->draft, err))
        return false;
    request.fd = retrieval->draft.fd;
    request.is_listing = kind == DOCUMENT_LISTING || kind == DOCUMENT_DATES;
    if (!fetch(gate_pools(gate, request.upstream)->fetcher, arena, &request, &response, err))
        return false;
    if (account_current())
        account_add(account_current(), QUOTA_FETCHED_BYTES, response.size);
    retrieval->status = response.status;
    retrieval->is_html = response.is_html;
    retrieval->delimited = response.delimited;
    retrieval->size = response.status == 200 ? response.size : 0;
    retrieval->document = (struct document){ .kind = kind, .url = response.url, .checked_ms = asked_ms };
    if (response.status == 200) {
        retrieval->document.etag = response.etag;
        retrieval->document.last_modified = response.last_modified;
    }
    return true;
}

bool retrieval_read(struct arena *arena, struct retrieval *retrieval, struct err *err)
{
    size_t size = (size_t)retrieval->size;
    char *bytes = arena_resize(arena, NULL, 0, size, err);
    if (!bytes || !fd_read_at(retrieval->draft.fd, 0, bytes, size, err))
        return false;
    retrieval->document.body = (struct str){ bytes, size };
    retrieval->document.sha256 = sha256_of(retrieval->document.body);
    return true;
}

bool retrieval_keep(struct retrieval *retrieval, const struct sha256 *key, struct err *err)
{
    return document_publish(&retrieval->draft, key, &retrieval->document, err);
}

void retrieval_end_p(struct retrieval *retrieval)
{
    draft_discard_p(&retrieval->draft);
}
