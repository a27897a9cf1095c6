/* Builds a long log through the real append code, for long_log.py, and prints what it holds as JSON.
 *
 * Sandboxes run CROWD at a time, so their entries are interleaved. The last two get BIG_SANDBOX packages
 * each: "big-sealed" is closed, and "big-open" is not. */
#include "audit/log_txn.h"
#include "audit/record.h"
#include "audit/seal.h"
#include "base/emit.h"
#include "base/fs.h"
#include "store/records.h"

#include <inttypes.h>
#include <stdio.h>

#define MEMORY_MAX (1024 * MIB)
#define CROWD 64
#define BIG_SANDBOX 2000
#define TXN_ENTRIES 100000
#define VERSIONS 5 /* of each package */
#define REFUSED_ONE_IN 50
#define TTL_MS (3650 * DAY_MS)

enum argument {
    ARG_DATA = 1,
    ARG_ENTRIES,
    ARG_SANDBOX_ENTRIES, /* on average */
    ARG_RELEASES,
    ARG_SEALED_ONE_IN,
    ARG_COUNT,
};

struct runner {
    int64_t number, entries_left;
};

struct builder {
    struct arena *arena;
    struct audit *audit;
    int64_t shape[ARG_COUNT];
    uint64_t noise;
    struct sha256 policy, *records;
    struct runner crowd[CROWD];
    LIST(int64_t) to_seal;
    int64_t entries, sandboxes, sealed, deliveries, releases_delivered;
};

struct name {
    char text[96];
};

static struct name numbered(const char *prefix, int64_t number, const char *suffix)
{
    struct name name;
    (void)snprintf(name.text, sizeof name.text, "%s%" PRId64 "%s", prefix, number, suffix);
    return name;
}

static int64_t random_below(struct builder *builder, int64_t limit)
{
    builder->noise = builder->noise * UINT64_C(6364136223846793005) + 1;
    return (int64_t)(builder->noise >> 33) % limit;
}

struct release {
    struct name name, version, purl, file;
    struct sha256 sha256;
    int64_t size;
};

static struct release release_at(int64_t number)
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

static bool deliver(struct builder *builder, struct log_txn *txn, struct sandbox *sandbox, int64_t number,
                    struct err *err)
{
    struct sha256 *record = &builder->records[number];
    if (sha256_eq(record, &(struct sha256){ 0 })) {
        if (!store_record(txn, number, record, err))
            return false;
        builder->releases_delivered++;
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
    emit_cstr(&fields, "policy", sha256_hex(&builder->policy).text);
    builder->deliveries++;
    return log_add(txn, sandbox, "deliver", buf_text(&fields), err);
}

static bool refuse(struct builder *builder, struct log_txn *txn, struct sandbox *sandbox, int64_t number,
                   struct err *err)
{
    struct buf fields = BUF_ON_STACK(KIB);
    emit_cstr(&fields, "error",
              "It was published 5 hours ago, and this sandbox's profile waits 3 days for a new release.");
    emit_cstr(&fields, "rule", "version-age");
    emit_json(&fields, "rules", STR("[\"version-age\"]"));
    emit_cstr(&fields, "package", release_at(number).purl.text);
    emit_cstr(&fields, "action", "wait");
    emit_cstr(&fields, "policy", sha256_hex(&builder->policy).text);
    sandbox->refusals++;
    return log_add(txn, sandbox, "refuse", buf_text(&fields), err);
}

/* sandbox_create would take a transaction for each. */
static struct sandbox *open_sandbox(struct builder *builder, struct log_txn *txn, const char *id,
                                    struct err *err)
{
    struct sha256 token = sha256_of(str_from(id));
    struct hex_text token_hex = sha256_hex(&token);
    struct name labels = numbered("{\"team\":\"team-", builder->sandboxes++ % 20, "\"}");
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
static int64_t pick_release(struct builder *builder)
{
    int64_t count = builder->shape[ARG_RELEASES], bits = 63 - __builtin_clzll((uint64_t)count);
    return random_below(builder,
                        random_below(builder, 2) ? count : (int64_t)2 << random_below(builder, bits));
}

static bool take_turn(struct builder *builder, struct log_txn *txn, struct runner *runner, struct err *err)
{
    if (!runner->entries_left) {
        *runner = (struct runner){ builder->sandboxes,
                                   1 + random_below(builder, 2 * builder->shape[ARG_SANDBOX_ENTRIES] - 3) };
        return open_sandbox(builder, txn, numbered("job-", runner->number, "").text, err);
    }
    struct sandbox *sandbox = log_sandbox(txn, str_from(numbered("job-", runner->number, "").text), err);
    bool is_refused = random_below(builder, REFUSED_ONE_IN) == 0;
    if (!sandbox || !(is_refused ? refuse : deliver)(builder, txn, sandbox, pick_release(builder), err))
        return false;
    return --runner->entries_left || runner->number % builder->shape[ARG_SEALED_ONE_IN] ||
           LIST_PUSH(builder->arena, &builder->to_seal, runner->number, err);
}

static bool add_batch(struct builder *builder, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    if (!log_begin(builder->audit, &txn, err) ||
        !records_put(txn.loan.db, STR("min_version_age: 3d\n"), &builder->policy, err))
        return false;
    uint64_t end = MIN(txn.tree.size + TXN_ENTRIES, (uint64_t)builder->shape[ARG_ENTRIES]);
    while (txn.tree.size < end)
        if (!take_turn(builder, &txn, &builder->crowd[random_below(builder, CROWD)], err))
            return false;
    builder->entries = (int64_t)txn.tree.size;
    return log_commit(&txn, err);
}

static bool seal(struct builder *builder, const char *id, struct err *err)
{
    builder->sealed++;
    builder->entries += 2;
    return sandbox_close(builder->audit, str_from(id), err);
}

static bool add_crowd(struct builder *builder, struct err *err)
{
    while (builder->entries < builder->shape[ARG_ENTRIES]) {
        if (!add_batch(builder, err))
            return false;
        while (builder->to_seal.count)
            if (!seal(builder, numbered("job-", builder->to_seal.items[--builder->to_seal.count], "").text,
                      err))
                return false;
    }
    return true;
}

static bool add_big_sandbox(struct builder *builder, const char *id, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    struct sandbox *sandbox =
        log_begin(builder->audit, &txn, err) ? open_sandbox(builder, &txn, id, err) : NULL;
    for (int64_t package = 0; sandbox && package < BIG_SANDBOX; package++)
        if (!deliver(builder, &txn, sandbox, package * VERSIONS, err))
            return false;
    builder->entries = (int64_t)txn.tree.size;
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

static bool build(struct builder *builder, const char *dir, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(MEMORY_MAX, err);
    AUTO(store_free) struct store *store = arena ? store_open(dir, STORE_CREATE, err) : NULL;
    const char *key = store && give_up_durability(store, err) ? path_join(arena, dir, "log.key", err) : NULL;
    AUTO(audit_free) struct audit *audit = key ? audit_open(store, key, &system_clock, err) : NULL;
    size_t releases = (size_t)MAX(builder->shape[ARG_RELEASES], (int64_t)BIG_SANDBOX * VERSIONS);
    builder->arena = arena;
    builder->audit = audit;
    return audit && (builder->records = ARENA_NEW(arena, struct sha256, releases, err)) &&
           add_crowd(builder, err) && add_big_sandbox(builder, "big-open", err) &&
           add_big_sandbox(builder, "big-sealed", err) && seal(builder, "big-sealed", err);
}

int main(int argc, char **argv)
{
    struct builder builder = { 0 };
    bool is_usable = argc == ARG_COUNT;
    for (int i = ARG_ENTRIES; is_usable && i < ARG_COUNT; i++)
        is_usable = str_to_int(str_from(argv[i]), &builder.shape[i]) &&
                    builder.shape[i] >= (i == ARG_SEALED_ONE_IN ? 1 : 2);
    struct err err = { .text = "usage: bench_long_log DATA ENTRIES SANDBOX_ENTRIES RELEASES SEALED_ONE_IN" };
    if (!is_usable || !build(&builder, argv[ARG_DATA], &err)) {
        (void)fprintf(stderr, "%s\n", err.text);
        return 1;
    }
    printf("{\"entries\":%" PRId64 ",\"deliveries\":%" PRId64 ",\"sandboxes\":%" PRId64 ",\"sealed\":%" PRId64
           ",\"releases\":%" PRId64 "}\n",
           builder.entries, builder.deliveries, builder.sandboxes, builder.sealed,
           builder.releases_delivered);
    return 0;
}
