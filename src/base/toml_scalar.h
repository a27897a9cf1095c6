/* The spelling of TOML's strings, numbers and times, for toml.c. */
#pragma once

#include "base/arena.h"

/* Takes a string in any of the four kinds of quotes off the text. After a failure, `rest` is at the fault. */
MUST_CHECK bool toml_eat_string(struct arena *, struct str *rest, struct str *out, struct err *);
/* Takes off what may be a boolean, a number or a time. */
struct str toml_eat_word(struct str *rest);
void toml_eat_blanks(struct str *rest);

bool toml_is_number(struct str word);
bool toml_is_time(struct str word);
