/* The requirements that can be seen in setuptools' own files. The code in setup.py may overrule any of them.
 */
#pragma once

#include "base/arena.h"

#define MENTIONS_MAX 100000

/* All parts are outside text, borrowed from the file. */
struct mention {
    struct str requirement;
    struct str extra, marker; /* when it applies, beyond a marker of its own; either may be empty */
    bool is_for_build;
};

typedef LIST(struct mention) mention_list;

/* Each adds to the list, and passes over what it cannot read. The text has LF line ends. */
typedef bool mention_reader(struct arena *, struct str text, mention_list *, struct err *);

/* NAME.egg-info/requires.txt */
MUST_CHECK mention_reader setuptools_read_egg_info;
/* setup.cfg: install_requires, extras_require and setup_requires. */
MUST_CHECK mention_reader setuptools_read_config;
/* setup.py: only setup_requires, which is recorded nowhere else, and only as far as it is plain strings. */
MUST_CHECK mention_reader setuptools_read_script;
