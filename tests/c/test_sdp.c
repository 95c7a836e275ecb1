/* The structured solver against CSDP, which gets each problem as plain matrices. */
#include "support.h"

#include "algebra/arrays.h"
#include "sdp/sdp.h"

#include <csdp/declarations.h>
#include <math.h>
#include <stdlib.h>

/* Takes the place of CSDP's own, which reads a file and turns printing on. */
__attribute__((visibility("default"))) void initparams(struct paramstruc *params, int *printlevel) {
    *params = (struct paramstruc){.axtol = 1e-8,
                                  .atytol = 1e-8,
                                  .objtol = 1e-8,
                                  .pinftol = 1e8,
                                  .dinftol = 1e8,
                                  .maxiter = 100,
                                  .minstepfrac = 0.9,
                                  .maxstepfrac = 0.97,
                                  .minstepp = 1e-8,
                                  .minstepd = 1e-8,
                                  .usexzgap = 1};
    *printlevel = 0;
}

static const sdp_goal TIGHT = {.absolute_gap = 1e-8};

/* Constraint `index` at a point, less the margin. The unknowns' floors follow the constraints. */
static double *evaluate(job *job, const sdp_problem *p, size_t index, const sdp_solution *at) {
    if (index >= p->constraint_count) {
        size_t j = index - p->constraint_count, n = p->unknown_sizes[j];
        double *x = job_copy(job, at->unknowns[j], n * n, sizeof *x);
        for (size_t i = 0; i < n; i++)
            x[i * n + i] -= p->floor;
        return x;
    }
    const sdp_constraint *c = p->constraints + index;
    size_t n = c->size;
    double *sum = NEW(job, double, n *n);
    for (size_t k = 0; k < c->term_count + (c->swap_count > 0); k++) {
        bool is_free = k == c->term_count;
        sdp_term t = is_free ? (sdp_term){0, 1, c->basis, c->basis} : c->terms[k];
        const double *x = is_free ? at->free_matrices[index] : at->unknowns[t.unknown];
        size_t rows = is_free ? n : p->unknown_sizes[t.unknown];
        for (size_t e = 0; e < rows * rows; e++)
            for (size_t f = 0; f < n * n && x[e] != 0; f++)
                sum[f] +=
                    t.weight * t.left[e / rows * n + f / n] * x[e] * t.right[e % rows * n + f % n];
    }
    symmetrize(n, sum);
    for (size_t i = 0; i < n; i++)
        sum[i * n + i] -= at->margin;
    return sum;
}

static size_t block_size(const sdp_problem *p, size_t index) {
    return index < p->constraint_count ? p->constraints[index].size
                                       : p->unknown_sizes[index - p->constraint_count];
}

static void add_pair(double *x, size_t n, size_t a, size_t b, double amount) {
    x[a * n + b] += amount;
    x[b * n + a] += amount;
}

/* The point X = I moved along one free direction: none, the margin, an entry with the trace kept,
 * or a swap. False past the last. */
static bool moved_point(job *job, const sdp_problem *p, size_t direction, sdp_solution *at) {
    *at = (sdp_solution){.margin = direction == 1,
                         .unknowns = NEW(job, double *, p->unknown_count),
                         .free_matrices = NEW(job, double *, p->constraint_count)};
    size_t next = 2;
    for (size_t j = 0; j < p->unknown_count; j++) {
        size_t n = p->unknown_sizes[j];
        at->unknowns[j] = new_identity(job, n);
        for (size_t a = j == 0; a < n; a++)
            for (size_t b = 0; b <= a; b++)
                if (next++ == direction) {
                    add_pair(at->unknowns[j], n, a, b, 1);
                    at->unknowns[0][0] -= 2 * (a == b);
                }
    }
    for (size_t i = 0; i < p->constraint_count; i++) {
        const sdp_constraint *c = p->constraints + i;
        at->free_matrices[i] = NEW(job, double, c->size * c->size);
        for (const sdp_swap *s = c->swaps; c->swap_count && s < c->swaps + c->swap_count; s++)
            if (next++ == direction) {
                add_pair(at->free_matrices[i], c->size, s->plus[0], s->plus[1], 1);
                add_pair(at->free_matrices[i], c->size, s->minus[0], s->minus[1], -1);
            }
    }
    return direction < next;
}

/* CSDP counts from 1. nullptr if the matrix is zero. */
static struct sparseblock *sparse_change(job *job, size_t n, const double *moved,
                                         const double *negated_origin) {
    struct sparseblock *b = NEW(job, struct sparseblock, 1);
    *b = (struct sparseblock){.entries = NEW(job, double, n *n + 1),
                              .iindices = NEW(job, int, n *n + 1),
                              .jindices = NEW(job, int, n *n + 1),
                              .blocksize = (int)n};
    for (size_t k = 0; k < n * n; k++)
        if (k / n <= k % n && moved[k] + negated_origin[k] != 0) {
            b->entries[++b->numentries] = moved[k] + negated_origin[k];
            b->iindices[b->numentries] = (int)(k / n + 1);
            b->jindices[b->numentries] = (int)(k % n + 1);
        }
    return b->numentries ? b : nullptr;
}

/* CSDP's dual problem is to minimise a'y with sum y_i A_i - C positive semidefinite.
 * NaN if it gets stuck. */
static double margin_by_csdp(job *job, const sdp_problem *p) {
    enum { MOST_DIRECTIONS = 400 };
    size_t blocks = p->constraint_count + p->unknown_count;
    struct blockmatrix c = {(int)blocks, NEW(job, struct blockrec, blocks + 1)}, x, z;
    sdp_solution at;
    moved_point(job, p, 0, &at);
    int order = 0, count = 0;
    for (size_t i = 0; i < blocks; i++) {
        size_t n = block_size(p, i);
        c.blocks[i + 1] = (struct blockrec){{.mat = evaluate(job, p, i, &at)}, MATRIX, (int)n};
        for (size_t k = 0; k < n * n; k++)
            c.blocks[i + 1].data.mat[k] *= -1;
        order += (int)n;
    }
    struct constraintmatrix *a = NEW(job, struct constraintmatrix, MOST_DIRECTIONS);
    while (moved_point(job, p, (size_t)count + 1, &at)) {
        assert_true(++count < MOST_DIRECTIONS);
        for (size_t i = blocks; i > 0; i--) {
            struct sparseblock *b = sparse_change(
                job, block_size(p, i - 1), evaluate(job, p, i - 1, &at), c.blocks[i].data.mat);
            if (!b)
                continue;
            b->blocknum = (int)i;
            b->constraintnum = count;
            b->next = a[count].blocks;
            a[count].blocks = b;
        }
    }
    double objective[MOST_DIRECTIONS] = {0, -1}, *y = nullptr, primal = 0, dual = 0;
    initsoln(order, count, c, objective, a, &x, &y, &z);
    int status = easy_sdp(order, count, c, objective, a, 0, &x, &y, &z, &primal, &dual);
    free_mat(x);
    free_mat(z);
    free(y);
    return status == 0 || status == 3 ? -dual : NAN; /* solved, or nearly */
}

static void assert_feasible(job *job, const sdp_problem *p, const sdp_solution *found,
                            double scale) {
    double trace = 0, order = 0;
    for (size_t i = 0; i < p->constraint_count + p->unknown_count; i++) {
        size_t n = block_size(p, i);
        double *slack = evaluate(job, p, i, found);
        for (size_t k = 0; k < n; k++) {
            trace += i < p->constraint_count ? 0 : slack[k * n + k] + p->floor;
            order += i >= p->constraint_count;
            slack[k * n + k] += 1e-12 * (i < p->constraint_count ? scale : 1);
        }
        assert_true(cholesky_lower(n, slack));
    }
    assert_close(trace, order, 1e-7);
}

/* False if CSDP gave no answer to compare with. */
static bool agrees_with_csdp(job *job, const sdp_problem *p) {
    job_mark_t mark = job_mark(job);
    sdp_solution found = sdp_solve(job, p, TIGHT);
    double expected = margin_by_csdp(job, p);
    assert_feasible(job, p, &found, 1);
    assert_close(found.ceiling, found.margin, 1e-5 * (1 + fabs(found.margin)));
    if (isnan(expected))
        return false;
    assert_close(found.margin, expected, 1e-6 * (1 + fabs(expected)));
    assert_true(found.ceiling > expected - 1e-6 * (1 + fabs(expected)));
    if (fabs(expected) > 1e-5) {
        sdp_solution sign = sdp_solve(job, p, (sdp_goal){.only_sign = true});
        assert_true(expected > 0 ? sign.margin > 0 : sign.ceiling < 0);
        assert_true(sign.iterations <= found.iterations);
    }
    job_release(job, mark);
    return true;
}

static double *gaussian(job *job, uint64_t *seed, size_t count) {
    double *x = NEW(job, double, count);
    for (size_t k = 0; k < count; k++)
        x[k] = draw_normal(seed);
    return x;
}

/* level X - A'X A for each A. */
static sdp_problem stein_problem(job *job, size_t n, size_t count, const double *matrices,
                                 double level, double scale) {
    sdp_constraint *constraints = NEW(job, sdp_constraint, count);
    const double *identity = new_identity(job, n);
    for (size_t i = 0; i < count; i++) {
        const double *a = matrices + i * n * n;
        sdp_term terms[] = {{0, scale * level, identity, identity}, {0, -scale, a, a}};
        constraints[i] = (sdp_constraint){n, 2, job_copy(job, terms, 2, sizeof *terms)};
    }
    return (sdp_problem){1, count, job_copy(job, &n, 1, sizeof n), constraints};
}

JOB_TEST(general_terms_in_several_unknowns) {
    static const sdp_swap SWAPS[] = {{{1, 1}, {2, 0}}, {{2, 1}, {3, 0}}, {{2, 2}, {3, 1}}};
    uint64_t seed = 1;
    int compared = 0;
    for (int trial = 0; trial < 60; trial++) {
        size_t sizes[3], unknowns = 1 + draw_below(&seed, 3), count = 1 + draw_below(&seed, 5);
        for (size_t j = 0; j < unknowns; j++)
            sizes[j] = 1 + draw_below(&seed, 5);
        sdp_constraint constraints[5];
        for (size_t i = 0; i < count; i++) {
            size_t n = 1 + draw_below(&seed, 5), term_count = 1 + draw_below(&seed, 4);
            sdp_term *terms = NEW(job, sdp_term, term_count);
            for (size_t k = 0; k < term_count; k++) {
                size_t j = draw_below(&seed, unknowns);
                double *left = gaussian(job, &seed, sizes[j] * n);
                terms[k] = (sdp_term){j, 0.5 + draw_normal(&seed), left,
                                      k % 2 ? gaussian(job, &seed, sizes[j] * n) : left};
            }
            constraints[i] = (sdp_constraint){n,     term_count,
                                              terms, n >= 4 && trial % 2 ? 3 : 0,
                                              SWAPS, gaussian(job, &seed, n * n)};
        }
        compared += agrees_with_csdp(
            job, &(sdp_problem){unknowns, count, sizes, constraints, trial % 3 * 0.1});
    }
    assert_true(compared >= 54);
}

JOB_TEST(degenerate_problems) {
    static const double PAIRS[][18] = {
        {0},
        {1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1},          /* identities */
        {0, 1, 0, 0, 0, 1, 1, 0, 0, 0.6, 0.8, 0, -0.8, 0.6, 0, 0, 0, 1}, /* orthogonal */
        {1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 1, 0, 0, 1, 1, 0, 0, 1},          /* one Jordan block */
        {0, 1, 2, 0, 0, 3, 0, 0, 0, 0, 5, 0, 0, 0, 0, 0, 0, 0},          /* nilpotent */
        {1, 0, 0, 0, 0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, -1, 0, 0, 0, 0},     /* many optima */
        {1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 1, 0},         /* rank one */
        {0.5, 30, 0, 0, 0.5, 0, 0, 0, 0.1, 0.5, 0, 0, 1e-3, 0.5, 0, 0, 0, 1}}; /* lopsided */
    static const double LEVELS[] = {0, 0.5, 1, 1.001, 2};
    int compared = 0;
    for (size_t i = 0; i < sizeof PAIRS / sizeof *PAIRS; i++)
        for (size_t k = 0; k < sizeof LEVELS / sizeof *LEVELS; k++) {
            sdp_problem p = stein_problem(job, 3, 2, PAIRS[i], LEVELS[k], 1);
            compared += agrees_with_csdp(job, &p);
        }
    assert_true(compared >= 36);
}

JOB_TEST(many_constraints) {
    uint64_t seed = 2;
    sdp_problem p = stein_problem(job, 4, 70, gaussian(job, &seed, 70 * 16), 20, 1);
    assert_true(agrees_with_csdp(job, &p));
}

JOB_TEST(the_margin_scales_with_the_problem) {
    uint64_t seed = 3;
    const double *matrices = gaussian(job, &seed, 3 * 25);
    sdp_problem p = stein_problem(job, 5, 3, matrices, 9, 1);
    double expected = margin_by_csdp(job, &p);
    for (int exponent = -120; exponent <= 120; exponent += 40) {
        double scale = pow(10, exponent);
        p = stein_problem(job, 5, 3, matrices, 9, scale);
        sdp_solution found = sdp_solve(job, &p, (sdp_goal){.relative_gap = 1e-7});
        assert_true(found.reached_goal);
        assert_feasible(job, &p, &found, scale);
        assert_close(found.margin / scale, expected, 1e-6);
    }
}

static void solve_tightly(job *job, void *problem) { sdp_solve(job, problem, TIGHT); }

JOB_TEST(it_refuses_and_stops) {
    sdp_problem p = stein_problem(job, 101, 1, new_identity(job, 101), 2, 1);
    assert_int_equal(job_try(job, solve_tightly, &p), RLSTAB_TOO_LARGE);
    p = stein_problem(job, 1, 1, (double[]){NAN}, 2, 1);
    assert_int_equal(job_try(job, solve_tightly, &p), RLSTAB_BAD_INPUT);
    uint64_t seed = 4;
    p = stein_problem(job, 4, 2, gaussian(job, &seed, 32), 5, 1);
    job_set_time_limit(job, 0);
    sdp_solution found = sdp_solve(job, &p, TIGHT);
    assert_true(!found.reached_goal && found.iterations == 0);
    assert_feasible(job, &p, &found, 1);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(general_terms_in_several_unknowns),
        cmocka_unit_test(degenerate_problems),
        cmocka_unit_test(many_constraints),
        cmocka_unit_test(the_margin_scales_with_the_problem),
        cmocka_unit_test(it_refuses_and_stops),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
