#include "http/unix_socket.h"

#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int socket_for(const char *path, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
    if (strlen(path) >= sizeof address->sun_path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    memcpy(address->sun_path, path, strlen(path));
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* Gives 0 if someone listens, however busy, or else an errno. */
static int knock(const char *path)
{
    struct sockaddr_un address;
    AUTO(fd_close) int fd = socket_for(path, &address);
    bool is_heard =
        fd >= 0 && (connect(fd, (struct sockaddr *)&address, sizeof address) == 0 || errno == EAGAIN);
    return is_heard ? 0 : errno;
}

bool unix_socket_probe(const char *path, struct err *err)
{
    errno = knock(path);
    return !errno || err_errno(err, "%s", path);
}

/* As a gate that was killed leaves it. */
static bool is_abandoned(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISSOCK(status.st_mode) && knock(path) == ECONNREFUSED;
}

static mode_t mode_for(struct sockaddr_un address)
{
    struct stat folder;
    return stat(dirname(address.sun_path), &folder) == 0 && folder.st_mode & S_ISGID ? 0660 : 0600;
}

/* No one can connect before listen(), so the mode is in time. The sandbox may be able to write the folder, so
 * no link is followed. */
bool unix_socket_open(struct unix_socket *listener, struct err *err)
{
    const char *path = listener->path;
    if (is_abandoned(path))
        unlink(path);
    struct sockaddr_un address;
    struct stat status;
    AUTO(fd_close) int fd = socket_for(path, &address);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) != 0 || lstat(path, &status) != 0)
        return err_errno(err, "listen on %s", path);
    if (!S_ISSOCK(status.st_mode))
        return err_set(err, ERR_SYSTEM, "listen on %s: something has replaced the socket", path);
    *listener = (struct unix_socket){ path, fd_take(&fd), status.st_dev, status.st_ino };
    if (fchmodat(AT_FDCWD, path, mode_for(address), AT_SYMLINK_NOFOLLOW) == 0 &&
        listen(listener->fd, SOMAXCONN) == 0)
        return true;
    err_errno(err, "listen on %s", path);
    unix_socket_close(listener);
    return false;
}

bool unix_socket_is_in_place(const struct unix_socket *listener)
{
    struct stat status;
    return listener->fd >= 0 && lstat(listener->path, &status) == 0 && status.st_dev == listener->device &&
           status.st_ino == listener->inode;
}

void unix_socket_close(struct unix_socket *listener)
{
    if (unix_socket_is_in_place(listener))
        unlink(listener->path);
    AUTO(fd_close) __attribute__((unused)) int fd = fd_take(&listener->fd);
}
