/* One script rule, and where it matches. */
#pragma once

#include "base/conf_keys.h"
#include "model/inspection.h"
#include "policy/pattern.h"
#include "policy/script_rules.h"

#define RULE_PATTERNS_MAX 8

enum script_scope {
    SCOPE_ALL_CODE,
    SCOPE_COMMANDS,
    SCOPE_FILES
};

/* Rules that write the same pattern share one, so a text that lacks it is searched once. */
struct shared_pattern {
    struct pattern pattern;
    size_t number;
};

struct rule_pattern {
    struct shared_pattern *shared;
    const struct conf_node *written;
};

typedef LIST(struct rule_pattern) rule_pattern_list;

struct script_rule {
    const struct conf_node *written;
    struct str id, reason;
    enum severity severity; /* unrated for a rule that is switched off */
    enum script_scope scope;
    rule_pattern_list patterns; /* all must match; the finding points at the first */
    size_t within;              /* the widest gap between them in a file; 0 for any */
    rule_pattern_list unless;   /* none may match, anywhere */
    conf_items matches, ignores;
};

/* One text on its way through the rules. */
struct script_search {
    struct searcher *searcher;
    struct str plain; /* see script_text.h */
    bool is_command;
    bool skips_comments; /* see script_comment.h */
    struct first_hit {
        bool is_known;
        struct hit hit;
    } * first_hits; /* by a pattern's number; zeroed at the start */
};

/* Passing a match limit is ERR_TOO_BIG. */
MUST_CHECK bool script_rule_find(const struct script_rule *, struct script_search *, struct hit *out,
                                 struct err *);
