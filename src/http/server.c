#include "http/server.h"

#include "base/diag.h"
#include "http/routes.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define IDLE_TIMEOUT_S 120U
#define HEADERS_MAX (16 * KIB)
#define STACK_SIZE MIB
#define REQUEST_MEMORY_MAX (64 * MIB)
#define DISCARDED_BODY_MAX ((int64_t)(64 * MIB))
#define UPLOADS_KEPT_MAX ((int64_t)(256 * MIB))
#define ACCEPT_PAUSE_US 100000
#define DRAIN_POLL_US 5000

struct server {
    struct site site;
    struct listener listener;
    struct MHD_Daemon *daemon;
    pthread_t acceptor;
    bool accepting;
    _Atomic int64_t connections;
    atomic_size_t requests; /* in progress */
};

/* What libmicrohttpd is given as a client's address, which is all that it carries for us to a connection. */
struct link_address {
    struct sockaddr unspecified;
    struct link *link;
};

static struct link *link_of(struct MHD_Connection *connection)
{
    const void *address =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    return ((const struct link_address *)address)->link;
}

/* libmicrohttpd decodes paths too eagerly, so the target is kept here, as it came. */
static void *begin_request(void *context, const char *target, struct MHD_Connection *connection)
{
    struct server *server = context;
    struct err err;
    thread_wait_turns();
    AUTO(arena_free) struct arena *arena = arena_new(REQUEST_MEMORY_MAX, &err);
    struct exchange *exchange = arena ? ARENA_NEW(arena, struct exchange, 1, &err) : NULL;
    if (!exchange || !arena_copy(arena, str_from(target), &exchange->target, &err))
        return NULL;
    exchange->site = &server->site;
    exchange->link = link_of(connection);
    exchange->connection = connection;
    exchange->arena = TAKE(arena);
    server->requests++;
    return exchange;
}

static void end_request(void *context, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode reason)
{
    (void)connection, (void)reason;
    struct server *server = context;
    struct exchange *exchange = TAKE(*state);
    if (!exchange)
        return;
    reply_finish(exchange);
    gate_dismiss(&exchange->caller);
    if (exchange->upload.len)
        server->site.uploads_kept -= (int64_t)exchange->upload.len;
    arena_free(exchange->arena);
    server->requests--;
}

static size_t leave_escaped(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context, (void)connection;
    return strlen(text);
}

static void take_upload(struct exchange *exchange, struct str part)
{
    _Atomic int64_t *kept = &exchange->site->uploads_kept;
    exchange->upload_size += (int64_t)part.len;
    exchange->keeps_upload = exchange->keeps_upload && *kept < UPLOADS_KEPT_MAX;
    if (!exchange->keeps_upload)
        return;
    size_t before = exchange->upload.len;
    buf_add(&exchange->upload, part);
    *kept += (int64_t)(exchange->upload.len - before);
}

/* Called once for the headers, once for each part of a body, and once more. Answering before that last call
 * costs the connection, and a client that is still sending would miss the answer; so even a body that no
 * route wants is read, up to a limit. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state)
{
    (void)context, (void)connection, (void)path, (void)version;
    struct exchange *exchange = *state;
    if (!exchange)
        return MHD_NO;
    bool more_to_come = !exchange->method.len || *upload_size;
    if (!exchange->method.len) {
        exchange->method = str_from(method);
        exchange->keeps_upload = routes_want_upload(exchange);
        exchange->upload = buf_start(exchange->arena, UPLOAD_MAX);
    }
    take_upload(exchange, (struct str){ upload, *upload_size });
    *upload_size = 0;
    int64_t announced;
    if (!str_to_int(exchange_header(exchange, "Content-Length"), &announced))
        announced = exchange->upload_size;
    if (more_to_come && announced <= DISCARDED_BODY_MAX)
        return MHD_YES;
    exchange->upload_size = announced;
    return routes_answer(exchange) ? MHD_YES : MHD_NO;
}

static void end_link(struct server *server, struct link *link)
{
    const struct link_guard *guard = &server->site.config.guard;
    if (guard->leave)
        guard->leave(guard->context, link);
    arena_free(link->arena);
    server->connections--;
}

static void note_connection(void *context, struct MHD_Connection *connection, void **state,
                            enum MHD_ConnectionNotificationCode event)
{
    (void)state;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED)
        end_link(context, link_of(connection));
}

static void turn_away(int fd, const char *status, const char *why)
{
    struct buf head = BUF_ON_STACK(256);
    buf_addf(&head, "HTTP/1.1 %s\r\nRetry-After: 1\r\nContent-Length: 0\r\nConnection: close\r\n\r\n",
             status);
    DIAG(DIAG_WARNING, "connection-refused", { "error", str_from(why) });
    send(fd, head.ptr, head.len, MSG_NOSIGNAL);
    close(fd);
}

/* We keep the limit ourselves: libmicrohttpd 0.9.75 can deadlock when added connections reach its own. */
static void hand_over(struct server *server, int fd, const struct sockaddr_storage *peer, struct str sandbox)
{
    const struct link_guard *guard = &server->site.config.guard;
    struct err err;
    if (server->connections >= server->site.config.max_connections) {
        turn_away(fd, "503 Service Unavailable", "max_connections is reached");
        return;
    }
    AUTO(arena_free) struct arena *arena = arena_new(MIB, &err);
    struct link *link = arena ? ARENA_NEW(arena, struct link, 1, &err) : NULL;
    if (!link || !arena_copy(arena, sandbox, &link->sandbox, &err)) {
        turn_away(fd, "503 Service Unavailable", err.text);
        return;
    }
    link->peer = *peer;
    link->arena = arena;
    if (guard->enter && !guard->enter(guard->context, link, &err)) {
        turn_away(fd, "429 Too Many Requests\r\nSandgate-Rule: quota", err.text);
        return;
    }
    arena = NULL;
    server->connections++;
    struct link_address address = { .link = link };
    if (MHD_add_connection(server->daemon, fd, &address.unspecified, sizeof address) == MHD_NO)
        end_link(server, link);
}

void server_adopt(struct server *server, int fd, struct str sandbox)
{
    struct sockaddr_storage peer = { 0 };
    getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){ sizeof peer });
    hand_over(server, fd, &peer, sandbox);
}

static void *accept_connections(void *argument)
{
    struct server *server = argument;
    struct pollfd listener = { .fd = server->listener.fd, .events = POLLIN };
    while (!server->site.draining) {
        struct sockaddr_storage peer = { 0 };
        socklen_t size = sizeof peer;
        int fd = accept4(listener.fd, (struct sockaddr *)&peer, &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (fd >= 0) {
            hand_over(server, fd, &peer, STR_NONE);
        } else if (errno == EAGAIN || errno == ECONNABORTED) {
            poll(&listener, 1, -1);
        } else if (!server->site.draining) {
            struct err err;
            err_errno(&err, "accept");
            DIAG(DIAG_ERROR, "accept-failed", { "error", str_from(err.text) });
            usleep(ACCEPT_PAUSE_US);
        }
    }
    return NULL;
}

static bool start_daemon(struct server *server, struct err *err)
{
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_POLL |
                     MHD_USE_ITC | MHD_USE_NO_LISTEN_SOCKET;
    /* clang-format off */
    server->daemon = MHD_start_daemon(flags, 0, NULL, NULL, handle, server,
        MHD_OPTION_URI_LOG_CALLBACK, begin_request, server,
        MHD_OPTION_NOTIFY_COMPLETED, end_request, server,
        MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, note_connection, server,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADERS_MAX,
        MHD_OPTION_THREAD_STACK_SIZE, STACK_SIZE,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_END);
    /* clang-format on */
    return server->daemon || err_set(err, ERR_SYSTEM, "libmicrohttpd did not start");
}

struct server *server_start(const struct server_config *config, struct listener *listener, struct err *err)
{
    AUTO(server_free) struct server *server = malloc(sizeof *server);
    if (!server) {
        err_no_memory(err);
        return NULL;
    }
    *server =
        (struct server){ .site = { .config = *config, .url = server->listener.url }, .listener = *listener };
    listener->fd = -1;
    if (!(server->site.denials = denials_new(err)) || !start_daemon(server, err) ||
        !thread_start(&server->acceptor, "accept", accept_connections, server, err))
        return NULL;
    server->accepting = true;
    return TAKE(server);
}

int64_t server_faults(const struct server *server)
{
    return server->site.faults;
}

bool server_drain(struct server *server, int64_t deadline_ms)
{
    server->site.draining = true;
    if (server->accepting) {
        shutdown(server->listener.fd, SHUT_RDWR); /* wakes its poll */
        pthread_join(server->acceptor, NULL);
        server->accepting = false;
    }
    listener_close_p(&server->listener);
    while (server->requests && monotonic_ms() < deadline_ms)
        usleep(DRAIN_POLL_US);
    return !server->requests;
}

void server_free(struct server *server)
{
    if (!server)
        return;
    server_drain(server, 0);
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    denials_free(server->site.denials);
    free(server);
}
