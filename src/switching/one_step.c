#include "switching/one_step.h"

#include "linear/lyapunov.h"
#include "switching/envelope.h"
#include "switching/monotone.h"
#include "switching/quadratic.h"

#include <lapacke.h>
#include <math.h>

static const double LISTING_OPERATIONS = 4e6;
enum { LARGEST_DENSE = 500 };

static bool next_policy(const family *f, uint32_t *policy) {
    for (size_t g = 0; g < f->groups; g++) {
        if (++policy[g] < f->first_choice[g + 1])
            return true;
        policy[g] = f->first_choice[g];
    }
    return false;
}

/* Not finite if it cannot be computed. */
static double largest_listed(job *job, const family *f, double step, const matrix *embedding) {
    algebra doubles = family_algebra(f);
    const matrix *unit = matrix_identity(doubles, f->size);
    const matrix *root = form_factor(transposed_times(embedding, embedding));
    const matrix *inverse = matrix_solve(root, unit), *factor = column_of(doubles, &step, 1);
    uint32_t *policy = family_first_policy(job, f);
    double *values = NEW(job, double, f->size), largest = 0;
    int n = (int)f->size;
    do {
        job_mark_t mark = job_mark(job);
        const matrix *mode = matrix_add(unit, matrix_scale(factor, family_generator(f, policy)));
        matrix *seen = inverse ? matrix_multiply(matrix_multiply(root, mode), inverse) : nullptr;
        if (!seen || !isfinite(matrix_norm(seen)) ||
            LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', n, n, seen->entries, n, values, nullptr, 1,
                           nullptr, 1))
            return INFINITY;
        largest = fmax(largest, values[0]);
        job_release(job, mark);
    } while (next_policy(f, policy));
    return largest;
}

/* The norm is at most the geometric mean of the largest row sum and the largest column sum. */
static double from_sums(job *job, const family *f, double step, const double *diagonal) {
    const matrix *choices = f->choices;
    const double *outflow = matrix_row_sums(matrix_transpose(f->gain))->entries;
    const double *scores = matrix_row_sums(choices)->entries;
    double *rows = NEW(job, double, f->size), *columns = NEW(job, double, f->size);
    uint32_t *policy = family_first_policy(job, f);
    family_improve(f, scores, 0, policy);
    family_add_gain(job, f, scores, policy, rows);
    for (size_t g = 0; g < f->groups; g++)
        for (size_t row = f->first_choice[g]; row < f->first_choice[g + 1]; row++)
            for (size_t k = matrix_begin(choices, row); k < matrix_begin(choices, row + 1); k++)
                columns[matrix_column(choices, row, k)] += outflow[g] * matrix_doubles(choices)[k];
    for (size_t i = 0; i < f->size; i++) {
        rows[i] = fabs(1 - step * diagonal[i]) + step * rows[i];
        columns[i] = fabs(1 - step * diagonal[i]) + step * columns[i];
    }
    return sqrt(largest_magnitude(rows, f->size) * largest_magnitude(columns, f->size)) *
           (1 + monotone_rounding(f));
}

typedef struct request {
    const family *family;
    double step;
    const matrix *embedding;
    one_step_bound found;
} request;

static void find_norm(job *job, void *data) {
    request *r = data;
    const family *f = r->family;
    double size = (double)f->size, operations = 1000 + size * size * (size + (double)f->groups);
    for (size_t g = 0; g < f->groups; g++)
        operations *= f->first_choice[g + 1] - f->first_choice[g];
    const double *diagonal = monotone_diagonal(job, f);
    if (operations <= LISTING_OPERATIONS) {
        r->found = (one_step_bound){largest_listed(job, f, r->step, r->embedding), true};
    } else if (diagonal && matrix_stored(r->embedding) == f->size) {
        r->found.norm = from_sums(job, f, r->step, diagonal);
    } else if (f->size <= LARGEST_DENSE) {
        quadratic_goal goal = {FOR_FIRST_GUESS, 0, -INFINITY, true};
        double rate = quadratic_bound_for(job, f, r->step, r->embedding, goal).upper;
        r->found.norm = nextafter(1 + r->step * rate, INFINITY);
    }
}

/* It is only for comparison, so a failure to find it must not end the job. */
one_step_bound one_step_norm(job *job, const family *f, double step, const matrix *embedding) {
    request r = {f, step, embedding, {INFINITY}};
    job_mark_t mark = job_mark(job);
    job_try(job, find_norm, &r);
    job_release(job, mark);
    job_poll(job);
    return r.found;
}
