/* The search for a common form of least growth (see probe.h) under a family of generators. */
#pragma once

#include "base/value.h"
#include "jsr/quadratic/probe.h"
#include "jsr/set.h"

/* V(x) = |factor m(basis x)|^2, where m lists the monomials of degree `power`. At power 1 it is
 * |basis x|^2, with no factor and no corrections. */
typedef struct common_form {
    size_t size, power, lifted_size;
    double *basis, *factor;
    size_t correction_count; /* one for each generator, in order */
    double *corrections;
    double growth; /* with room for rounding; infinite until there is a form */
} common_form;

typedef struct generators {
    size_t size;
    double step;
    double uncertainty;    /* the error in each, in norm, beyond its own rounding */
    const matrix_set *set; /* borrowed; nullptr inside a search that holds all of them as members */
} generators;

generators listed_generators(const matrix_set *set, double step);

typedef struct form_search form_search;

/* For a quadratic form. `basis` is an upper triangular guess, or nullptr. */
form_search *quadratic_search(job *job, generators family, const double *basis);
/* For a sum of squares of degree 2 `power`, from the quadratic form's power. sum_of_squares_seconds
 * must be finite. */
form_search *sum_of_squares_search(job *job, generators listed, const common_form *quadratic,
                                   size_t power);

/* Whether another round is likely to get much nearer to a growth of `target`. */
bool search_is_open(const form_search *search, double target);
/* One semidefinite program. It returns soon after a cancel or the time limit. */
void search_round(job *job, form_search *search, double target);
const common_form *search_best(const form_search *search); /* later rounds update it */

/* Of a round, on a typical core; infinite past the solver's limits. The first omits the offers. */
double search_round_seconds(job *job, const form_search *search);
double sum_of_squares_seconds(job *job, size_t size, size_t count, size_t power);

/* The keys that proof/quadratic.h reads. */
void put_common_form(value *evidence, const common_form *form);
