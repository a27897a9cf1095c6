#include "npm/vouchers.h"

#include "base/scan.h"
#include "model/source.h"
#include "npm/npm.h"
#include "trust/verify.h"

static bool is_something(struct str signatures)
{
    struct scan items = scan_array(signatures);
    struct str first;
    return scan_is_array(signatures) ? scan_item(&items, &first)
                                     : signatures.len && !str_is(signatures, "null");
}

bool vouchers_read_signs(struct arena *arena, struct str dist, struct str repository,
                         struct listed_file *file, struct err *err)
{
    struct str signatures, attestations;
    const struct scan_field fields[] = { { "signatures", &signatures }, { "attestations", &attestations } };
    scan_fields(dist, fields, COUNT(fields));
    file->is_signed = is_something(signatures);
    if (!scan_is_object(attestations))
        return true;
    file->attestations = attestations;
    return scan_text(arena, scan_is_object(repository) ? scan_get(repository, "url") : repository,
                     &repository, err) &&
           source_normalize(arena, repository, &file->source, err);
}

/* Like npm, which asks its own registry whatever host the listing names. */
void vouchers_add_link(struct buf *url, struct str upstream, struct str name, const struct listed_file *file)
{
    str_eat_suffix(&upstream, "/");
    buf_addf(url, STR_FMT NPM_ATTESTATIONS_PATH, STR_ARG(upstream));
    ecosystem_npm.add_listing_url(url, STR_NONE, name);
    buf_addf(url, "@" STR_FMT, STR_ARG(file->version));
}

static struct str dist_member(const struct listed_file *file, const char *name)
{
    return scan_get(scan_get(npm_version_of(file)->manifest, "dist"), name);
}

void vouchers_add_signatures(struct buf *text, const struct listed_file *file)
{
    buf_add(text, dist_member(file, "integrity"));
    buf_add(text, dist_member(file, "signatures"));
}

bool vouchers_verify(struct arena *arena, const struct trust *trust, const struct evidence *evidence,
                     struct provenance *out, struct err *err)
{
    const struct listed_file *file = evidence->file;
    struct artifact artifact = {
        evidence->name, file->version, file->name, { evidence->digest }, file->date
    };
    struct str integrity;
    return (!file->is_signed ||
            (scan_text(arena, dist_member(file, "integrity"), &integrity, err) &&
             verify_npm_signatures(arena, trust, &artifact, dist_member(file, "signatures"), integrity, out,
                                   err))) &&
           (!evidence->attestations.len ||
            verify_npm_attestations(arena, trust, &artifact, evidence->attestations, out, err));
}
