#include "audit/render.h"

#include "audit/cyclonedx.h"
#include "audit/cyclonedx_v1.h"
#include "base/scan.h"

bool sbom_render(struct arena *arena, const struct inventory *inventory, enum sbom_format format,
                 int64_t renderer, struct str *out, struct err *err)
{
    if (renderer < 1 || renderer > SBOM_RENDERER)
        return err_set(err, ERR_INVALID, "a later Sandgate wrote its SBOM");
    if (!inventory_check_opened(inventory, err))
        return false;
    if (renderer == 1 && format == SBOM_CYCLONEDX)
        return cyclonedx_v1_render(arena, inventory, out, err);
    return cyclonedx_render(arena, inventory, out, err);
}

bool sbom_render_sealed(struct arena *arena, const struct inventory *inventory, enum sbom_format format,
                        struct str sbom_entry, struct str *out, struct err *err)
{
    int64_t renderer;
    struct str logged, text;
    if (!scan_int(scan_get(sbom_entry, "renderer"), &renderer))
        return err_set(err, ERR_MISMATCH, "its sbom entry names no renderer");
    if (!scan_text(arena, scan_get(sbom_entry, "sha256"), &logged, err) ||
        !sbom_render(arena, inventory, format, renderer, &text, err))
        return false;
    struct sha256 digest = sha256_of(text);
    if (!str_is(logged, sha256_hex(&digest).text))
        return err_set(err, ERR_MISMATCH, "its SBOM is not the one that the sandbox's entries give");
    *out = text;
    return true;
}
