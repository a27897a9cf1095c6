#include "audit/render.h"

#include "audit/cyclonedx.h"
#include "audit/cyclonedx_v1.h"
#include "audit/sheet.h"
#include "audit/spdx_document.h"
#include "base/emit.h"
#include "base/scan.h"

/* The model's own limits bound what is used. */
#define SCRATCH_BUDGET (SIZE_MAX / 2)

/* Several documents of one inventory, which share its model. */
struct rendering {
    struct arena *scratch;
    const struct inventory *inventory;
    int64_t renderer;
    struct bom bom; /* without components until it is needed */
};

static void rendering_end_p(struct rendering *rendering)
{
    arena_free(rendering->scratch);
}

static bool rendering_begin(struct rendering *rendering, const struct inventory *inventory, int64_t renderer,
                            struct err *err)
{
    if (renderer < 1 || renderer > SBOM_RENDERER)
        return err_set(err, ERR_INVALID, "a later Sandgate wrote its SBOM");
    *rendering =
        (struct rendering){ arena_new(SCRATCH_BUDGET, err), inventory, renderer, { .components = NULL } };
    return rendering->scratch && inventory_check_opened(inventory, err);
}

static bool render_sheet(struct rendering *rendering, struct arena *arena, struct str *out, struct err *err)
{
    struct buf csv = buf_start(rendering->scratch, SBOM_MAX);
    struct str text;
    sheet_add_titles(&csv);
    return sheet_add_rows(&csv, &rendering->bom, err) && buf_finish(&csv, &text, err) &&
           arena_copy(arena, text, out, err);
}

static bool render_json(const struct bom *bom, enum sbom_format format, struct arena *arena, struct str *out,
                        struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(SCRATCH_BUDGET, err);
    if (!scratch)
        return false;
    struct buf json = buf_start(scratch, SBOM_MAX), indented = buf_start(arena, SBOM_MAX);
    struct str compact;
    if (format == SBOM_CYCLONEDX)
        cyclonedx_emit(&json, bom);
    else if (!spdx_document_emit(&json, bom, err))
        return false;
    if (!buf_finish(&json, &compact, err))
        return false;
    buf_add_indented_json(&indented, compact);
    return buf_finish(&indented, out, err);
}

static bool render(struct rendering *rendering, enum sbom_format format, struct arena *arena, struct str *out,
                   struct err *err)
{
    if (rendering->renderer == 1 && format == SBOM_CYCLONEDX)
        return cyclonedx_v1_render(arena, rendering->inventory, out, err);
    if (!rendering->bom.components &&
        !bom_build(rendering->scratch, rendering->inventory, &rendering->bom, err))
        return false;
    return format == SBOM_CSV ? render_sheet(rendering, arena, out, err)
                              : render_json(&rendering->bom, format, arena, out, err);
}

bool sbom_render(struct arena *arena, const struct inventory *inventory, enum sbom_format format,
                 int64_t renderer, struct str *out, struct err *err)
{
    AUTO(rendering_end) struct rendering rendering = { 0 };
    return rendering_begin(&rendering, inventory, renderer, err) &&
           render(&rendering, format, arena, out, err);
}

bool sbom_render_seal(struct arena *arena, const struct inventory *inventory, struct str *cyclonedx,
                      struct sha256 *spdx, struct err *err)
{
    AUTO(rendering_end) struct rendering rendering = { 0 };
    struct str text;
    if (!rendering_begin(&rendering, inventory, SBOM_RENDERER, err) ||
        !render(&rendering, SBOM_SPDX, rendering.scratch, &text, err))
        return false;
    *spdx = sha256_of(text);
    return render(&rendering, SBOM_CYCLONEDX, arena, cyclonedx, err);
}

static bool begin_sealed(struct rendering *rendering, const struct inventory *inventory, struct str entry,
                         struct err *err)
{
    int64_t renderer;
    if (!scan_int(scan_get(entry, "renderer"), &renderer))
        return err_set(err, ERR_MISMATCH, "its sbom entry names no renderer");
    return rendering_begin(rendering, inventory, renderer, err);
}

static bool has_digest(const struct rendering *rendering, enum sbom_format format)
{
    return format == SBOM_CYCLONEDX || (format == SBOM_SPDX && rendering->renderer > 1);
}

static bool render_sealed(struct rendering *rendering, enum sbom_format format, struct str entry,
                          struct arena *arena, struct str *out, struct err *err)
{
    struct str logged, text;
    if (!scan_text(arena, scan_get(entry, format == SBOM_SPDX ? "spdx_sha256" : "sha256"), &logged, err) ||
        !render(rendering, format, arena, &text, err))
        return false;
    struct sha256 digest = sha256_of(text);
    if (has_digest(rendering, format) && !str_is(logged, sha256_hex(&digest).text))
        return err_set(err, ERR_MISMATCH, "its %s is not the one that the sandbox's entries give",
                       format == SBOM_SPDX ? "SPDX document" : "SBOM");
    *out = text;
    return true;
}

bool sbom_render_sealed(struct arena *arena, const struct inventory *inventory, enum sbom_format format,
                        struct str sbom_entry, struct str *out, struct err *err)
{
    AUTO(rendering_end) struct rendering rendering = { 0 };
    return begin_sealed(&rendering, inventory, sbom_entry, err) &&
           render_sealed(&rendering, format, sbom_entry, arena, out, err);
}

bool sbom_check_sealed(const struct inventory *inventory, struct str sbom_entry, struct err *err)
{
    AUTO(rendering_end) struct rendering rendering = { 0 };
    struct str text;
    return begin_sealed(&rendering, inventory, sbom_entry, err) &&
           render_sealed(&rendering, SBOM_CYCLONEDX, sbom_entry, rendering.scratch, &text, err) &&
           (!has_digest(&rendering, SBOM_SPDX) ||
            render_sealed(&rendering, SBOM_SPDX, sbom_entry, rendering.scratch, &text, err));
}
