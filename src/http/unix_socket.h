/* A listening Unix socket, and its file. */
#pragma once

#include "base/err.h"

#include <sys/types.h>

struct unix_socket {
    const char *path; /* borrowed */
    int fd;
    dev_t device;
    ino_t inode;
};

/* It replaces a socket that no one listens on, and nothing else. Only its owner may connect and, in a folder
 * with the set-group-ID bit, that folder's group. */
MUST_CHECK bool unix_socket_open(struct unix_socket *, struct err *);
/* Whether it is open and its path still leads to it. */
bool unix_socket_is_in_place(const struct unix_socket *);
/* Removes the file if it is still this socket's. */
void unix_socket_close(struct unix_socket *);

/* Whether anyone listens there. */
MUST_CHECK bool unix_socket_probe(const char *path, struct err *);
