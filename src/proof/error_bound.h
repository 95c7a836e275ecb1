/* The checker's part in `bound`. */
#pragma once

#include "proof/kinds.h"
#include "rules/q_curve.h"

q_curve proof_of_error_curve(const proof *p); /* what the evidence proves; reads no claim */
void check_error_bound(const proof *p);       /* that it proves the claim's `rms_error` */
