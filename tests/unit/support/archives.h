/* Well-formed archives, for the tests of layers that link libarchive. */
#pragma once

#include "support/unit.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

/* A list of them ends at one without a path. */
struct test_file {
    const char *path, *content;
    const char *link_target;
};

static inline void test_archive_add(struct archive *archive, const struct test_file *file)
{
    struct str content = str_from(file->content);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, file->path);
    archive_entry_set_mode(entry, (file->link_target ? AE_IFLNK : AE_IFREG) | 0644);
    archive_entry_set_symlink(entry, file->link_target);
    archive_entry_set_size(entry, (la_int64_t)content.len);
    assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
    if (content.len > 0)
        assert_int_equal(archive_write_data(archive, content.ptr, content.len), content.len);
    archive_entry_free(entry);
}

/* The name's ending chooses the format. The caller closes the descriptor, which is open for writing too. */
static inline int test_archive(const char *name, const struct test_file files[])
{
    int fd = open(test_path(name), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    struct archive *archive = archive_write_new();
    assert_int_equal(archive_write_set_format_filter_by_ext(archive, name), ARCHIVE_OK);
    assert_int_equal(archive_write_open_fd(archive, fd), ARCHIVE_OK);
    for (; files->path; files++)
        test_archive_add(archive, files);
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    return fd;
}

#define TEST_FILES(...) ((const struct test_file[]){ __VA_ARGS__, { 0 } })
#define TEST_FILE(name, text)             \
    {                                     \
        .path = (name), .content = (text) \
    }
