#include "model/rule.h"

#include "base/emit.h"

#include <assert.h>

static const char *const ids[RULE_COUNT] = {
    [RULE_SANDBOX] = "sandbox",
    [RULE_READ_ONLY] = "read-only",
    [RULE_QUOTA] = "quota",
    [RULE_DENY_LIST] = "deny-list",
    [RULE_NOT_ALLOWLISTED] = "not-allowlisted",
    [RULE_NOT_FOUND] = "not-found",
    [RULE_MALWARE] = "malware",
    [RULE_INTEGRITY] = "integrity",
    [RULE_ARCHIVE] = "archive",
    [RULE_PHANTOM] = "phantom",
    [RULE_LOOKALIKE] = "lookalike",
    [RULE_PACKAGE_AGE] = "package-age",
    [RULE_OBSCURE] = "obscure",
    [RULE_SCRIPT_RISK] = "script-risk",
    [RULE_PROVENANCE] = "provenance",
    [RULE_URL_DEPENDENCY] = "url-dependency",
    [RULE_VULNERABILITY] = "vulnerability",
    [RULE_LICENSE] = "license",
    [RULE_INSTALL_SCRIPT] = "install-script",
    [RULE_PROVENANCE_DOWNGRADE] = "provenance-downgrade",
    [RULE_NEW_INSTALL_SCRIPT] = "new-install-script",
    [RULE_FREEZE] = "freeze",
    [RULE_VERSION_AGE] = "version-age",
    [RULE_UNKNOWN_AGE] = "unknown-age",
    [RULE_DEPENDENCY] = "dependency",
};

const char *rule_id(enum rule rule)
{
    return ids[rule];
}

bool rule_from_id(struct str id, enum rule *out)
{
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if (str_is(id, ids[rule])) {
            *out = rule;
            return true;
        }
    }
    return false;
}

enum rule rules_leading(rule_set rules)
{
    assert(rules);
    return (enum rule)__builtin_ctz(rules);
}

void emit_rules(struct buf *json, const char *name, rule_set rules)
{
    emit_array(json, name);
    for (; rules; rules &= rules - 1)
        emit_cstr(json, NULL, rule_id(rules_leading(rules)));
    emit_array_end(json);
}
