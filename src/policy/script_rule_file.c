#include "policy/script_rule_file.h"

#include "base/buf.h"

#define ID_MAX 64
#define REASON_MAX 200
#define PATTERN_TEXT_MAX (16 * KIB)

/* A rule as it is written. */
struct draft {
    const char *id, *reason;
    int severity, scope;
    int64_t within;
    conf_items patterns, unless, matches, ignores;
};

struct sections {
    const struct conf_node *terms, *rules;
};

static bool read_node(struct arena *arena, const struct conf_key *key, const struct conf_node *node,
                      void *field, struct err *err)
{
    (void)arena, (void)key, (void)err;
    *(const struct conf_node **)field = node;
    return true;
}

static bool expect_code(const struct conf_node *node, struct err *err)
{
    return node->kind == CONF_TEXT ||
           conf_fail(node, err, "expected text; quote any that starts with [ or {, or holds \": \"");
}

/* Like conf_list, but the texts may have several lines. */
static bool read_code(struct arena *arena, const struct conf_key *key, const struct conf_node *node,
                      void *field, struct err *err)
{
    (void)key;
    bool many = node->kind == CONF_LIST;
    for (size_t i = 0; i < (many ? node->children.count : 1); i++) {
        const struct conf_node *item = many ? &node->children.items[i] : node;
        if (!expect_code(item, err) || !LIST_PUSH(arena, (conf_items *)field, item, err))
            return false;
    }
    return true;
}

static const struct conf_key file_keys[] = {
    { .name = "rules", read_node, offsetof(struct sections, rules) },
    { .name = "terms", read_node, offsetof(struct sections, terms) },
    { 0 },
};

#define FIELD(name) offsetof(struct draft, name)

static const struct conf_key rule_keys[] = {
    { .name = "id", conf_text, FIELD(id) },
    { "severity", conf_choice, FIELD(severity), CONF_CHOICES("off", "low", "moderate", "high", "critical") },
    { .name = "reason", conf_text, FIELD(reason) },
    { "in", conf_choice, FIELD(scope), CONF_CHOICES("all", "commands", "files") },
    { .name = "patterns", read_code, FIELD(patterns) },
    { "within", conf_count, FIELD(within), .min = 1, .max = GIB },
    { .name = "unless", read_code, FIELD(unless) },
    { .name = "matches", read_code, FIELD(matches) },
    { .name = "ignores", read_code, FIELD(ignores) },
    { 0 },
};

struct script_rule_set script_rule_set_start(struct arena *arena)
{
    return (struct script_rule_set){ .arena = arena, .terms.arena = arena, .patterns_by_text.arena = arena };
}

void script_rule_set_release(struct script_rule_set *set)
{
    for (size_t i = 0; i < set->patterns.count; i++)
        pattern_release(&set->patterns.items[i]->pattern);
}

static bool is_name_char(char c)
{
    return ascii_is_alnum(c) || c == '-' || c == '_';
}

/* Takes "<<NAME>>" off the front. */
static bool eat_term(struct str *rest, struct str *name)
{
    struct str after = *rest;
    if (!str_eat(&after, "<<"))
        return false;
    *name = str_eat_while(&after, is_name_char);
    if (!name->len || !str_eat(&after, ">>"))
        return false;
    *rest = after;
    return true;
}

static bool is_not_angle(char c)
{
    return c != '<';
}

/* Joins a pattern's lines, and puts its terms in. */
static bool expand(const struct script_rule_set *set, const struct conf_node *node, struct str *out,
                   struct err *err)
{
    struct buf text = buf_start(set->arena, PATTERN_TEXT_MAX);
    for (struct str rest = node->text, line, name; str_next(&rest, '\n', &line);)
        for (line = str_trim(line); buf_add(&text, str_eat_while(&line, is_not_angle)), line.len;) {
            if (!eat_term(&line, &name)) {
                buf_addc(&text, '<');
                line = str_skip(line, 1);
                continue;
            }
            const struct str *term = map_get(&set->terms, name);
            if (!term)
                return conf_fail(node, err, "there is no term \"" STR_FMT "\" before this",
                                 STR_ARG(conf_shown(name)));
            buf_addf(&text, "(?:" STR_FMT ")", STR_ARG(*term));
        }
    return buf_finish(&text, out, err) || conf_blame(node, err);
}

static bool add_term(struct script_rule_set *set, const struct conf_node *node, struct err *err)
{
    if (!node->key.len || !str_is_word(node->key, "-_"))
        return conf_fail(node, err, "a term's name has letters, digits, - and _");
    if (map_get(&set->terms, node->key))
        return conf_fail(node, err, "there is already a term of that name");
    struct str *text = ARENA_NEW(set->arena, struct str, 1, err);
    return text && expect_code(node, err) && expand(set, node, text, err) &&
           map_put(&set->terms, node->key, text, err);
}

static struct shared_pattern *share(struct script_rule_set *set, struct str text, struct err *err)
{
    struct shared_pattern *shared = map_get(&set->patterns_by_text, text);
    if (shared || !(shared = ARENA_NEW(set->arena, struct shared_pattern, 1, err)))
        return shared;
    *shared = (struct shared_pattern){ pattern_of(text), set->patterns.count };
    bool kept = LIST_PUSH(set->arena, &set->patterns, shared, err) &&
                map_put(&set->patterns_by_text, text, shared, err);
    return kept ? shared : NULL;
}

static bool add_patterns(struct script_rule_set *set, const conf_items *written, rule_pattern_list *out,
                         struct err *err)
{
    for (size_t i = 0; i < written->count; i++) {
        struct rule_pattern pattern = { .written = written->items[i] };
        struct str text;
        if (i == RULE_PATTERNS_MAX)
            return conf_fail(pattern.written, err, "there may be at most %d", RULE_PATTERNS_MAX);
        if (!expand(set, pattern.written, &text, err) || !(pattern.shared = share(set, text, err)) ||
            !LIST_PUSH(set->arena, out, pattern, err))
            return false;
    }
    return true;
}

static const char *missing_key(const struct draft *draft)
{
    if (!draft->id)
        return "id";
    if (draft->severity < 0)
        return "severity";
    if (draft->severity == SEVERITY_UNRATED)
        return NULL;
    if (!draft->reason)
        return "reason";
    if (!draft->patterns.count)
        return "patterns";
    if (!draft->matches.count)
        return "matches";
    return draft->ignores.count ? NULL : "ignores";
}

static bool check_draft(const struct conf_node *node, const struct draft *draft, struct err *err)
{
    if (missing_key(draft))
        return conf_fail(node, err, "the rule lacks \"%s\"", missing_key(draft));
    struct str id = str_from(draft->id);
    if (id.len > ID_MAX || !str_is_word(id, "._-") || str_is(id, UNREAD_RULE))
        return conf_fail(conf_member(node, "id"), err,
                         "it has up to %d letters, digits and ._-, and is not \"" UNREAD_RULE "\"", ID_MAX);
    return str_from(draft->reason).len <= REASON_MAX ||
           conf_fail(conf_member(node, "reason"), err, "it may have at most %d bytes", REASON_MAX);
}

/* Switches off the shipped rule of the same id. */
static bool make_way(struct script_rule_set *set, const struct script_rule *rule, struct err *err)
{
    bool has_effect = rule->severity != SEVERITY_UNRATED || rule->patterns.count;
    for (size_t i = 0; i < set->rules.count; i++) {
        struct script_rule *other = &set->rules.items[i];
        if (!str_eq(other->id, rule->id))
            continue;
        if (i >= set->shipped_count)
            return conf_fail(rule->written, err, STR_FMT " is also defined at %s:%zu", STR_ARG(rule->id),
                             other->written->source, other->written->line);
        other->severity = SEVERITY_UNRATED;
        has_effect = true;
    }
    return has_effect || conf_fail(rule->written, err, "there is no shipped rule " STR_FMT " to switch off",
                                   STR_ARG(rule->id));
}

static bool add_rule(struct script_rule_set *set, const struct conf_node *node, struct err *err)
{
    struct draft draft = { .severity = -1 };
    if (set->rules.count == SCRIPT_RULES_MAX)
        return conf_fail(node, err, "there are over %d rules", SCRIPT_RULES_MAX);
    if (!conf_read_map(set->arena, rule_keys, node, &draft, err) || !check_draft(node, &draft, err))
        return false;
    struct script_rule rule = {
        .written = node,
        .id = str_from(draft.id),
        .reason = str_from(draft.reason),
        .severity = (enum severity)draft.severity,
        .scope = (enum script_scope)draft.scope,
        .within = (size_t)draft.within,
        .matches = draft.matches,
        .ignores = draft.ignores,
    };
    return add_patterns(set, &draft.patterns, &rule.patterns, err) &&
           add_patterns(set, &draft.unless, &rule.unless, err) && make_way(set, &rule, err) &&
           LIST_PUSH(set->arena, &set->rules, rule, err);
}

bool script_rule_set_read(struct script_rule_set *set, const char *source, struct str text, struct err *err)
{
    struct conf_node root;
    struct sections file = { 0 };
    if (!conf_parse(set->arena, source, text, &root, err))
        return false;
    if (root.kind == CONF_LIST)
        return conf_fail(&root, err, "put the list under a line \"rules:\"");
    if (!conf_read_map(set->arena, file_keys, &root, &file, err))
        return false;
    if (file.terms && file.terms->kind != CONF_MAP)
        return conf_fail(file.terms, err, "expected lines of \"name: pattern\"");
    if (file.rules && file.rules->kind != CONF_LIST)
        return conf_fail(file.rules, err, "expected a list, each rule starting with \"- id:\"");
    for (size_t i = 0; file.terms && i < file.terms->children.count; i++)
        if (!add_term(set, &file.terms->children.items[i], err))
            return false;
    for (size_t i = 0; file.rules && i < file.rules->children.count; i++)
        if (!add_rule(set, &file.rules->children.items[i], err))
            return false;
    return true;
}
