#include "audit/admin_session.h"
#include "support/stores.h"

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
    AUTO(store_free) struct store *store = test_store("data");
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
    AUTO(store_free) struct store *store = test_store("data");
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

static const struct session_limits limits = { .idle_ms = HOUR_MS, .lifetime_ms = 3 * HOUR_MS };

static struct admin_token new_token(struct audit *audit, int64_t ttl_ms)
{
    struct admin_token_spec spec = { .ttl_ms = ttl_ms };
    struct admin_token token;
    struct str secret;
    assert_ok(admin_token_create(audit, test_arena, &spec, &token, &secret, &test_err));
    return token;
}

static struct session_secrets sign_in(struct audit *audit, struct admin_token token)
{
    struct session_secrets secrets;
    assert_ok(admin_session_open(audit, test_arena, &token, limits, &secrets, &test_err));
    return secrets;
}

static bool is_signed_in(struct audit *audit, struct session_secrets secrets)
{
    struct admin_token token;
    return admin_session_admit(audit, secrets, limits, &token, &test_err);
}

TEST(a_session_ends_when_it_is_idle_or_old_or_its_token_expires)
{
    AUTO(store_free) struct store *store = test_store("data");
    AUTO(audit_free) struct audit *audit = open_log(store);
    struct admin_token token = new_token(audit, 0);
    struct session_secrets busy = sign_in(audit, token), idle = sign_in(audit, token),
                           brief = sign_in(audit, new_token(audit, HOUR_MS));
    now += HOUR_MS - 1;
    assert_ok(is_signed_in(audit, busy) && is_signed_in(audit, brief));
    now++;
    assert_fails(is_signed_in(audit, idle), ERR_DENIED, "has ended");
    assert_fails(is_signed_in(audit, brief), ERR_DENIED, "has expired");
    for (int i = 0; i < 4; i++, now += HOUR_MS / 2)
        assert_ok(is_signed_in(audit, busy));
    assert_fails(is_signed_in(audit, busy), ERR_DENIED, "has ended");
}

TEST(one_session_too_many_ends_the_idlest_of_that_token)
{
    AUTO(store_free) struct store *store = test_store("data");
    AUTO(audit_free) struct audit *audit = open_log(store);
    struct admin_token token = new_token(audit, 0);
    struct session_secrets anothers = sign_in(audit, new_token(audit, 0)), sessions[TOKEN_SESSIONS_MAX];
    for (size_t i = 0; i < COUNT(sessions); i++, now += MINUTE_MS)
        sessions[i] = sign_in(audit, token);
    assert_ok(is_signed_in(audit, sessions[0]));
    assert_ok(is_signed_in(audit, sign_in(audit, token)) && is_signed_in(audit, anothers));
    for (size_t i = 0; i < COUNT(sessions); i++)
        assert_int_equal(is_signed_in(audit, sessions[i]), i != 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_token_holds_its_name_until_it_expires),
        UNIT_TEST(a_change_that_no_entry_made_is_noticed),
        UNIT_TEST(a_session_ends_when_it_is_idle_or_old_or_its_token_expires),
        UNIT_TEST(one_session_too_many_ends_the_idlest_of_that_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
