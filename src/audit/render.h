/* An inventory as an SBOM. The bytes are a pure function of the inventory, the format and the renderer. */
#pragma once

#include "audit/inventory.h"

/* Logged with each seal, whose documents are rendered again to verify them. So whatever changes the bytes
 * for the same entries, be it the licence list or how a range is read, is a new renderer beside the old. */
#define SBOM_RENDERER 2

enum sbom_format {
    SBOM_CYCLONEDX,
    SBOM_SPDX,
    SBOM_CSV,
};

/* Renderer 1 has only CycloneDX, and leaves the rest to renderer 2. One that this program does not have is
 * ERR_INVALID. */
MUST_CHECK bool sbom_render(struct arena *, const struct inventory *, enum sbom_format, int64_t renderer,
                            struct str *out, struct err *);

/* The document that an `sbom` entry seals: rendered by the entry's renderer and held to the entry's digest
 * for that format, if it has one. ERR_MISMATCH if the inventory gives another. */
MUST_CHECK bool sbom_render_sealed(struct arena *, const struct inventory *, enum sbom_format,
                                   struct str sbom_entry, struct str *out, struct err *);
/* The same check for every digest that the entry has. */
MUST_CHECK bool sbom_check_sealed(const struct inventory *, struct str sbom_entry, struct err *);

/* What a new seal needs, by the current renderer. */
MUST_CHECK bool sbom_render_seal(struct arena *, const struct inventory *, struct str *cyclonedx,
                                 struct sha256 *spdx, struct err *);
