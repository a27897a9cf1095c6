/* What a sandbox that rebuilds an earlier one is confined to: the releases up to a moment, the files of an
 * SBOM, or both. All else is absent for it, in any mode and whatever is waived. */
#pragma once

#include "base/map.h"
#include "model/dialect.h"
#include "model/facts.h"
#include "model/rule.h"

#define REPLAY_TEXT_MAX (64 * MIB)

/* The files of a replay were chosen already, so these only report. What has been learned against a file since
 * still refuses it, and so does a profile that allows no install-time code. */
#define RULES_LIFTED_BY_REPLAY                                                                          \
    (RULE_BIT(RULE_PHANTOM) | RULE_BIT(RULE_LOOKALIKE) | RULE_BIT(RULE_PACKAGE_AGE) |                   \
     RULE_BIT(RULE_OBSCURE) | RULE_BIT(RULE_URL_DEPENDENCY) | RULE_BIT(RULE_VULNERABILITY) |            \
     RULE_BIT(RULE_LICENSE) | RULE_BIT(RULE_PROVENANCE_DOWNGRADE) | RULE_BIT(RULE_NEW_INSTALL_SCRIPT) | \
     RULE_BIT(RULE_VERSION_AGE) | RULE_BIT(RULE_UNKNOWN_AGE))

/* One file as an SBOM lists it. All but the release may be unknown. */
struct replayed {
    struct str purl, file_name;
    bool is_stripped;
    struct digest digest;      /* of what was delivered: SHA-256, else SHA-512 */
    const struct range *range; /* its version; set by horizon_read */
};
typedef LIST(struct replayed) replayed_list;

struct digest replayed_digest(struct str sha256_hex, struct str sha512_hex);

struct horizon {
    int64_t as_of_ms; /* 0 for none */
    bool replays;
    struct map files; /* lists, by ecosystem and name */
};

/* The record that a sandbox's `open` entry names, and the horizon from that. `text` is empty without a
 * replay. */
void replay_emit(struct buf *, const replayed_list *);
MUST_CHECK bool horizon_read(struct arena *, int64_t as_of_ms, struct str text, struct horizon *out,
                             struct err *);

/* Null if the horizon replays no file of the package. */
const replayed_list *horizon_files(const struct horizon *, const struct dialect *, struct str name);
/* Null if the file is none of them. */
const struct replayed *replayed_find(const replayed_list *, const struct dialect *,
                                     const struct listed_file *);
