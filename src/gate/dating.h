#pragma once

#include "gate/package.h"
#include "gate/parts.h"

/* Gives every file of a new package a date: the listing's, else the one from the ecosystem's second source,
 * else when the gate first saw it. With `anew`, the second source is asked even if its answer is cached. */
MUST_CHECK bool package_date(struct gate *, struct package *, bool anew, struct err *);
