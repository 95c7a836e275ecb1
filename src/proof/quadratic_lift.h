/* The checker's own monomials m(x) of one degree. Each is a rising list of variables, and they are
 * ordered by the last variable, then by the one before it, and so on. */
#pragma once

#include "algebra/matrix.h"
#include "base/exact.h"

enum { MOST_FORM_POWER = 16 };

double count_monomials(size_t variables, size_t degree); /* exact below 1e14 */

/* The L of m(x + step G x) = m(x) + step L m(x), or at step 0 of m' = L m along x' = G x. */
const matrix *lifted_generator(const matrix *generator, size_t degree, const arb_t step);
/* Changes the dense `form` into one with m(x)' form m(x) = 0 for all x. */
void make_form_vanish(matrix *form, size_t variables, size_t degree);
