#include "audit/side_check.h"

static void *run(void *argument)
{
    struct side_check *check = argument;
    struct err *err = &check->failure;
    AUTO(store_return) struct loan loan = store_borrow(check->store, err);
    check->passed = loan.db && db_begin_snapshot(loan.db, err) && check->run(loan.db, &check->stopping, err);
    return NULL;
}

bool side_check_start(struct side_check *check, struct store *store, struct err *err)
{
    check->store = store;
    check->is_running = thread_start(&check->thread, "verify", run, check, err);
    return check->is_running;
}

static void await(struct side_check *check)
{
    if (check->is_running)
        pthread_join(check->thread, NULL);
    check->is_running = false;
}

bool side_check_finish(struct side_check *check, struct err *err)
{
    await(check);
    if (!check->passed)
        *err = check->failure;
    return check->passed;
}

void side_check_stop_p(struct side_check *check)
{
    check->stopping = true;
    await(check);
}
