/* Builds the data folder for pages.py: a month of a busy gate, with refusals of many kinds, review items and
 * phantom names. Every sandbox of the crowd starts by taking release 0. */
#include "audit/review_filing.h"
#include "base/emit.h"
#include "history.h"
#include "store/phantom_rows.h"

#define PERIOD_MS (30 * DAY_MS)
#define REFUSED_ONE_IN 20
#define HELD_ONE_IN 50
#define MISSED_ONE_IN 50
#define MADE_UP_NAMES 20000

static int64_t end_ms;

static int64_t read_clock(void *context)
{
    const struct history *history = context;
    return end_ms - MAX(history->shape.entries - history->entries, 0) * PERIOD_MS / history->shape.entries;
}

static void emit_refusal(struct buf *fields, const struct history *history, const char *rule,
                         const char *purl)
{
    struct buf error = BUF_ON_STACK(KIB);
    buf_addf(&error,
             "Sandgate refused %s (%s): this sandbox's profile does not let it through; use another version, "
             "or ask your security team for a review.",
             purl, rule);
    emit_str(fields, "error", buf_text(&error));
    emit_cstr(fields, "rule", rule);
    emit_array(fields, "rules");
    emit_cstr(fields, NULL, rule);
    emit_array_end(fields);
    emit_cstr(fields, "package", purl);
    emit_cstr(fields, "action", "request-review");
    emit_cstr(fields, "policy", sha256_hex(&history->policy).text);
}

static bool file(struct log_txn *txn, struct sandbox *sandbox, enum outcome outcome,
                 const struct release *release, const char *rule, struct str fields, struct err *err)
{
    struct buf detail = BUF_ON_STACK(KIB);
    buf_addf(&detail, "{\"rules\":[\"%s\"],\"cause\":\"the profile does not let it through\"}", rule);
    struct concern concern = {
        .outcome = outcome,
        .ecosystem = STR("npm"),
        .name = str_from(release->name.text),
        .rule = str_from(rule),
        .version = str_from(release->version.text),
        .profile = STR("default"),
        .detail = buf_text(&detail),
        .eligible_ms = str_ends(str_from(rule), "-age") ? txn->now_ms + 3 * DAY_MS : TIME_NEVER,
    };
    return review_file(txn, sandbox, outcome == OUTCOME_HELD ? "hold" : "refuse", fields, &concern, err);
}

/* A package is always refused under the same rule. */
static bool refuse(struct history *history, struct log_txn *txn, struct sandbox *sandbox, int64_t number,
                   struct err *err)
{
    static const char *const rules[] = { "install-script", "version-age",   "obscure", "lookalike",
                                         "package-age",    "vulnerability", "license" };
    const char *rule = rules[(size_t)(number / VERSIONS) % COUNT(rules)];
    struct release release = release_at(number);
    struct buf fields = BUF_ON_STACK(KIB);
    emit_refusal(&fields, history, rule, release.purl.text);
    sandbox->refusals++;
    return file(txn, sandbox, OUTCOME_REFUSED, &release, rule, buf_text(&fields), err);
}

static bool hold(struct history *history, struct log_txn *txn, struct sandbox *sandbox, int64_t number,
                 struct err *err)
{
    struct release release = release_at(number);
    struct buf fields = BUF_ON_STACK(KIB);
    emit_cstr(&fields, "package", release.purl.text);
    emit_cstr(&fields, "rule", "version-age");
    emit_int(&fields, "count", 1);
    emit_cstr(&fields, "policy", sha256_hex(&history->policy).text);
    return file(txn, sandbox, OUTCOME_HELD, &release, "version-age", buf_text(&fields), err);
}

/* Agents make up the same few names again and again, and many others once. */
static bool miss(struct history *history, struct log_txn *txn, struct sandbox *sandbox, struct err *err)
{
    int64_t number = history_random_below(history, history_random_below(history, 4) ? MADE_UP_NAMES : 50);
    struct name name = numbered("made-up-", number, "");
    struct phantom_key key = { "npm", STR("https://registry.example/"), str_from(name.text) };
    struct buf fields = BUF_ON_STACK(KIB);
    bool is_kept;
    emit_refusal(&fields, history, "not-found", numbered("pkg:npm/made-up-", number, "").text);
    sandbox->refusals++;
    return phantom_rows_add_miss(txn->loan.db, &key, sandbox->id, txn->now_ms, MADE_UP_NAMES, &is_kept,
                                 err) &&
           log_add(txn, sandbox, "refuse", buf_text(&fields), err);
}

static bool request(struct history *history, struct log_txn *txn, struct sandbox *sandbox, struct err *err)
{
    int64_t release = history_pick_release(history);
    if (sandbox->entries == 1)
        return history_deliver(history, txn, sandbox, 0, err);
    if (history_random_below(history, REFUSED_ONE_IN) == 0)
        return refuse(history, txn, sandbox, release, err);
    if (history_random_below(history, MISSED_ONE_IN) == 0)
        return miss(history, txn, sandbox, err);
    return (history_random_below(history, HELD_ONE_IN) ? history_deliver : hold)(history, txn, sandbox,
                                                                                 release, err);
}

int main(int argc, char **argv)
{
    struct history history = { request, { read_clock, &history }, .txn_entries = 1000 };
    end_ms = clock_now(&system_clock);
    return history_main(&history, argc, argv);
}
