/* The YAML files that script rules are written in; docs/script-rules.md has the format. */
#pragma once

#include "base/map.h"
#include "policy/script_rule.h"

#define SCRIPT_RULES_MAX 1000

/* What the files that were read so far add up to. */
struct script_rule_set {
    struct arena *arena;
    LIST(struct script_rule) rules;
    LIST(struct shared_pattern *) patterns;
    struct map terms, patterns_by_text;
    size_t shipped_count; /* of the rules, which come first; one that is replaced stays, switched off */
};

struct script_rule_set script_rule_set_start(struct arena *);
void script_rule_set_release(struct script_rule_set *);

/* Compiles nothing. A file may use its own terms and those of the files before it. */
MUST_CHECK bool script_rule_set_read(struct script_rule_set *, const char *source, struct str text,
                                     struct err *);
