/* Inventories made from entries and records that no gate wrote. */
#pragma once

#include "support/unit.h"

#include "audit/inventory.h"
#include "base/emit.h"
#include "model/purl.h"

struct feed {
    struct inventory inventory;
    struct map records; /* by digest */
};

/* All but the first three are JSON members, or for `inspection` an object; any of those may be null. */
struct fed_file {
    const char *ecosystem, *name, *version;
    const char *record, *entry, *inspection;
};

static inline bool feed_get(void *context, struct arena *arena, struct str digest, struct str *body,
                            struct err *err)
{
    const char *text = map_get(context, digest);
    return text ? arena_copy(arena, str_from(text), body, err) : err_set(err, ERR_MISMATCH, "no such record");
}

static inline const char *feed_store(struct feed *feed, const char *text)
{
    struct sha256 digest = sha256_of(str_from(text));
    const char *hex = test_format("%s", sha256_hex(&digest).text);
    assert_ok(map_put(&feed->records, str_from(hex), (void *)text, &test_err));
    return hex;
}

static inline void feed_entry(struct feed *feed, const char *kind, const char *members)
{
    int seq = (int)feed->inventory.last_seq + 1;
    const char *entry =
        test_format("{\"v\":1,\"index\":%d,\"kind\":\"%s\",\"time\":\"2026-01-02T03:04:05.678Z\","
                    "\"sandbox\":\"job\",\"seq\":%d,%s}",
                    2 * seq, kind, seq, members);
    assert_ok(inventory_add(&feed->inventory, str_from(entry),
                            &(struct record_source){ feed_get, &feed->records }, &test_err));
}

static inline struct feed *feed_start(void)
{
    struct feed *feed = ARENA_NEW(test_arena, struct feed, 1, &test_err);
    assert_non_null(feed);
    *feed = (struct feed){ inventory_start(test_arena, STR("job")), { .arena = test_arena } };
    feed_entry(feed, "open",
               "\"profile\":\"default\",\"owner\":\"ci\",\"labels\":{\"job\":\"1.10\",\"blank\":\"\"}");
    return feed;
}

/* Each file has bytes of its own. */
static inline void feed_file(struct feed *feed, struct fed_file file)
{
    struct str bytes = str_from(test_format("%d", (int)feed->inventory.last_seq));
    struct digest sha256 = digest_of(DIGEST_SHA256, bytes), sha512 = digest_of(DIGEST_SHA512, bytes);
    struct buf purl = buf_start(test_arena, KIB), record = buf_start(test_arena, 16 * MIB),
               entry = buf_start(test_arena, MIB);
    buf_add_purl(&purl, file.ecosystem, str_from(file.name), str_from(file.version));
    buf_addf(
        &record,
        "{\"ecosystem\":\"%s\",\"name\":\"%s\",\"version\":\"%s\",\"file\":\"file-%s\",\"sha512\":\"%s\","
        "\"upstream\":\"mirror\"",
        file.ecosystem, file.name, file.version, bytes.ptr, digest_hex(&sha512).text);
    emit_json(&record, NULL, str_from(file.record));
    emit_object_end(&record);
    emit_str(&entry, "package", buf_text(&purl));
    emit_cstr(&entry, "sha256", digest_hex(&sha256).text);
    emit_cstr(&entry, "record", feed_store(feed, record.ptr));
    emit_cstr(&entry, "policy", feed_store(feed, "a policy"));
    emit_optional(&entry, "inspection", str_from(file.inspection ? feed_store(feed, file.inspection) : NULL));
    emit_json(&entry, NULL, str_from(file.entry));
    feed_entry(feed, "deliver", entry.ptr);
}

/* JSON is easier to read in a C string with ` for each quote. */
static inline const char *quoted(const char *text)
{
    char *json = (char *)test_format("%s", text);
    for (char *at = json; (at = strchr(at, '`'));)
        *at = '"';
    return json;
}
