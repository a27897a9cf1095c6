/* The licences that free text names: "GPLv3+", "Apache License, Version 2.0", the opening of a licence. */
#pragma once

#include "base/str.h"

#define LICENSE_PROPRIETARY "UNLICENSED" /* as npm has it; not the Unlicense */

struct license_name {
    struct str
        id; /* static: an SPDX identifier or family, or LICENSE_PROPRIETARY. Or the text's LicenseRef */
    bool or_later;
};

/* Takes off all up to the end of the next name. In prose, where "MIT" may be a copyright holder, a short name
 * needs a version or the word "license" after it. */
bool license_name_next(struct str *rest, bool in_prose, struct license_name *out);

bool license_is_reference(struct str id);
