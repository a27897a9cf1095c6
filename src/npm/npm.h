/* The npm registry protocol. */
#pragma once

#include "model/ecosystem.h"

#define NPM_ROOT "/npm/"
#define NPM_KEYS_PATH "/-/npm/v1/keys"
#define NPM_ATTESTATIONS_PATH "/-/npm/v1/attestations/"

extern const struct ecosystem ecosystem_npm;

extern const struct form npm_full_packument, npm_abbreviated_packument, npm_dist_tags;
/* One version's document; the view's selector must pick an allowed file. */
extern const struct form npm_manifest;
