/* The stationary distribution of an irreducible chain, which may be periodic. */
#pragma once

#include "algebra/matrix.h"

/* A dense column in proportion to it. With doubles, even its smallest entries have nearly full
 * relative accuracy, except for a slowly mixing sparse chain of many thousands of states. */
matrix *stationary_weights(const matrix *chain);
