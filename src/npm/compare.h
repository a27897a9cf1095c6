/* Where a tarball's manifest and its listing disagree by more than what publishing tidies. */
#pragma once

#include "model/ecosystem.h"

/* Of two install scripts. */
bool same_command(struct str a, struct str b);

/* Takes an inspection from the jail, with all its `own_` members set and no difference but "scripts". Adds
 * the other differences, and clears the members that show none. */
MUST_CHECK bool compare_with_listing(struct arena *, const struct specimen *, struct inspection *,
                                     struct err *);
