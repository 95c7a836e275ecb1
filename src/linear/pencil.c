#include "linear/pencil.h"

#include "linear/elimination.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

void pencil_prepare(pencil *p) {
    p->rates = NEW(p->job, double, p->size);
    for (size_t i = 0; i < p->size; i++) {
        for (size_t k = matrix_begin(p->base, i); k < matrix_begin(p->base, i + 1); k++)
            if (matrix_column(p->base, i, k) == i)
                p->rates[i] = matrix_doubles(p->base)[k];
        p->fastest_rate = fmax(p->fastest_rate, p->rates[i]);
    }
}

void pencil_require_weights(const pencil *p) {
    for (size_t i = 0; i < p->size; i++)
        if (!(p->left[i] > 1e-280))
            job_fail(
                p->job, RLSTAB_NUMERICAL_FAILURE,
                "a state is updated too rarely for double precision: its weight is below 1e-280");
}

double complex boundary_point(double step, double frequency) {
    double half_angle = step * frequency / 2;
    double chord = half_angle == 0 ? frequency : frequency * (sin(half_angle) / half_angle);
    return chord * (-sin(half_angle) + cos(half_angle) * I);
}

double pencil_resolvent_bound(const pencil *p, double low, double high) {
    double radius = cabs(boundary_point(p->step, low)), rate = p->fastest_rate;
    double room = 1 - p->step * rate;
    /* Each row of sI + L is diagonally dominant, by at least |s + rate| - rate. */
    double scaled = room > 1e-9 ? (hypot(rate, radius * sqrt(room)) + rate) / radius / room : 1e9;
    /* A chain of n states cannot resonate more sharply than about 1 / n, whatever its rates. */
    double sharpness = 8 * (double)p->size + 2;
    if (sharpness * p->step * high < 0.9)
        scaled = fmin(scaled, 3 * sharpness);
    return scaled / radius;
}

/* How many passes over L an iteration may take: few for a large matrix. */
static size_t pass_budget(const pencil *p) {
    double passes = 1e7 / (double)(matrix_stored(p->base) + 1);
    return (size_t)fmin(fmax(passes, p->base->column ? 64 : 6), fmin(4 * (double)p->size, 256));
}

/* y = L' x */
static void apply_transposed(const matrix *m, const double *x, double *y) {
    if (!m->column) {
        int n = (int)m->rows;
        cblas_dgemv(CblasRowMajor, CblasTrans, n, n, 1, matrix_doubles(m), n, x, 1, 0, y, 1);
        return;
    }
    memset(y, 0, m->rows * sizeof *y);
    for (size_t i = 0; i < m->rows; i++)
        for (size_t k = m->row_start[i]; k < m->row_start[i + 1]; k++)
            y[m->column[k]] += matrix_doubles(m)[k] * x[i];
}

/* A state of each closed class. Any would do, but one that the chain often jumps to is reached
 * soon, which keeps the times to reach it small. */
static size_t *choose_anchors(const pencil *p) {
    size_t n = p->size, *anchors = NEW(p->job, size_t, p->classes);
    double *mass = NEW(p->job, double, 3 * n), *time = mass + n, *outflow = time + n;
    for (size_t i = 0; i < n; i++)
        mass[i] = p->class_of[i] != NO_CLASS;
    for (size_t pass = pass_budget(p); p->classes && pass > 0; pass--) {
        for (size_t i = 0; i < n; i++)
            time[i] = p->rates[i] > 0 ? mass[i] / p->rates[i] : 0;
        apply_transposed(p->base, time, outflow);
        cblas_daxpy((int)n, -0.5, outflow, 1, mass, 1);
    }
    double *most = NEW(p->job, double, p->classes);
    for (size_t i = 0; i < n; i++)
        if (p->class_of[i] != NO_CLASS && !(mass[i] < most[p->class_of[i]])) {
            most[p->class_of[i]] = mass[i];
            anchors[p->class_of[i]] = i;
        }
    job_free(p->job, mass);
    return anchors;
}

/* Factors B, which is L with a leak at each anchor too, and so is regular. */
static elimination *eliminate_anchored(const pencil *p, const size_t *anchors) {
    double *leak = job_copy(p->job, p->leak, p->size, sizeof(double));
    for (size_t c = 0; c < p->classes; c++)
        leak[anchors[c]] += p->left[anchors[c]] + p->rates[anchors[c]];
    elimination *e = elimination_new(p->job, p->base);
    elimination_factor(e, leak, 0);
    return e;
}

static double *solve_real(const pencil *p, const elimination *e, const double *b) {
    double complex *wide = NEW(p->job, double complex, p->size);
    double *x = NEW(p->job, double, p->size);
    for (size_t i = 0; i < p->size; i++)
        wide[i] = b[i];
    elimination_solve(e, wide, 1);
    for (size_t i = 0; i < p->size; i++)
        x[i] = creal(wide[i]);
    return x;
}

/* A bound on the mean number of jumps before the chain leaks or reaches an anchor: if that happens
 * within m jumps with chance p from every state, it is m / p. */
static double jumps_to_anchors(const pencil *p, const size_t *anchors) {
    size_t n = p->size, budget = pass_budget(p);
    double *chance = NEW(p->job, double, 2 * n), *flow = chance + n, best = INFINITY;
    for (size_t jumps = 0; jumps <= budget && (double)jumps < best / 2; jumps++) {
        for (size_t c = 0; c < p->classes; c++)
            chance[anchors[c]] = 1;
        double least = 1;
        for (size_t i = 0; i < n; i++)
            least = fmin(least, chance[i]);
        if (least > 1e-9)
            best = fmin(best, (double)jumps / least);
        memcpy(flow, p->leak, n * sizeof *flow);
        matrix_apply(p->base, -1, chance, flow);
        for (size_t i = 0; i < n; i++)
            chance[i] += p->rates[i] > 0 ? flow[i] / p->rates[i] : 0;
        job_poll(p->job);
    }
    job_free(p->job, chance);
    return best;
}

/* A bound, from any start, on the mean integral of u until the chain leaks or reaches an anchor. */
static double cost_to_anchors(const pencil *p) {
    const size_t *anchors = choose_anchors(p);
    double jumps = jumps_to_anchors(p, anchors), cost = 0;
    if (isfinite(jumps)) {
        for (size_t i = 0; i < p->size; i++)
            cost = fmax(cost, p->rates[i] > 0 ? jumps * p->left[i] / p->rates[i] : 0);
        return cost;
    }
    const double *costs = solve_real(p, eliminate_anchored(p, anchors), p->left);
    for (size_t i = 0; i < p->size; i++)
        cost = isfinite(costs[i]) ? fmax(cost, costs[i]) : INFINITY;
    return cost;
}

/* Below it e' (sI + L)^-1 u is within a quarter of r / s, or of r, for some r > 0. */
double pencil_lowest_frequency(const pencil *p) {
    job_mark_t mark = job_mark(p->job);
    double cost = cost_to_anchors(p), least_weight = INFINITY;
    job_release(p->job, mark);
    bool one_limit = p->classes == 1;
    for (size_t i = 0; i < p->size; i++) {
        least_weight = fmin(least_weight, p->left[i]);
        one_limit = one_limit && p->leak[i] == 0;
    }
    double lowest = least_weight / (20 * fmax(cost, 1) * (one_limit ? 1 : (double)p->size));
    if (!(lowest > 1e-295))
        job_fail(p->job, RLSTAB_NUMERICAL_FAILURE,
                 "the target's chain mixes too slowly for double precision");
    return p->step * lowest > 1 ? 1 / p->step : lowest;
}

/* Above it e' (sI + L)^-1 u is within a quarter of e' u / s. The circle simply ends. */
double pencil_highest_frequency(const pencil *p) {
    if (p->step > 0)
        return M_PI / p->step;
    int n = (int)p->size;
    double spread = n * p->left[cblas_idamax(n, p->left, 1)] / cblas_dasum(n, p->left, 1);
    return 2 * p->fastest_rate * (1 + 4 * spread);
}

/* With J = eta e' x the system is L x = b - J u. The anchor's row of B^-1 (b - J u) must vanish,
 * which gives J; adding a constant to x then gives e' x. */
double pencil_solve(const pencil *p, double eta, const double *b, double *x) {
    job_mark_t mark = job_mark(p->job);
    int n = (int)p->size;
    const size_t *anchor = choose_anchors(p);
    const elimination *e = eliminate_anchored(p, anchor);
    double *of_b = solve_real(p, e, b), *of_left = solve_real(p, e, p->left);
    double sum_of_b = 0, sum_of_left = cblas_dasum(n, of_left, 1);
    for (int i = 0; i < n; i++)
        sum_of_b += of_b[i];
    double rate =
        p->classes ? of_b[*anchor] / of_left[*anchor] : sum_of_b / (1 / eta + sum_of_left);
    for (int i = 0; i < n; i++)
        x[i] = of_b[i] - rate * of_left[i];
    if (p->classes) {
        double *unit = NEW(p->job, double, p->size);
        unit[*anchor] = p->left[*anchor];
        double *null = solve_real(p, e, unit);
        double missing = rate / eta - (sum_of_b - rate * sum_of_left);
        cblas_daxpy(n, missing / cblas_dasum(n, null, 1), null, 1, x, 1);
    }
    job_release(p->job, mark);
    return rate;
}
