#include "isolate/lockdown.h"

#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <linux/securebits.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Landlock's, from kernels newer than the headers may be. */
#define SIGNALS_SINCE_ABI 6
#define SCOPE_SIGNAL (1ULL << 1)
#define SOCKETS_SINCE_ABI 9
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_RESOLVE_UNIX (1ULL << 16)

DEFINE_AUTO(scmp_filter_ctx, seccomp_release);

/* Without the secure bits, root would have them all again after exec. */
static bool drop_capabilities(struct err *err)
{
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
    for (unsigned long capability = 0; prctl(PR_CAPBSET_DROP, capability, 0UL, 0UL, 0UL) == 0;)
        capability++;
    return (prctl(PR_SET_SECUREBITS, (unsigned long)(SECBIT_NOROOT | SECBIT_NOROOT_LOCKED), 0UL, 0UL, 0UL) ==
                0 &&
            syscall(SYS_capset, &header, none) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0 &&
            prctl(PR_SET_DUMPABLE, 0UL, 0UL, 0UL, 0UL) == 0) ||
           err_errno(err, "give up privileges");
}

/* A ruleset about files forbids moving one between folders unless it says otherwise. */
static bool allow_moves(int ruleset)
{
    AUTO(fd_close) int root = open("/", O_PATH | O_CLOEXEC);
    struct landlock_path_beneath_attr everywhere = { .allowed_access = ACCESS_REFER, .parent_fd = root };
    return syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &everywhere, 0) == 0;
}

/* As far as the kernel can: no signal to the process group that is shared with the gate, and no connection to
 * a Unix socket that was bound outside, wherever its file is. */
static bool keep_to_ourselves(struct err *err)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (abi < SIGNALS_SINCE_ABI)
        return true;
    struct {
        uint64_t files, network, scopes;
    } handled = { abi >= SOCKETS_SINCE_ABI ? ACCESS_RESOLVE_UNIX | ACCESS_REFER : 0, 0, SCOPE_SIGNAL };
    AUTO(fd_close) int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    return (ruleset >= 0 && (!handled.files || allow_moves(ruleset)) &&
            syscall(SYS_landlock_restrict_self, ruleset, 0) == 0) ||
           err_errno(err, "apply the Landlock rules");
}

static const struct refused_call {
    int number, error;
    struct scmp_arg_cmp condition; /* none if its `op` is 0 */
} refused_calls[] = {
    /* Typing into the terminal, for the user's shell to run. The kernel reads 32 bits of the request. */
    { SCMP_SYS(ioctl), EPERM, { 1, SCMP_CMP_MASKED_EQ, UINT32_MAX, TIOCSTI } },
    { SCMP_SYS(ioctl), EPERM, { 1, SCMP_CMP_MASKED_EQ, UINT32_MAX, TIOCLINUX } },
    { SCMP_SYS(socket), EAFNOSUPPORT, { 0, SCMP_CMP_GT, AF_NETLINK, 0 } },
    /* A ring makes sockets unseen by this filter. */
    { SCMP_SYS(io_uring_setup), ENOSYS, { 0 } },
    /* The user's keyrings are inherited, and asking for a key can have the host look up a name. */
    { SCMP_SYS(add_key), ENOSYS, { 0 } },
    { SCMP_SYS(keyctl), ENOSYS, { 0 } },
    { SCMP_SYS(request_key), ENOSYS, { 0 } },
    /* Depending on the host's sysctls, these need no capability. */
    { SCMP_SYS(bpf), EPERM, { 0 } },
    { SCMP_SYS(perf_event_open), EPERM, { 0 } },
    { SCMP_SYS(syslog), EPERM, { 0 } },
};

static int refuse(scmp_filter_ctx filter, const struct refused_call *call)
{
    return seccomp_rule_add_array(filter, SCMP_ACT_ERRNO((unsigned)call->error), call->number,
                                  call->condition.op ? 1 : 0, &call->condition);
}

/* Only four families of sockets stay. Others, such as vsock, pay no heed to a network namespace. */
static bool load_filter(struct err *err)
{
    AUTO(seccomp_release) scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (!filter)
        return err_set(err, ERR_SYSTEM, "this system offers no seccomp filters");
    int result = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
    for (size_t i = 0; !result && i < COUNT(refused_calls); i++)
        result = refuse(filter, &refused_calls[i]);
    for (unsigned family = 0; !result && family < AF_NETLINK; family++)
        if (family != AF_UNIX && family != AF_INET && family != AF_INET6)
            result = refuse(filter, &(struct refused_call){
                                        SCMP_SYS(socket), EAFNOSUPPORT, { 0, SCMP_CMP_EQ, family, 0 } });
    if (!result)
        result = seccomp_load(filter);
    errno = -result;
    return !result || err_errno(err, "load the seccomp filter");
}

bool lockdown_enter(struct err *err)
{
    return drop_capabilities(err) && keep_to_ourselves(err) && load_filter(err);
}
