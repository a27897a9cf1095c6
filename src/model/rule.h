/* The reasons for which a request can be refused. */
#pragma once

#include "base/buf.h"

/* In order of precedence: of the rules that apply, the first leads. */
enum rule {
    RULE_SANDBOX,
    RULE_READ_ONLY,
    RULE_QUOTA,
    RULE_DENY_LIST,
    RULE_NOT_ALLOWLISTED,
    RULE_NOT_FOUND,
    RULE_MALWARE,
    RULE_INTEGRITY,
    RULE_ARCHIVE,
    RULE_PHANTOM,
    RULE_LOOKALIKE,
    RULE_PACKAGE_AGE,
    RULE_OBSCURE,
    RULE_SCRIPT_RISK,
    RULE_PROVENANCE,
    RULE_URL_DEPENDENCY,
    RULE_VULNERABILITY,
    RULE_LICENSE,
    RULE_INSTALL_SCRIPT,
    RULE_PROVENANCE_DOWNGRADE,
    RULE_NEW_INSTALL_SCRIPT,
    RULE_FREEZE,
    RULE_VERSION_AGE,
    RULE_UNKNOWN_AGE,
    RULE_DEPENDENCY,
    RULE_COUNT,
};

typedef uint32_t rule_set;
#define RULE_BIT(rule) ((rule_set)1 << (rule))

/* The rules that audit mode does not soften. */
#define RULES_ALWAYS_ENFORCED                                                                                \
    (RULE_BIT(RULE_SANDBOX) | RULE_BIT(RULE_READ_ONLY) | RULE_BIT(RULE_QUOTA) | RULE_BIT(RULE_DENY_LIST) |   \
     RULE_BIT(RULE_NOT_FOUND) | RULE_BIT(RULE_MALWARE) | RULE_BIT(RULE_INTEGRITY) | RULE_BIT(RULE_ARCHIVE) | \
     RULE_BIT(RULE_FREEZE))

/* The rules about install-time code, whose waiver can be tied to that code's digest. */
#define RULES_OF_CODE \
    (RULE_BIT(RULE_SCRIPT_RISK) | RULE_BIT(RULE_INSTALL_SCRIPT) | RULE_BIT(RULE_NEW_INSTALL_SCRIPT))

const char *rule_id(enum rule); /* "version-age" */
MUST_CHECK bool rule_from_id(struct str id, enum rule *out);

/* Of a set that is not empty. */
enum rule rules_leading(rule_set);
/* A JSON array of ids, in order of precedence. */
void emit_rules(struct buf *, const char *name, rule_set);
