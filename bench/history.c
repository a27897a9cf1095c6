#include "history.h"

#include "audit/events.h"
#include "audit/record.h"
#include "audit/seal.h"
#include "base/emit.h"
#include "base/fs.h"
#include "store/records.h"

#include <inttypes.h>
#include <stdio.h>

#define MEMORY_MAX (1024 * MIB)
#define BIG_SANDBOX 2000
#define POLICY "min_version_age: 3d\n"
#define TTL_MS (3650 * DAY_MS)

struct name numbered(const char *prefix, int64_t number, const char *suffix)
{
    struct name name;
    (void)snprintf(name.text, sizeof name.text, "%s%" PRId64 "%s", prefix, number, suffix);
    return name;
}

int64_t history_random_below(struct history *history, int64_t limit)
{
    history->noise = history->noise * UINT64_C(6364136223846793005) + 1;
    return (int64_t)(history->noise >> 33) % limit;
}

struct release release_at(int64_t number)
{
    struct release release = { numbered("package-", number / VERSIONS, ""),
                               numbered("1.", number % VERSIONS, ".0"), .size = 10000 + number };
    struct buf purl = buf_fixed(release.purl.text, sizeof release.purl.text);
    struct buf file = buf_fixed(release.file.text, sizeof release.file.text);
    buf_addf(&purl, "pkg:npm/%s@%s", release.name.text, release.version.text);
    buf_addf(&file, "%s-%s.tgz", release.name.text, release.version.text);
    release.sha256 = sha256_of(buf_text(&file));
    return release;
}

/* It depends on up to four packages that are about as popular as itself. */
static bool store_record(struct log_txn *txn, int64_t number, struct sha256 *digest, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(MIB, err);
    struct release release = release_at(number);
    struct listed_file file = { .name = str_from(release.file.text),
                                .version = str_from(release.version.text) };
    struct record record = {
        .ecosystem = "npm",
        .name = str_from(release.name.text),
        .upstream = STR("https://registry.example/"),
        .file = &file,
        .size = release.size,
        .sha256 = release.sha256,
        .sha512 = digest_of(DIGEST_SHA512, file.name),
        .declared = { .license = STR("MIT"), .dependencies_known = true },
    };
    bool ok = arena;
    for (int64_t package = number / VERSIONS, i = 1; ok && i <= package % 5; i++) {
        struct dependency dependency = { .spec = STR("^1.0.0"), .kind = "required" };
        ok = arena_printf(arena, &dependency.name, err, "package-%" PRId64, package + i) &&
             LIST_PUSH(arena, &record.declared.dependencies, dependency, err);
    }
    struct str text;
    return ok && record_text(arena, &record, &text, err) && records_put(txn->loan.db, text, digest, err);
}

bool history_deliver(struct history *history, struct log_txn *txn, struct sandbox *sandbox, int64_t number,
                     struct err *err)
{
    struct sha256 *record = &history->records[number];
    if (sha256_eq(record, &(struct sha256){ 0 })) {
        if (!store_record(txn, number, record, err))
            return false;
        history->releases_delivered++;
    }
    struct release release = release_at(number);
    struct buf fields = BUF_ON_STACK(KIB);
    emit_cstr(&fields, "package", release.purl.text);
    emit_cstr(&fields, "file", release.file.text);
    emit_cstr(&fields, "sha256", sha256_hex(&release.sha256).text);
    emit_int(&fields, "size", release.size);
    emit_cstr(&fields, "record", sha256_hex(record).text);
    emit_cstr(&fields, "provenance", "none");
    emit_cstr(&fields, "signature", "verified");
    emit_cstr(&fields, "policy", sha256_hex(&history->policy).text);
    history->deliveries++;
    return log_add(txn, sandbox, "deliver", buf_text(&fields), err);
}

/* sandbox_create would take a transaction for each. */
static struct sandbox *open_sandbox(struct history *history, struct log_txn *txn, const char *id,
                                    struct err *err)
{
    struct sha256 token = sha256_of(str_from(id));
    struct hex_text token_hex = sha256_hex(&token);
    struct name labels = numbered("{\"team\":\"team-", history->sandboxes++ % 20, "\"}");
    struct sandbox fresh = {
        .id = str_from(id),
        .token_sha256 = str_from(token_hex.text),
        .owner = STR("ci"),
        .labels = str_from(labels.text),
        .created_ms = txn->now_ms,
        .expires_ms = txn->now_ms + TTL_MS,
    };
    struct buf fields = BUF_ON_STACK(KIB);
    emit_str(&fields, "owner", fresh.owner);
    emit_json(&fields, "labels", fresh.labels);
    emit_time(&fields, "expires_at", fresh.expires_ms);
    struct sandbox *sandbox =
        sandbox_rows_insert(txn->loan.db, &fresh, err) ? log_sandbox(txn, fresh.id, err) : NULL;
    return sandbox && log_add(txn, sandbox, "open", buf_text(&fields), err) ? sandbox : NULL;
}

/* Half of the requests are for any release at all, and the rest for popular ones: each power of two is as
 * likely as the next. */
int64_t history_pick_release(struct history *history)
{
    int64_t count = history->shape.releases, bits = 63 - __builtin_clzll((uint64_t)count);
    return history_random_below(history, history_random_below(history, 2)
                                             ? count
                                             : (int64_t)2 << history_random_below(history, bits));
}

static bool take_turn(struct history *history, struct log_txn *txn, struct runner *runner, struct err *err)
{
    if (!runner->entries_left) {
        *runner =
            (struct runner){ history->sandboxes,
                             1 + history_random_below(history, 2 * history->shape.sandbox_entries - 3) };
        return open_sandbox(history, txn, numbered("job-", runner->number, "").text, err);
    }
    struct sandbox *sandbox = log_sandbox(txn, str_from(numbered("job-", runner->number, "").text), err);
    if (!sandbox || !history->request(history, txn, sandbox, err))
        return false;
    return --runner->entries_left || runner->number % history->shape.sealed_one_in ||
           LIST_PUSH(history->arena, &history->to_seal, runner->number, err);
}

static bool add_batch(struct history *history, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    if (!log_begin(history->audit, &txn, err))
        return false;
    uint64_t end = MIN(txn.tree.size + history->txn_entries, (uint64_t)history->shape.entries);
    while (txn.tree.size < end)
        if (!take_turn(history, &txn, &history->crowd[history_random_below(history, CROWD)], err))
            return false;
    history->entries = (int64_t)txn.tree.size;
    return log_commit(&txn, err);
}

static bool seal(struct history *history, const char *id, struct err *err)
{
    history->sealed++;
    history->entries += 2;
    return sandbox_close(history->audit, str_from(id), err);
}

static bool add_crowd(struct history *history, struct err *err)
{
    while (history->entries < history->shape.entries) {
        if (!add_batch(history, err))
            return false;
        while (history->to_seal.count)
            if (!seal(history, numbered("job-", history->to_seal.items[--history->to_seal.count], "").text,
                      err))
                return false;
    }
    return true;
}

static bool add_big_sandbox(struct history *history, const char *id, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    struct sandbox *sandbox =
        log_begin(history->audit, &txn, err) ? open_sandbox(history, &txn, id, err) : NULL;
    for (int64_t package = 0; sandbox && package < BIG_SANDBOX; package++)
        if (!history_deliver(history, &txn, sandbox, package * VERSIONS, err))
            return false;
    history->entries = (int64_t)txn.tree.size;
    return sandbox && log_commit(&txn, err);
}

/* For the one connection that we use. The next to open the database puts it back in WAL mode. */
static bool give_up_durability(struct store *store, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    return loan.db &&
           db_run_script(
               loan.db,
               "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA cache_size = -1500000", err);
}

static bool build(struct history *history, const char *dir, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(MEMORY_MAX, err);
    AUTO(store_free) struct store *store = arena ? store_open(dir, STORE_CREATE, err) : NULL;
    const char *key = store && give_up_durability(store, err) ? path_join(arena, dir, "log.key", err) : NULL;
    AUTO(audit_free) struct audit *audit = key ? audit_open(store, key, &history->clock, err) : NULL;
    size_t releases = (size_t)MAX(history->shape.releases, (int64_t)BIG_SANDBOX * VERSIONS);
    history->arena = arena;
    history->audit = audit;
    history->policy = sha256_of(STR(POLICY));
    return audit && (history->records = ARENA_NEW(arena, struct sha256, releases, err)) &&
           audit_policy(audit, STR("default"), STR(POLICY), err) && add_crowd(history, err) &&
           add_big_sandbox(history, "big-open", err) && add_big_sandbox(history, "big-sealed", err) &&
           seal(history, "big-sealed", err);
}

static bool read_shape(int argc, char **argv, struct shape *shape)
{
    int64_t *numbers[] = { &shape->entries, &shape->sandbox_entries, &shape->releases,
                           &shape->sealed_one_in };
    bool is_usable = argc == 2 + (int)COUNT(numbers);
    for (size_t i = 0; is_usable && i < COUNT(numbers); i++)
        is_usable = str_to_int(str_from(argv[2 + i]), numbers[i]) &&
                    *numbers[i] >= (numbers[i] == &shape->sealed_one_in ? 1 : 2);
    return is_usable;
}

int history_main(struct history *history, int argc, char **argv)
{
    struct err err = { .text = "the arguments are DATA ENTRIES SANDBOX_ENTRIES RELEASES SEALED_ONE_IN" };
    if (!read_shape(argc, argv, &history->shape) || !build(history, argv[1], &err)) {
        (void)fprintf(stderr, "%s\n", err.text);
        return 1;
    }
    printf("{\"entries\":%" PRId64 ",\"deliveries\":%" PRId64 ",\"sandboxes\":%" PRId64 ",\"sealed\":%" PRId64
           ",\"releases\":%" PRId64 "}\n",
           history->entries, history->deliveries, history->sandboxes, history->sealed,
           history->releases_delivered);
    return 0;
}
