#include "archive/child.h"

#include "archive/confined.h"
#include "archive/jail.h"
#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Still the running program after its file has been replaced or removed. */
#define OWN_PROGRAM "/proc/self/exe"
#define EXIT_USAGE 2
#define MORE_FOLLOWS UINT32_MAX

/* The request is the command line. */
enum {
    ARG_PROGRAM,
    ARG_COMMAND,
    ARG_TASK,
    ARG_LIMIT,
    ARG_ARGUMENT,
    ARG_COUNT,
};

/* The reply is this header, then the answer or the error's text. Parts come before it in the same form. */
struct reply_header {
    uint32_t failure; /* an err_kind, MORE_FOLLOWS for a part, or 0 */
    uint32_t size;
};

/* Zero, or an errno. */
static int spawn_with(posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes,
                      const struct child_call *call, int reply_fd, pid_t *pid)
{
    struct buf limit = BUF_ON_STACK(20);
    buf_addf(&limit, "%zu", MIN(call->limit, CHILD_ANSWER_MAX));
    char *const argv[ARG_COUNT + 1] = {
        [ARG_PROGRAM] = "sandgate",
        [ARG_COMMAND] = CONFINED_COMMAND,
        [ARG_TASK] = (char *)call->task->name,
        [ARG_LIMIT] = limit.ptr,
        [ARG_ARGUMENT] = (char *)call->argument,
    };
    char *const environment[] = { NULL };

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
    /* A session of its own keeps a terminal's Ctrl-C away from it while the parent drains. */
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);

    int failure = posix_spawn_file_actions_adddup2(actions, call->fd, JAIL_INPUT_FD);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(actions, reply_fd, JAIL_OUTPUT_FD);
    return failure ? failure : posix_spawn(pid, OWN_PROGRAM, actions, attributes, argv, environment);
}

struct child {
    pid_t pid;
    int reply_fd;
    int64_t deadline_ms;
    enum {
        CHILD_TALKING,
        CHILD_GONE,
        CHILD_LATE
    } state;
};

static bool start(const struct child_call *call, struct child *child, struct err *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return err_errno(err, "make a pipe for the confined child");
    AUTO(fd_close) int read_end = ends[0];
    AUTO(fd_close) int write_end = ends[1];

    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int failure = spawn_with(&actions, &attributes, call, write_end, &child->pid);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) {
        errno = failure;
        err_errno(err, "start the confined child from " OWN_PROGRAM);
        return err_as(err, ERR_SYSTEM);
    }
    child->reply_fd = fd_take(&read_end);
    child->deadline_ms = monotonic_ms() + call->timeout_ms;
    return true;
}

/* Exactly `size` bytes; on failure the child's state says why. */
static bool receive(struct child *child, void *bytes, size_t size)
{
    for (size_t done = 0; done < size && child->state == CHILD_TALKING;) {
        int64_t wait_ms = child->deadline_ms - monotonic_ms();
        if (wait_ms <= 0) {
            child->state = CHILD_LATE;
        } else if (poll(&(struct pollfd){ child->reply_fd, POLLIN, 0 }, 1, (int)MIN(wait_ms, INT_MAX)) > 0) {
            ssize_t count = read(child->reply_fd, (char *)bytes + done, size - done);
            if (count > 0)
                done += (size_t)count;
            else if (count == 0 || errno != EINTR)
                child->state = CHILD_GONE;
        }
    }
    return child->state == CHILD_TALKING;
}

static bool relay_error(uint32_t kind, struct str text, struct err *err)
{
    struct buf printable = BUF_ON_STACK(sizeof err->text - 1);
    buf_add_printable(&printable, text);
    bool about_the_file = kind == ERR_INVALID || kind == ERR_TOO_BIG;
    return err_set(err, about_the_file ? (enum err_kind)kind : ERR_SYSTEM, "%s", printable.ptr);
}

static bool receive_body(struct arena *arena, struct child *child, size_t size, size_t limit, struct str *out,
                         struct err *err)
{
    if (size > MIN(limit, CHILD_ANSWER_MAX))
        return err_set(err, ERR_SYSTEM, "the confined child sent more than it was asked for");
    char *bytes = ARENA_NEW(arena, char, size + 1, err);
    *out = (struct str){ bytes, size };
    return bytes && receive(child, bytes, size);
}

static bool relay_part(struct child *child, const struct child_call *call, size_t size, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(2 * CHILD_ANSWER_MAX, err);
    struct str part;
    if (!arena || !receive_body(arena, child, size, call->listener.part_limit, &part, err) ||
        !call->listener.hear(call->listener.context, part, err))
        return false;
    child->deadline_ms = monotonic_ms() + call->timeout_ms;
    return true;
}

static bool receive_reply(struct arena *arena, struct child *child, const struct child_call *call,
                          struct str *answer, struct err *err)
{
    struct reply_header header = { 0 };
    while (receive(child, &header, sizeof header) && header.failure == MORE_FOLLOWS && call->listener.hear)
        if (!relay_part(child, call, header.size, err))
            return false;
    struct str body;
    if (child->state != CHILD_TALKING ||
        !receive_body(arena, child, header.size, header.failure ? sizeof err->text : call->limit, &body, err))
        return false;
    if (header.failure)
        return relay_error(header.failure, body, err);
    *answer = body;
    return true;
}

/* Gives the wait status. The signal cannot change that of a child that was ending anyway. */
static int stop(struct child *child)
{
    int status = 0;
    kill(child->pid, SIGKILL);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(child->reply_fd);
    return status;
}

static bool explain_end(int status, struct err *err)
{
    if (!WIFSIGNALED(status))
        return err_set(err, ERR_SYSTEM, "the confined child left without an answer (exit code %d)",
                       WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGSYS)
        return err_set(err, ERR_SYSTEM, "the confined child was killed for a forbidden system call");
    if (WTERMSIG(status) == SIGXCPU)
        return err_set(err, ERR_SYSTEM, "the confined child used up its processor time");
    return err_set(err, ERR_SYSTEM, "the confined child was killed by signal %d", WTERMSIG(status));
}

bool child_run(struct arena *arena, const struct child_call *call, struct str *answer, struct err *err)
{
    struct child child = { 0 };
    if (!start(call, &child, err))
        return false;
    bool answered = receive_reply(arena, &child, call, answer, err);
    int status = stop(&child);
    if (child.state == CHILD_LATE)
        return err_set(err, ERR_SYSTEM, "the confined child did not finish within %s",
                       duration_text(call->timeout_ms).text);
    return child.state == CHILD_GONE ? explain_end(status, err) : answered;
}

int64_t child_timeout_ms(int fd)
{
    struct stat status;
    return 2000 * jail_cpu_seconds(fstat(fd, &status) == 0 ? status.st_size : 0); /* it may get half a core */
}

static bool send_reply(uint32_t failure, const struct str pieces[], size_t count, struct err *err)
{
    struct reply_header header = { .failure = failure };
    for (size_t i = 0; i < count; i++)
        header.size += (uint32_t)pieces[i].len;
    bool ok = fd_write(JAIL_OUTPUT_FD, (struct str){ (const char *)&header, sizeof header }, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = fd_write(JAIL_OUTPUT_FD, pieces[i], err);
    return ok;
}

bool child_send_pieces(const struct str pieces[], size_t count, struct err *err)
{
    return send_reply(MORE_FOLLOWS, pieces, count, err);
}

bool child_send_part(struct str part, struct err *err)
{
    return child_send_pieces(&part, 1, err);
}

/* _exit, because exit handlers would make system calls that the jail forbids. */
static _Noreturn void reply_and_exit(uint32_t failure, struct str body)
{
    struct err err;
    _exit(!send_reply(failure, &body, 1, &err));
}

static _Noreturn void serve(const struct child_task *task, const char *argument, size_t limit)
{
    struct err err;
    struct stat status;
    struct str answer;
    struct arena *arena = arena_new(JAIL_MEMORY, &err);
    if (arena && (fstat(JAIL_INPUT_FD, &status) == 0 || err_errno(&err, "examine the archive")) &&
        (!task->prepare || task->prepare(&err)) && jail_enter(status.st_size, &err) &&
        task->run(arena, &(struct child_input){ JAIL_INPUT_FD, status.st_size, argument, limit }, &answer,
                  &err))
        reply_and_exit(0, answer);
    reply_and_exit(err.kind, str_from(err.text));
}

int child_main(const struct child_task *const tasks[], size_t count, int argc, char **argv)
{
    jail_close_descriptors();
    int64_t limit;
    if (argc != ARG_COUNT || !str_to_int(str_from(argv[ARG_LIMIT]), &limit))
        return EXIT_USAGE;
    for (size_t i = 0; i < count; i++)
        if (strcmp(argv[ARG_TASK], tasks[i]->name) == 0)
            serve(tasks[i], argv[ARG_ARGUMENT], (size_t)limit);
    return EXIT_USAGE;
}
