/* The file names of Python distributions: NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl for a wheel, and
 * NAME-VERSION.tar.gz for a source distribution. */
#pragma once

#include "model/pep440.h"

#define DIST_FILE_NAME_MAX 255

/* Every slice is borrowed from the file name and spelled as it is there. */
struct dist_file {
    enum {
        DIST_WHEEL,
        DIST_SDIST,
    } kind;
    struct str name;
    struct str version_text; /* an old wheel's "1.0_1" is no version as it stands: use `version` */
    struct pep440 version;
    struct str build; /* empty if there is none */
    struct {
        struct str python, abi, platform; /* each a set with dots between: "py2.py3" */
    } tags;
};

/* A name as today's specifications have it; an sdist ends in .tar.gz or .zip. */
MUST_CHECK bool dist_file_parse(struct str file_name, struct dist_file *out, struct err *);

/* Whether a file in the listing of `project`, a normalised name, is a wheel or an sdist of that project with
 * a PEP 440 version. As lenient as pip is with old files, but takes only letters, digits and "._-+!". */
MUST_CHECK bool dist_file_identify(struct str file_name, struct str project, struct dist_file *out);
