/* As much of HTML's tokenizer as an index page needs: tags and their attributes. */
#pragma once

#include "base/arena.h"

struct html_tag {
    struct str name; /* "/body" for a closing tag */
    struct str attributes;
};

/* Takes the next tag off `rest`, passing over text, comments and scripts. At the end, `rest` is left empty
 * unless the page stops inside a tag or comment. */
bool html_next_tag(struct str *rest, struct html_tag *out);

/* Whether the tag has the attribute. `value` still has its character references. */
bool html_attribute(const struct html_tag *, const char *name, struct str *value);
/* An attribute's text, which is empty if it is absent. */
MUST_CHECK bool html_attribute_text(struct arena *, const struct html_tag *, const char *name,
                                    struct str *out, struct err *);
