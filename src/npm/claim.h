/* What a listing says of one version, as far as it bears on the tarball. */
#pragma once

#include "model/ecosystem.h"

/* A manifest of the install scripts and of the flags that tell of them: what the jail is told. */
void claim_emit_brief(struct buf *, struct str manifest);
/* A manifest of the dependencies alone, for npm_read_needs. */
void claim_emit_needs(struct buf *, struct str manifest);
