#include "audit/binding.h"

#include "base/emit.h"
#include "base/text.h"
#include "store/address_rows.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/un.h>

#define ADDRESSES_MAX 8 /* so that an entry has room for them */
#define SOCKET_PATH_MAX (sizeof((struct sockaddr_un){ 0 }.sun_path) - 1)

static bool check_is_over(const struct log_txn *txn, const struct sandbox *holder, const char *what,
                          struct str wanted, struct err *err)
{
    return !sandbox_check_open(holder, txn->now_ms, err) ||
           err_set(err, ERR_INVALID, "the %s " STR_FMT " is in use by the open sandbox " STR_FMT, what,
                   STR_ARG(wanted), STR_ARG(holder->id));
}

/* The sandbox has no row yet, so its own ranges may overlap. */
static bool claim_address(struct log_txn *txn, struct str id, struct ip_range range, struct err *err)
{
    struct sandbox holder;
    bool is_free = address_rows_holder(txn->loan.db, txn->arena, range, &holder, err)
                       ? check_is_over(txn, &holder, "address", str_from(ip_range_text(range).text), err)
                       : err->kind == ERR_NOT_FOUND;
    return is_free && address_rows_put(txn->loan.db, range, id, err);
}

static bool claim_addresses(struct log_txn *txn, const str_list *addresses, struct sandbox *sandbox,
                            struct err *err)
{
    if (addresses->count > ADDRESSES_MAX)
        return err_set(err, ERR_INVALID, "a sandbox has at most %d addresses or ranges", ADDRESSES_MAX);
    struct buf json = buf_start(txn->arena, KIB);
    emit_array(&json, NULL);
    for (size_t i = 0; i < addresses->count; i++) {
        struct ip_range range;
        if (!ip_range_parse(addresses->items[i], &range, err) || !claim_address(txn, sandbox->id, range, err))
            return false;
        emit_cstr(&json, NULL, ip_range_text(range).text);
    }
    emit_array_end(&json);
    return buf_finish(&json, &sandbox->addresses, err);
}

/* All that may be at the path is the socket of a sandbox that has ended. */
static bool claim_socket(struct log_txn *txn, struct str path, struct sandbox *sandbox, struct err *err)
{
    if (path.len > SOCKET_PATH_MAX || !utf8_is_valid(path) || str_has_control(path))
        return err_set(err, ERR_INVALID, "a socket's whole path is one line of UTF-8, up to %zu bytes",
                       SOCKET_PATH_MAX);
    struct sandbox holder;
    bool was_ours = sandbox_rows_by_socket(txn->loan.db, txn->arena, path, &holder, err);
    if (was_ours ? !check_is_over(txn, &holder, "socket", path, err) : err->kind != ERR_NOT_FOUND)
        return false;
    if (!arena_copy(txn->arena, path, &sandbox->socket, err))
        return false;
    struct stat status;
    if (lstat(sandbox->socket.ptr, &status) != 0)
        return errno == ENOENT || err_errno(err, "%s", sandbox->socket.ptr);
    return (was_ours && S_ISSOCK(status.st_mode)) ||
           err_set(err, ERR_INVALID, "%s exists already, and is no sandbox's socket", sandbox->socket.ptr);
}

bool binding_claim(struct log_txn *txn, const struct sandbox_spec *spec, struct sandbox *sandbox,
                   struct err *err)
{
    return (!spec->addresses.count || claim_addresses(txn, &spec->addresses, sandbox, err)) &&
           (!spec->socket.len || claim_socket(txn, spec->socket, sandbox, err));
}
