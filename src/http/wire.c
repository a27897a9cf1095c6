#include "http/wire.h"

#include "base/clock.h"
#include "base/fs.h"
#include "http/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>

#define LINGER_MS (2 * SECOND_MS)

void wire_close_p(struct wire *wire)
{
    SSL_free(wire->tls);
    fd_close_p(&wire->fd);
}

static struct flow socket_flow(ssize_t result, short events)
{
    if (result >= 0)
        return (struct flow){ .count = (size_t)result };
    return errno == EAGAIN ? (struct flow){ .awaits = events } : (struct flow){ .broken = true };
}

static struct flow tls_flow(const SSL *tls, int result)
{
    switch (SSL_get_error(tls, result)) {
    case SSL_ERROR_NONE:
        return (struct flow){ .count = (size_t)result };
    case SSL_ERROR_ZERO_RETURN:
        return (struct flow){ 0 };
    case SSL_ERROR_WANT_READ:
        return (struct flow){ .awaits = POLLIN };
    case SSL_ERROR_WANT_WRITE:
        return (struct flow){ .awaits = POLLOUT };
    default:
        return (struct flow){ .broken = true };
    }
}

struct flow wire_read(struct wire *wire, char *bytes, size_t size)
{
    return wire->tls ? tls_flow(wire->tls, SSL_read(wire->tls, bytes, (int)size))
                     : socket_flow(recv(wire->fd, bytes, size, 0), POLLIN);
}

struct flow wire_write(struct wire *wire, struct str bytes)
{
    return wire->tls ? tls_flow(wire->tls, SSL_write(wire->tls, bytes.ptr, (int)bytes.len))
                     : socket_flow(send(wire->fd, bytes.ptr, bytes.len, MSG_NOSIGNAL), POLLOUT);
}

/* Says whether the step is worth another try. */
static bool await(const struct wire *wire, struct flow flow)
{
    struct pollfd fds[] = { { wire->fd, flow.awaits, 0 }, { wire->alarm, POLLIN, 0 } };
    int64_t left_ms = wire->deadline_ms - monotonic_ms();
    return flow.awaits && left_ms > 0 && poll(fds, COUNT(fds), (int)left_ms) != 0 && !fds[1].revents;
}

struct str wire_peek(struct wire *wire, char *bytes, size_t size)
{
    struct flow flow;
    do
        flow = wire->tls ? tls_flow(wire->tls, SSL_peek(wire->tls, bytes, (int)size))
                         : socket_flow(recv(wire->fd, bytes, size, MSG_PEEK), POLLIN);
    while (await(wire, flow));
    return (struct str){ bytes, flow.count };
}

bool wire_take(struct wire *wire, char *bytes, size_t count)
{
    return wire_read(wire, bytes, count).count == count;
}

bool wire_send(struct wire *wire, struct str bytes)
{
    while (bytes.len) {
        struct flow flow = wire_write(wire, bytes);
        if (!flow.count && !await(wire, flow))
            return false;
        bytes = str_skip(bytes, flow.count);
    }
    return true;
}

bool wire_secure(struct wire *wire, SSL *session, struct err *err)
{
    BIO *below = wire->tls ? BIO_new(BIO_f_ssl()) : BIO_new_socket(wire->fd, BIO_NOCLOSE);
    if (!below) {
        SSL_free(session);
        return err_no_memory(err);
    }
    if (wire->tls)
        BIO_set_ssl(below, wire->tls, BIO_CLOSE);
    SSL_set_bio(session, below, below);
    wire->tls = session;

    struct flow flow;
    ERR_clear_error(); /* or SSL_get_error would blame the session for what went before */
    do
        flow = tls_flow(session, SSL_accept(session));
    while (await(wire, flow));
    return flow.count ||
           tls_fail(err, ERR_peek_error() ? ERR_INVALID : ERR_UNAVAILABLE, "the client fell silent or left");
}

void wire_hang_up(struct wire *wire)
{
    wire->deadline_ms = monotonic_ms() + LINGER_MS;
    while (wire->tls && SSL_shutdown(wire->tls) < 0 && await(wire, tls_flow(wire->tls, -1)))
        continue;
    SSL_free(TAKE(wire->tls)); /* which ends any outer layer */
    shutdown(wire->fd, SHUT_WR);
    char unwanted[16 * KIB];
    while (await(wire, (struct flow){ .awaits = POLLIN }) && wire_read(wire, unwanted, sizeof unwanted).count)
        continue;
}
