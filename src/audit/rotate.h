/* Replaces the log's key. Other processes on the folder take up the new one before they next sign. */
#pragma once

#include "audit/audit.h"

/* The new key takes the old one's file. Given `new_key_path`, it is the key there instead, which is made if
 * there is none, and the old one's file is left alone. */
MUST_CHECK bool log_rotate(struct audit *, const char *new_key_path, struct str by, struct handover *out,
                           struct err *);

/* Makes a key to rotate to later, in a new file. */
MUST_CHECK bool log_prepare_key(struct audit *, const char *path, struct verifier *out, struct err *);
