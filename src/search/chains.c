/* The variables are logarithms: n x n rates, whose diagonal holds the weights u instead, and then
 * eta. */
#include "search/chains.h"

#include "base/graph.h"
#include "search/sensitivity.h"

#include <cblas.h>
#include <stdlib.h>

static const double SLOWEST_RATE = 1e-9, FASTEST_RATE = 1e4, WIDEST_WEIGHTS = 1e7,
                    ENOUGH_DEGREES = 90.6;
enum { MOST_DIGITS = 9, MOST_STEPS = 1500 };

static void draw_start(const void *data, size_t, generator *random, double *x) {
    const chain_search *search = data;
    size_t n = search->states;
    for (size_t k = 0; k < n * n; k++)
        x[k] = k % (n + 1) ? 2 * random_normal(random) - 2 : 1 + random_normal(random);
    x[n * n] = random_normal(random) - log((double)n);
}

static sensitivity widest_mode(job *job, const double *x, size_t n, double *entries) {
    double *a = NEW(job, double, n *n);
    for (size_t k = 0; k < n * n; k++)
        entries[k] = exp(x[k] + (k % (n + 1) ? 0 : x[n * n]));
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            double rate = i == j ? 0 : entries[i * n + j];
            a[i * n + j] += entries[i * n + i] - rate;
            a[i * n + i] += rate;
        }
    return leading_sensitivity(job, a, n, angle_in_degrees, 0);
}

static double height(job *job, const void *data, size_t, const double *x, double *gradient) {
    size_t n = ((const chain_search *)data)->states;
    sensitivity mode = widest_mode(job, x, n, gradient);
    double complex total = 0;
    for (size_t j = 0; j < n; j++)
        total += mode.right[j];
    gradient[n * n] = 0;
    for (size_t i = 0; i < n; i++) {
        double complex share = mode.left[i] / mode.value; /* the angle is Im log(value) */
        for (size_t j = 0; j < n; j++)
            gradient[i * n + j] *= cimag(share * (i == j ? total : mode.right[i] - mode.right[j]));
        gradient[n * n] += gradient[i * n + i];
    }
    return angle_in_degrees(mode.value, 0);
}

landscape chain_landscape(job *job, const chain_search *search) {
    size_t n = search->states, count = n * n + 1;
    double *lower = NEW(job, double, 2 * count), *upper = lower + count;
    for (size_t k = 0; k < n * n; k++) {
        bool is_weight = k % (n + 1) == 0;
        lower[k] = is_weight ? 0 : log(SLOWEST_RATE);
        upper[k] =
            log(is_weight ? fmin(pow(search->most_ratio.value, search->power), WIDEST_WEIGHTS)
                          : FASTEST_RATE);
    }
    lower[n * n] = log(SLOWEST_RATE);
    upper[n * n] = log(FASTEST_RATE);
    return (landscape){count, lower, upper, ENOUGH_DEGREES, MOST_STEPS, search, draw_start, height};
}

static void round_to_digits(job *job, fmpq_t rounded, double real, int digits) {
    rational_from_number(rounded, (number){real, job_format(job, "%.*e", digits - 1, real)});
}

/* Returns the ratio of the largest to the smallest. */
static double round_distribution(job *job, const chain_search *search, const double *x, int digits,
                                 fmpq *d) {
    size_t n = search->states;
    fmpq *total = new_fmpq(job, 2), *most = total + 1;
    double least = INFINITY, ratio = 1;
    for (size_t i = 0; i < n; i++)
        least = fmin(least, x[i * n + i]);
    if (isfinite(search->most_ratio.value))
        rational_from_number(most, search->most_ratio);
    for (size_t i = 0; i < n; i++) {
        round_to_digits(job, d + i, exp((x[i * n + i] - least) / search->power), digits);
        if (!fmpq_is_zero(most) && fmpq_cmp(d + i, most) > 0)
            fmpq_set(d + i, most);
        ratio = fmax(ratio, rational_nearest(d + i));
        fmpq_add(total, total, d + i);
    }
    for (size_t i = 0; i < n; i++)
        fmpq_div(d + i, d + i, total);
    return ratio;
}

/* The paper assumes an irreducible chain, so slow moves join what has come apart into one ring. */
static void make_irreducible(job *job, double *rates, size_t n, double slow_rate) {
    graph moves = {n, NEW(job, size_t, n + 1), NEW(job, uint32_t, n *n)};
    for (size_t k = 0, edges = 0; k < n * n; k++) {
        if (rates[k] > 0)
            moves.target[edges++] = (uint32_t)(k % n);
        moves.first[k / n + 1] = edges;
    }
    components parts = graph_components(job, &moves);
    for (size_t c = 0; c < parts.count && parts.count > 1; c++) {
        double *rate = rates + parts.members[parts.first[c]] * n +
                       parts.members[parts.first[(c + parts.count - 1) % parts.count]];
        *rate = fmax(*rate, slow_rate);
    }
}

/* A climb drives rates that no longer matter to extremes. Against the size of the unstable
 * eigenvalue, this drops those that are too slow to show in so many digits, and slows the rows that
 * are too fast. */
static double *moderate_rates(job *job, const double *x, size_t n, int digits) {
    double *rates = NEW(job, double, n *n);
    double pace = cabs(widest_mode(job, x, n, rates).value), reach = pow(10, digits);
    for (size_t i = 0; i < n; i++) {
        double *row = rates + i * n;
        row[i] = 0;
        double outflow = cblas_dasum((int)n, row, 1);
        cblas_dscal((int)n, fmin(1, reach * pace / outflow), row, 1);
        for (size_t j = 0; j < n; j++)
            row[j] *= row[j] > fmax(pace, fmin(outflow, reach * pace)) / (10 * reach);
    }
    make_irreducible(job, rates, n, pace / (100 * reach));
    return rates;
}

/* P = I - scale W^-1 L, where the scale leaves room in every row for rounding up. Writes the
 * rounded chain's own variables to y. */
static void round_transitions(job *job, const chain_search *search, const double *x, int digits,
                              exact_chain *c, double *y) {
    size_t n = search->states;
    const double *rates = moderate_rates(job, x, n, digits);
    double *weights = NEW(job, double, n);
    double scale = INFINITY, feedback = 0, total_weight = 0;
    for (size_t i = 0; i < n; i++) {
        weights[i] = pow(rational_nearest(c->distribution + i), search->power);
        scale = fmin(scale, weights[i] / cblas_dasum((int)n, rates + i * n, 1) /
                                (1 + 5 * pow(10, -digits)));
        feedback += exp(x[i * n + i] + x[n * n]);
        total_weight += weights[i];
    }
    for (slong i = 0; i < (slong)n; i++) {
        fmpq *stay = fmpq_mat_entry(c->transitions, i, i);
        fmpq_one(stay);
        for (slong j = 0; j < (slong)n; j++) {
            fmpq *move = fmpq_mat_entry(c->transitions, i, j);
            if (rates[i * n + j] > 0) {
                round_to_digits(job, move, scale * rates[i * n + j] / weights[i], digits);
                fmpq_sub(stay, stay, move);
            }
            y[i * n + j] = log(weights[i] * (i == j ? 1 : rational_nearest(move)));
        }
    }
    c->eta = strtod(job_format(job, "%.*e", digits, scale * feedback / total_weight), nullptr);
    y[n * n] = log(c->eta);
}

bool round_chain(job *job, const chain_search *search, const double *x, exact_chain *rounded) {
    size_t n = search->states;
    double *y = NEW(job, double, n *n + 1), *scratch = NEW(job, double, n *n);
    for (int digits = 1; digits <= MOST_DIGITS; digits++) {
        *rounded = (exact_chain){new_fmpq_mat(job, n, n), new_fmpq(job, n)};
        rounded->ratio = round_distribution(job, search, x, digits, rounded->distribution);
        round_transitions(job, search, x, digits, rounded, y);
        rounded->angle = angle_in_degrees(widest_mode(job, y, n, scratch).value, 0);
        if (rounded->angle > 90 + 1e-6)
            return true;
    }
    return false;
}
