/* Writes a new ZIP, a file at a time. It opens no archive, so it needs no confinement. */
#pragma once

#include "base/err.h"
#include "base/str.h"

struct zip_writer;

/* The descriptor stays the caller's. */
MUST_CHECK struct zip_writer *zip_writer_new(int fd, struct err *);
MUST_CHECK bool zip_writer_add(struct zip_writer *, struct str path, struct str bytes, struct err *);
MUST_CHECK bool zip_writer_finish(struct zip_writer *, struct err *);
void zip_writer_free(struct zip_writer *);
DEFINE_AUTO(struct zip_writer *, zip_writer_free);
