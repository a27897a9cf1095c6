#include "audit/admin_token.h"
#include "support/unit.h"

static int64_t now;

static int64_t read_now(__attribute__((unused)) void *context)
{
    return now;
}

static const struct clock test_clock = { read_now, NULL };

static struct audit *open_log(struct store *store)
{
    assert_ok(store);
    now = DAY_MS;
    struct audit *audit = audit_open(store, test_path("log.key"), &test_clock, &test_err);
    assert_ok(audit);
    return audit;
}

static bool create(struct audit *audit, const char *name, int64_t ttl_ms, struct str *secret)
{
    struct admin_token_spec spec = { .role = ROLE_AUDITOR, .name = str_from(name), .ttl_ms = ttl_ms };
    struct admin_token token;
    return admin_token_create(audit, test_arena, &spec, &token, secret, &test_err);
}

static bool admits(struct store *store, struct str secret)
{
    AUTO(store_return) struct loan loan = store_borrow(store, &test_err);
    struct admin_token token;
    return admin_token_admit(loan.db, secret, now, &token, &test_err);
}

TEST(a_token_holds_its_name_until_it_expires)
{
    static const char *const bad_names[] = { "7", "two words", "line\n", "sga_00", "-x" };
    AUTO(store_free) struct store *store = store_open(test_path("data"), STORE_CREATE, &test_err);
    AUTO(audit_free) struct audit *audit = open_log(store);
    struct str first, second;
    for (size_t i = 0; i < COUNT(bad_names); i++)
        assert_fails(create(audit, bad_names[i], 0, &first), ERR_INVALID, "name");
    assert_ok(create(audit, "watcher", HOUR_MS, &first));
    now += HOUR_MS - 1;
    assert_ok(admits(store, first));
    assert_fails(create(audit, "watcher", 0, &second), ERR_INVALID, "is called watcher");
    now++;
    assert_fails(admits(store, first), ERR_DENIED, "expired");
    assert_ok(create(audit, "watcher", 0, &second));

    struct admin_token token;
    assert_fails(admin_token_revoke(audit, STR(""), STR_NONE, &token, &test_err), ERR_NOT_FOUND, "no token");
    assert_ok(admin_token_revoke(audit, STR("watcher"), STR_NONE, &token, &test_err));
    assert_fails(admits(store, second), ERR_DENIED, "revoked");
}

TEST(a_change_that_no_entry_made_is_noticed)
{
    static const struct {
        const char *sql, *expected;
    } edits[] = {
        { "INSERT INTO admin_tokens VALUES (9, 'aa', 'admin', '', 0, 0, 0)", "no entry made" },
        { "UPDATE admin_tokens SET revoked = 0", "was undone" },
        { "UPDATE admin_tokens SET revoked = 2", "without an entry" },
        { "DELETE FROM admin_tokens WHERE id = 1", "is missing" },
        { "UPDATE admin_tokens SET sha256 = 'aa' WHERE id = 1", "not stored as" },
        { "UPDATE admin_tokens SET role = 'admin'", "not stored as" },
        { "UPDATE admin_tokens SET name = ''", "not stored as" },
        { "UPDATE admin_tokens SET expires = expires + 1 WHERE id = 1", "not stored as" },
        { "UPDATE admin_tokens SET expires = 9223372036854775807", "not stored as" },
    };
    AUTO(store_free) struct store *store = store_open(test_path("data"), STORE_CREATE, &test_err);
    AUTO(audit_free) struct audit *audit = open_log(store);
    struct str secret;
    struct admin_token token;
    assert_ok(create(audit, "", 0, &secret) && create(audit, "brief", HOUR_MS, &secret));
    for (int twice = 0; twice < 2; twice++)
        assert_ok(admin_token_revoke(audit, STR("0"), STR_NONE, &token, &test_err));
    for (size_t i = 0; i < COUNT(edits); i++) {
        AUTO(store_return) struct loan loan = store_borrow(store, &test_err);
        assert_ok(db_begin(loan.db, &test_err) && admin_tokens_check(loan.db, &test_err));
        assert_ok(db_run_script(loan.db, edits[i].sql, &test_err));
        assert_fails(admin_tokens_check(loan.db, &test_err), ERR_MISMATCH, edits[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_token_holds_its_name_until_it_expires),
        UNIT_TEST(a_change_that_no_entry_made_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
