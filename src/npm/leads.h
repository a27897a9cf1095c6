/* Finds what code may start, without running or even parsing it: in time linear in its length, and so that no
 * stray quote hides the rest. It finds too much rather than too little, but no name that code computes. */
#pragma once

#include "npm/trail.h"

/* A command line, or a shell, batch, make or Python file. */
void leads_in_shell(struct trail *, struct str text);
/* JavaScript, and whatever else keeps its paths in quotes. */
void leads_in_javascript(struct trail *, struct str text);
/* A whole file, by what its name and its first line say it is. */
void leads_in_file(struct trail *, struct str path, struct str text);
