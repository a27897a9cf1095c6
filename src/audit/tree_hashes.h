/* The stored hash of each complete subtree of 256^L entries, which spares a proof from reading them all. */
#pragma once

#include "base/merkle.h"
#include "store/db.h"

/* Both take the place of merkle_append. They store, or hold what is stored to, the hashes of the subtrees
 * that the leaf completes; that is work for one leaf in 256. A hash that is not stored is no fault. */
MUST_CHECK bool tree_hashes_append(struct db *, struct merkle_tree *, const struct sha256 *leaf,
                                   struct err *);
MUST_CHECK bool tree_hashes_check_append(struct db *, struct merkle_tree *, const struct sha256 *leaf,
                                         struct err *);

/* Stores those that a log from before the table lacks, once its leaves are seen to give `head`. Call it
 * outside a transaction: it reads without the write lock, and writes in short turns. */
MUST_CHECK bool tree_hashes_catch_up(struct db *, const struct merkle_tree *head, struct err *);
