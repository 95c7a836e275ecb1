#include "switching/monotone.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    LOOKAHEAD = 64, /* steps of value iteration between two solves, while they move the policy */
    SETBACKS = 20   /* solves that gain nothing, after which only rounding moves the policy */
};

static bool is_nonnegative(const matrix *m) {
    for (size_t k = 0, stored = matrix_stored(m); k < stored; k++)
        if (matrix_doubles(m)[k] < 0)
            return false;
    return true;
}

double *monotone_diagonal(job *job, const family *f) {
    double *diagonal = NEW(job, double, f->size);
    for (size_t i = 0; i < f->size; i++)
        for (size_t k = matrix_begin(f->base, i); k < matrix_begin(f->base, i + 1); k++) {
            if (matrix_column(f->base, i, k) == i)
                diagonal[i] = matrix_doubles(f->base)[k];
            else if (matrix_doubles(f->base)[k] != 0)
                return nullptr;
        }
    return is_nonnegative(f->gain) && is_nonnegative(f->choices) ? diagonal : nullptr;
}

static size_t longest_row(const matrix *m) {
    size_t longest = 0;
    for (size_t i = 0; i < m->rows; i++) {
        size_t length = matrix_begin(m, i + 1) - matrix_begin(m, i);
        longest = length > longest ? length : longest;
    }
    return longest;
}

double monotone_rounding(const family *f) {
    return (double)(ENTRY_ROUNDINGS + longest_row(f->gain) + longest_row(f->choices)) * DBL_EPSILON;
}

/* x = (source + gain maxima) / diagonal. */
static void spread(const monotone_equation *equation, const double *maxima, double *x) {
    const family *f = equation->family;
    memcpy(x, equation->source, f->size * sizeof *x);
    matrix_apply(f->gain, 1, maxima, x);
    for (size_t i = 0; i < f->size; i++)
        x[i] /= equation->diagonal[i];
}

/* Eliminating x leaves one unknown a group, in `maxima`, which comes in as a guess. */
static bool solve_groups(job *job, monotone_equation *equation, const uint32_t *policy,
                         double *maxima, double *x) {
    const family *f = equation->family;
    job_mark_t mark = job_mark(job);
    matrix *taken = matrix_pick_rows(f->choices, policy, f->groups);
    double *source = NEW(job, double, f->groups);
    for (size_t g = 0; g < f->groups; g++) {
        source[g] = equation->offset ? equation->offset[policy[g]] : 0;
        for (size_t k = matrix_begin(taken, g); k < matrix_begin(taken, g + 1); k++)
            matrix_doubles(taken)[k] /= equation->diagonal[matrix_column(taken, g, k)];
    }
    matrix_apply(taken, 1, equation->source, source);
    bool solved = feedback_solve(job, matrix_multiply(taken, f->gain), source, equation->scale,
                                 equation->tolerance, &equation->plan, maxima);
    spread(equation, maxima, x);
    job_release(job, mark);
    return solved;
}

bool monotone_evaluate(job *job, monotone_equation *equation, const uint32_t *policy, double *x) {
    return solve_groups(job, equation, policy, NEW(job, double, equation->family->groups), x);
}

/* Says whether the policy moved; if not, x and `maxima` are as they were. */
static bool improve(const monotone_equation *equation, uint32_t *policy, double *scores,
                    double *maxima, double *x) {
    const family *f = equation->family;
    int steps = 0;
    for (; steps < LOOKAHEAD; steps++) {
        family_scores(f, x, equation->offset, scores);
        for (size_t g = 0; g < f->groups; g++)
            scores[policy[g]] += equation->tolerance * equation->scale[g];
        if (!family_improve(f, scores, equation->tolerance, policy))
            break;
        for (size_t g = 0; g < f->groups; g++)
            maxima[g] = scores[policy[g]];
        spread(equation, maxima, x);
    }
    return steps > 0;
}

bool monotone_solve(job *job, monotone_equation *equation, uint32_t *policy, double *x) {
    const family *f = equation->family;
    double *maxima = NEW(job, double, f->groups), *scores = NEW(job, double, f->choices->rows);
    double best = -INFINITY;
    for (int setbacks = 0; solve_groups(job, equation, policy, maxima, x);) {
        job_poll(job);
        double total = 0;
        for (size_t g = 0; g < f->groups; g++)
            total += maxima[g] / equation->scale[g];
        setbacks += total <= best;
        best = fmax(best, total);
        if (setbacks == SETBACKS || !improve(equation, policy, scores, maxima, x))
            return true;
        if (job_time_left(job) == 0)
            break;
    }
    return false;
}
