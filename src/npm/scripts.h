/* A manifest's `scripts`. Of members with one name, all count: clients differ over which one wins. */
#pragma once

#include "base/scan.h"
#include "model/inspection.h"

#define STAGE_COUNT (ROUTE_POSTINSTALL + 1) /* the first routes have the names of their scripts */
#define IMPLIED_SCRIPT "node-gyp rebuild"   /* what a binding.gyp stands for */

/* Whether clients run a script of that name when they install the package. */
bool script_stage(struct str name, enum route *out);

/* Whether JavaScript takes a JSON value for true. Clients test scripts and flags no more strictly. */
bool is_truthy(struct str value);

/* A walk over the members of every `scripts` in a manifest, but for those that are empty. */
struct script_scan {
    struct scan manifest, scripts;
};

struct script_scan scripts_of(struct str manifest);
bool script_next(struct script_scan *, struct scan_member *out);

/* The routes that a manifest's scripts give. */
route_set script_routes(struct str manifest);

/* A script's command. Broken Unicode does not spoil it, and any other value than a string keeps its JSON. */
MUST_CHECK bool script_command(struct arena *, struct str value, struct str *out, struct err *);

/* The text between the quotes of a string in JSON or JavaScript. It is never longer. */
void buf_add_unescaped(struct buf *, struct str literal);
