#pragma once

#include "gate/package.h"
#include "gate/parts.h"

/* Gives every file of a new package a date: the listing's, else the one from the ecosystem's second source,
 * else when the gate first saw it. Without `may_fetch`, the second source's answer must be in the cache. */
MUST_CHECK bool package_date(struct gate *, struct package *, bool may_fetch, struct err *);
