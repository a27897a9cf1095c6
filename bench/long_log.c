/* Builds the log for long_log.py: deliveries and a few refusals, as quickly as can be. */
#include "base/emit.h"
#include "history.h"

#define REFUSED_ONE_IN 50

static bool refuse(struct history *history, struct log_txn *txn, struct sandbox *sandbox, int64_t number,
                   struct err *err)
{
    struct buf fields = BUF_ON_STACK(KIB);
    emit_cstr(&fields, "error",
              "It was published 5 hours ago, and this sandbox's profile waits 3 days for a new release.");
    emit_cstr(&fields, "rule", "version-age");
    emit_json(&fields, "rules", STR("[\"version-age\"]"));
    emit_cstr(&fields, "package", release_at(number).purl.text);
    emit_cstr(&fields, "action", "wait");
    emit_cstr(&fields, "policy", sha256_hex(&history->policy).text);
    sandbox->refusals++;
    return log_add(txn, sandbox, "refuse", buf_text(&fields), err);
}

static bool request(struct history *history, struct log_txn *txn, struct sandbox *sandbox, struct err *err)
{
    bool is_refused = history_random_below(history, REFUSED_ONE_IN) == 0;
    return (is_refused ? refuse : history_deliver)(history, txn, sandbox, history_pick_release(history), err);
}

int main(int argc, char **argv)
{
    return history_main(&(struct history){ request, system_clock, .txn_entries = 100000 }, argc, argv);
}
