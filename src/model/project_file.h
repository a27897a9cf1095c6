/* A project's manifest or lockfile, read for the packages that it names. */
#pragma once

#include "model/enclosures.h"
#include "model/spec.h"

#define PROJECT_FILE_MAX (64 * MIB)
#define PROJECT_SPECS_MAX 100000

struct project_source {
    const char *path; /* for errors, which read "PATH:LINE: cause" and are ERR_INVALID */
    struct str text;  /* as text_from_file gives it */
    /* Where the files that it includes are. With neither, including one is an error. */
    bool on_disk;
    const struct enclosures *enclosures;
};

struct project_file {
    spec_list specs;   /* in the file's order; none is FROM_NOWHERE, and the project itself is left out */
    str_list notes;    /* whole sentences on what in the file bears on an install, but was not followed */
    str_list included; /* the paths that it includes, as they were resolved */
};

/* Adds to `out`. */
typedef bool project_reader(struct arena *, const struct project_source *, struct project_file *out,
                            struct err *);

/* A list of these ends at a null name. */
struct project_format {
    const char *name; /* its usual file name */
    /* Whether a file is of this format: by its last path segment or, failing that for all, by its text. */
    bool (*fits_name)(struct str file_name);
    bool (*fits_text)(struct str text);
    project_reader *read;
};
