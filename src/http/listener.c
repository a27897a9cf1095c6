#include "http/listener.h"

#include "base/buf.h"
#include "base/fs.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

DEFINE_AUTO(struct addrinfo *, freeaddrinfo);

static struct addrinfo *resolve(const char *address, struct err *err)
{
    struct str host, port;
    if (!str_cut_last(str_from(address), ':', &host, &port)) {
        err_set(err, ERR_INVALID, "it is not HOST:PORT");
        return NULL;
    }
    if (str_eat(&host, "["))
        str_eat_suffix(&host, "]");
    struct buf name = BUF_ON_STACK(NI_MAXHOST);
    buf_add(&name, host.len ? host : STR("0.0.0.0"));
    struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE | AI_NUMERICSERV },
                    *found = NULL;
    int failure = getaddrinfo(name.ptr, port.ptr, &hints, &found);
    if (failure)
        err_set(err, ERR_INVALID, "%s", gai_strerror(failure));
    return failure ? NULL : found;
}

void listener_set_scheme(struct listener *listener, bool secure)
{
    struct buf url = buf_fixed(listener->url, sizeof listener->url);
    buf_addf(&url, "%s://%s:%s", secure ? "https" : "http", listener->host, listener->port);
}

void listener_add_url(const struct listener *listener, struct keypair *keypair, struct buf *out)
{
    const char *address = listener->any_address ? "127.0.0.1" : listener->host;
    buf_adds(out, keypair ? "https://" : "http://");
    if (keypair)
        keypair_add_host(keypair, address, out);
    else
        buf_adds(out, address);
    buf_addf(out, ":%s", listener->port);
}

static bool describe(int fd, struct listener *out, struct err *err)
{
    struct sockaddr_storage bound = { 0 };
    socklen_t size = sizeof bound;
    char host[sizeof out->host - 2];
    if (getsockname(fd, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, out->port, sizeof out->port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return err_errno(err, "read the address");
    struct str numeric = str_from(host);
    out->loopback = str_starts(numeric, "127.") || str_is(numeric, "::1");
    out->any_address = str_is(numeric, "0.0.0.0") || str_is(numeric, "::");

    struct buf bracketed = buf_fixed(out->host, sizeof out->host);
    buf_addf(&bracketed, bound.ss_family == AF_INET6 ? "[%s]" : "%s", host);
    listener_set_scheme(out, false);
    return true;
}

static bool bind_and_listen(const char *address, struct listener *out, struct err *err)
{
    AUTO(freeaddrinfo) struct addrinfo *found = resolve(address, err);
    if (!found)
        return false;
    AUTO(fd_close) int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) != 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0)
        return err_errno(err, "bind");
    if (!describe(fd, out, err))
        return false;
    out->fd = fd_take(&fd);
    return true;
}

bool listener_open(const char *address, struct listener *out, struct err *err)
{
    return bind_and_listen(address, out, err) || err_wrap(err, "listen on %s", address);
}

void listener_close_p(struct listener *listener)
{
    fd_close_p(&listener->fd);
}
