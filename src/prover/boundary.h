/* A linear rule's region over any parameter, from its characteristic polynomial. */
#pragma once

#include "linear/region.h"
#include "proof/proof.h"

/* The evidence has `arithmetic` and `precision` already, and gets its `cuts`. It may fail. */
region region_by_boundary(const proof *subject, value *evidence);
