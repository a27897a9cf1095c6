#include "webhook/message.h"

#include "audit/entry.h"
#include "audit/review.h"
#include "base/emit.h"
#include "base/encoding.h"
#include "base/scan.h"
#include "model/purl.h"
#include "webhook/event.h"

#include <inttypes.h>

#define BODY_MAX (16 * KIB)
#define ID_SIZE 16

static bool finish(struct buf *body, const uint8_t id[ID_SIZE], struct message *out, struct err *err)
{
    struct buf text = buf_start(body->arena, KIB);
    buf_adds(&text, "msg_");
    buf_add_hex(&text, id, ID_SIZE);
    emit_object_end(body);
    return buf_finish(&text, &out->id, err) && buf_finish(body, &out->body, err);
}

static bool read_entry(struct db *db, struct arena *arena, int64_t index, struct str *entry,
                       enum event *event, struct sha256 *leaf, struct err *err)
{
    AUTO(rows_close) struct rows rows = log_rows_select(db, STR_NONE, index - 1, 1);
    struct log_row row;
    if (log_rows_next(&rows, &row) && row.index == index && event_of(&row, event))
        return entry_check_row(&row, leaf, err) && arena_copy(arena, row.entry, entry, err);
    return rows_ok(&rows, err) && err_set(err, ERR_MISMATCH, "its entry is gone; run `sandgate log verify`");
}

/* Only what never changes about an item. One that has been forgotten meanwhile is left out. */
static bool emit_review(struct buf *json, struct db *db, int64_t id, int64_t now_ms, const char *console_url,
                        struct err *err)
{
    struct review review;
    if (!review_read_brief(db, json->arena, id, now_ms, &review, err))
        return err->kind == ERR_NOT_FOUND;
    struct buf purl = BUF_ON_STACK(PURL_TEXT_MAX), url = buf_start(json->arena, BODY_MAX);
    buf_add_purl(&purl, review.item.ecosystem.ptr, review.item.name, STR_NONE);
    if (console_url)
        buf_addf(&url, "%s/#/review/%" PRId64, console_url, id);
    emit_object(json, "review");
    emit_int(json, "id", id);
    emit_str(json, "package", buf_text(&purl));
    emit_str(json, "rule", review.item.rule);
    emit_optional(json, "url", buf_text(&url));
    emit_object_end(json);
    return true;
}

bool message_of_entry(struct audit *audit, struct arena *arena, int64_t index, const char *console_url,
                      struct message *out, struct err *err)
{
    struct verifier key = audit_key(audit);
    AUTO(store_return) struct loan loan = store_borrow(audit_store(audit), err);
    struct str entry = STR_NONE;
    enum event event = EVENT_ALERT;
    struct sha256 leaf = { 0 };
    if (!loan.db || !read_entry(loan.db, arena, index, &entry, &event, &leaf, err))
        return false;

    struct buf body = buf_start(arena, BODY_MAX);
    struct review_news news;
    emit_object(&body, NULL);
    emit_cstr(&body, "type", event_type(event));
    emit_json(&body, "timestamp", scan_get(entry, "time"));
    emit_cstr(&body, "log", key.name);
    if (review_news_of(entry, &news) &&
        !emit_review(&body, loan.db, news.id, audit_now(audit), console_url, err))
        return false;
    emit_json(&body, "data", entry);
    return finish(&body, leaf.bytes, out, err);
}

bool message_of_test(struct arena *arena, struct str webhook, int64_t now_ms, struct message *out,
                     struct err *err)
{
    uint8_t id[ID_SIZE];
    random_fill(id, sizeof id);
    struct buf body = buf_start(arena, BODY_MAX);
    emit_object(&body, NULL);
    emit_cstr(&body, "type", "webhook.test");
    emit_time(&body, "timestamp", now_ms);
    emit_object(&body, "data");
    emit_str(&body, "webhook", webhook);
    emit_object_end(&body);
    return finish(&body, id, out, err);
}
