#include "isolate/namespaces.h"

#include "base/buf.h"
#include "base/fs.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

static bool tell_kernel(const char *path, const char *text, struct err *err)
{
    AUTO(fd_close) int fd = open(path, O_WRONLY | O_CLOEXEC);
    return (fd >= 0 && write(fd, text, strlen(text)) > 0) || err_errno(err, "write %s", path);
}

static bool map_to_itself(const char *path, unsigned id, struct err *err)
{
    struct buf line = BUF_ON_STACK(32);
    buf_addf(&line, "%u %u 1", id, id);
    return tell_kernel(path, line.ptr, err);
}

static bool raise_loopback(struct err *err)
{
    struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
    AUTO(fd_close) int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return (fd >= 0 && ioctl(fd, SIOCSIFFLAGS, &request) == 0) || err_errno(err, "bring up the loopback");
}

bool namespaces_enter(struct err *err)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC) != 0)
        return err_errno(err, "unshare");
    /* The limit is this namespace's own. In a nested one, a command could shed its mounts, and then rename
     * what they had pinned through a descriptor that it had kept. */
    return tell_kernel("/proc/self/setgroups", "deny", err) &&
           map_to_itself("/proc/self/uid_map", user, err) &&
           map_to_itself("/proc/self/gid_map", group, err) &&
           tell_kernel("/proc/sys/user/max_user_namespaces", "0", err) && raise_loopback(err);
}

bool namespaces_explain(struct err *err)
{
    return err_set(err, ERR_SYSTEM,
                   "this system does not allow the namespaces that are needed (%.120s). It takes Linux 5.12 "
                   "and unprivileged user namespaces: see the sysctls user.max_user_namespaces and, on "
                   "Ubuntu, kernel.apparmor_restrict_unprivileged_userns=0; in Docker, --security-opt with "
                   "seccomp, apparmor and systempaths unconfined",
                   err->text);
}
