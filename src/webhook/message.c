#include "webhook/message.h"

#include "audit/entry.h"
#include "base/emit.h"
#include "base/encoding.h"
#include "base/scan.h"
#include "webhook/event.h"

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

bool message_of_entry(struct audit *audit, struct arena *arena, int64_t index, struct message *out,
                      struct err *err)
{
    struct verifier key = audit_key(audit);
    AUTO(store_return) struct loan loan = store_borrow(audit_store(audit), err);
    if (!loan.db)
        return false;
    AUTO(rows_close) struct rows rows = log_rows_select(loan.db, STR_NONE, index - 1, 1);
    struct log_row row;
    enum event event;
    struct sha256 leaf;
    if (!log_rows_next(&rows, &row) || row.index != index || !event_of(&row, &event))
        return rows_ok(&rows, err) &&
               err_set(err, ERR_MISMATCH, "its entry is gone; run `sandgate log verify`");
    if (!entry_check_row(&row, &leaf, err))
        return false;

    struct buf body = buf_start(arena, BODY_MAX);
    emit_object(&body, NULL);
    emit_cstr(&body, "type", event_type(event));
    emit_json(&body, "timestamp", scan_get(row.entry, "time"));
    emit_cstr(&body, "log", key.name);
    emit_json(&body, "data", row.entry);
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
