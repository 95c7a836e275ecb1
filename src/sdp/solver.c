/* A primal-dual interior-point method, with the Nesterov-Todd scaling and Mehrotra's predictor and
 * corrector. Each constraint's slack S stays exactly feasible; its dual Z need not start so. */
#include "algebra/arrays.h"
#include "sdp/schur.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_ITERATIONS = 80, MOST_IDLE_ITERATIONS = 4 };
enum { SLACK, DUAL, SIDES };

/* The scaling g makes g S g' = g^-T Z g^-1 = diag(point). Steps are held in those coordinates. */
typedef struct block {
    size_t size;
    double floor;
    double *dual, *scaling, *point, *step[SIDES];
} block;

typedef struct solver {
    job *job;
    sdp_layout layout;
    size_t count; /* the constraints, and then a floor for each unknown */
    double order; /* the sum of their sizes */
    sdp_map *maps, *scaled;
    block *blocks;
    schur *schur;
    double *vector, *step, *trace;
    double multiplier; /* of the equation for the trace */
    double *square, *values, *work;
} solver;

static void require_solvable(job *job, const sdp_problem *problem) {
    if (!sdp_fits(problem))
        job_fail(job, RLSTAB_TOO_LARGE,
                 "a semidefinite program is past the limit of %d variables and %g MB",
                 SDP_MOST_VARIABLES, SDP_MOST_BYTES / 1e6);
    for (size_t i = 0; i < problem->constraint_count; i++) {
        const sdp_constraint *c = problem->constraints + i;
        bool is_finite = !c->swap_count || all_finite(c->size * c->size, c->basis);
        for (const sdp_term *term = c->terms; term < c->terms + c->term_count; term++) {
            size_t entries = problem->unknown_sizes[term->unknown] * c->size;
            is_finite &= isfinite(term->weight) && all_finite(entries, term->left) &&
                         all_finite(entries, term->right);
        }
        if (!is_finite)
            job_fail(job, RLSTAB_BAD_INPUT,
                     "constraint %zu of a semidefinite program is not finite", i);
    }
}

static void lay_out(solver *s, const sdp_problem *problem) {
    job *job = s->job;
    sdp_layout *layout = &s->layout;
    *layout = (sdp_layout){problem->unknown_count, problem->unknown_sizes,
                           NEW(job, size_t, problem->unknown_count)};
    s->count = problem->constraint_count + problem->unknown_count;
    s->maps = NEW(job, sdp_map, s->count);
    for (size_t j = 0; j < problem->unknown_count; j++) {
        size_t n = layout->sizes[j];
        const double *identity = new_identity(job, n);
        sdp_term *term = job_copy(job, &(sdp_term){j, 1, identity, identity}, 1, sizeof *term);
        s->maps[problem->constraint_count + j].constraint = (sdp_constraint){n, 1, term};
        layout->first[j] = layout->shared;
        layout->shared += triangle(n);
    }
    layout->length = ++layout->shared;
    for (size_t c = 0; c < problem->constraint_count; c++) {
        const sdp_constraint *given = problem->constraints + c;
        s->maps[c] = (sdp_map){*given, new_identity(job, given->size), layout->length};
        layout->length += given->swap_count;
    }
}

static solver *solver_new(job *job, const sdp_problem *problem) {
    solver *s = NEW(job, solver, 1);
    s->job = job;
    lay_out(s, problem);
    s->scaled = NEW(job, sdp_map, s->count);
    s->blocks = NEW(job, block, s->count);
    size_t widest = 0;
    for (size_t c = 0; c < s->count; c++) {
        size_t n = s->maps[c].constraint.size;
        double *room = NEW(job, double, 4 * n * n + n);
        s->blocks[c] = (block){.size = n,
                               .floor = s->maps[c].margin ? 0 : problem->floor,
                               .dual = room,
                               .scaling = room + n * n,
                               .step = {room + 2 * n * n, room + 3 * n * n},
                               .point = room + 4 * n * n};
        s->scaled[c] = map_blank_copy(job, &s->layout, s->maps + c);
        s->order += (double)n;
        widest = n > widest ? n : widest;
    }
    s->layout.widest = widest;
    s->layout.scratch[0] = NEW(job, double, widest *widest);
    s->layout.scratch[1] = NEW(job, double, widest *widest);
    s->square = NEW(job, double, widest *widest);
    s->values = NEW(job, double, widest);
    s->work = NEW(job, double, EIGEN_WORK *widest);
    s->vector = NEW(job, double, s->layout.length);
    s->step = NEW(job, double, s->layout.length);
    s->trace = NEW(job, double, s->layout.shared);
    s->schur = schur_new(job, &s->layout, s->scaled, s->count, s->trace);
    return s;
}

static double *margin_of(const solver *s) { return s->vector + s->layout.shared - 1; }

/* A bound on the norm of the constraint's matrix at X = I. */
static double constraint_scale(const solver *s, const sdp_constraint *c) {
    double scale = 0;
    for (const sdp_term *term = c->terms; term < c->terms + c->term_count; term++) {
        int entries = (int)(s->layout.sizes[term->unknown] * c->size);
        scale += fabs(term->weight) * cblas_dnrm2(entries, term->left, 1) *
                 cblas_dnrm2(entries, term->right, 1);
    }
    return scale;
}

/* X = I, a margin as far below the attained one as the tightest constraint is large, and duals that
 * make each S Z about the same. Returns the attained margin. */
static double start(solver *s) {
    for (size_t j = 0; j < s->layout.unknown_count; j++)
        for (size_t a = 1; a <= s->layout.sizes[j]; a++) {
            s->vector[s->layout.first[j] + triangle(a) - 1] = 0.5;
            s->trace[s->layout.first[j] + triangle(a) - 1] = 1;
        }
    double attained = INFINITY, room = 0, total = 0;
    for (size_t c = 0; s->maps[c].margin; c++) {
        block *b = s->blocks + c;
        map_apply(&s->layout, s->maps + c, s->vector, s->square);
        if (!symmetric_eigen(b->size, s->square, false, b->point, s->work))
            job_fail(s->job, RLSTAB_BAD_INPUT, "constraint %zu of a semidefinite program overflows",
                     c);
        if (b->point[0] < attained) {
            attained = b->point[0];
            room = fmax(constraint_scale(s, &s->maps[c].constraint) / (double)b->size,
                        b->point[b->size - 1] - attained);
        }
    }
    room = room > 0 ? room : 1;
    *margin_of(s) = attained - room;
    for (size_t c = 0; c < s->count; c++) {
        block *b = s->blocks + c;
        b->point[0] = s->maps[c].margin ? b->point[b->size / 2] - *margin_of(s) : 1 - b->floor;
        total += s->maps[c].margin ? (double)b->size / b->point[0] : 0;
    }
    for (block *b = s->blocks; b < s->blocks + s->count; b++)
        for (size_t i = 0; i < b->size; i++)
            b->dual[i * b->size + i] = 1 / (total * b->point[0]);
    return attained;
}

/* With S = L L' and L' Z L = U diag(point)^2 U', the scaling is diag(point)^(1/2) U' L^-1. */
static bool rescale(solver *s, size_t c) {
    block *b = s->blocks + c;
    size_t n = b->size;
    double *lower = s->square, *half = b->step[SLACK];
    map_apply(&s->layout, s->maps + c, s->vector, lower);
    for (size_t i = 0; i < n; i++)
        lower[i * n + i] -= b->floor;
    if (!cholesky_lower(n, lower))
        return false;
    product_nn(n, n, n, 1, b->dual, lower, 0, half);
    product_tn(n, n, n, 1, lower, half, 0, b->scaling);
    if (!symmetric_eigen(n, b->scaling, true, b->point, s->work) || b->point[0] <= 0)
        return false;
    for (size_t i = 0; i < n; i++) {
        b->point[i] = sqrt(b->point[i]);
        cblas_dscal((int)n, sqrt(b->point[i]), b->scaling + i * n, 1);
    }
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, (int)n, (int)n,
                1, lower, (int)n, b->scaling, (int)n);
    map_transform(&s->layout, s->maps + c, b->scaling, s->scaled + c);
    return true;
}

/* The sum of trace(S Z) after steps of these lengths. */
static double gap_after(const solver *s, const double length[SIDES]) {
    double gap = 0;
    for (const block *b = s->blocks; b < s->blocks + s->count; b++)
        for (size_t i = 0, k = 0; i < b->size; i++)
            for (size_t j = 0; j < b->size; j++, k++) {
                double now = i == j ? b->point[i] : 0;
                gap += (now + length[SLACK] * b->step[SLACK][k]) *
                       (now + length[DUAL] * b->step[DUAL][k]);
            }
    return gap;
}

static double present_gap(const solver *s) {
    double gap = 0;
    for (const block *b = s->blocks; b < s->blocks + s->count; b++)
        gap += cblas_ddot((int)b->size, b->point, 1, b->point, 1);
    return gap;
}

static void set_step_to_objective(solver *s) {
    memset(s->step, 0, s->layout.length * sizeof *s->step);
    s->step[s->layout.shared - 1] = 1;
}

/* How far the dual's infeasibility could move the optimum, were it about as large as this point. */
static double dual_error(solver *s) {
    set_step_to_objective(s);
    for (size_t c = 0; c < s->count; c++)
        map_add_adjoint(&s->layout, s->maps + c, s->blocks[c].dual, s->step,
                        s->step + s->maps[c].first_swap);
    size_t last = s->layout.shared - 1;
    cblas_daxpy((int)last, -s->multiplier, s->trace, 1, s->step, 1);
    double error = cblas_dnrm2((int)last, s->step, 1) * cblas_dasum((int)last, s->trace, 1);
    for (size_t k = last; k < s->layout.length; k++)
        error += fabs(s->step[k] * s->vector[k]);
    return error;
}

/* Each block's step[DUAL] comes in as the aim Q in  diag(point) + step[SLACK] + step[DUAL] = Q.
 * Returns the multiplier after a full step. */
static double find_step(solver *s, bool aims_at_zero) {
    set_step_to_objective(s);
    for (size_t c = 0; c < s->count && !aims_at_zero; c++)
        map_add_adjoint(&s->layout, s->scaled + c, s->blocks[c].step[DUAL], s->step,
                        s->step + s->maps[c].first_swap);
    double multiplier = schur_solve(s->schur, s->step);
    for (size_t c = 0; c < s->count; c++) {
        block *b = s->blocks + c;
        map_apply(&s->layout, s->scaled + c, s->step, b->step[SLACK]);
        for (size_t k = 0; k < b->size * b->size; k++)
            b->step[DUAL][k] = (aims_at_zero ? 0 : b->step[DUAL][k]) - b->step[SLACK][k];
        for (size_t i = 0; i < b->size; i++)
            b->step[DUAL][i * b->size + i] -= b->point[i];
    }
    return multiplier;
}

/* Mehrotra's aim: the centre, less the predictor's second-order term. */
static void aim_at_centre(solver *s, double centre) {
    for (block *b = s->blocks; b < s->blocks + s->count; b++) {
        size_t n = b->size;
        product_nn(n, n, n, 1, b->step[SLACK], b->step[DUAL], 0, s->square);
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j < n; j++)
                b->step[DUAL][i * n + j] =
                    ((i == j ? 2 * centre : 0) - s->square[i * n + j] - s->square[j * n + i]) /
                    (b->point[i] + b->point[j]);
    }
}

/* shift I + the step, relative to the point. */
static double *relative_step(solver *s, const block *b, int side, double shift) {
    size_t n = b->size;
    for (size_t i = 0; i < n; i++)
        s->values[i] = 1 / sqrt(b->point[i]);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            s->square[i * n + j] = b->step[side][i * n + j] * s->values[i] * s->values[j];
        s->square[i * n + i] += shift;
    }
    return s->square;
}

/* At most 1, and at most `fraction` of the way to the boundary. */
static double step_length(solver *s, int side, double fraction) {
    double steepest = fraction;
    for (const block *b = s->blocks; b < s->blocks + s->count; b++) {
        if (cholesky_lower(b->size, relative_step(s, b, side, steepest)))
            continue;
        if (!symmetric_eigen(b->size, relative_step(s, b, side, 0), false, s->values, s->work))
            return 0;
        steepest = fmax(steepest, -s->values[0]);
    }
    return fraction / steepest;
}

static bool advance(solver *s, double gap) {
    if (!schur_factor(s->job, s->schur))
        return false;
    find_step(s, true);
    double length[SIDES] = {step_length(s, SLACK, 1), step_length(s, DUAL, 1)};
    double shorter = fmin(length[SLACK], length[DUAL]);
    double shrink = fmin(1, fmax(0, gap_after(s, length) / gap));
    aim_at_centre(s, pow(shrink, fmax(1, 3 * shorter * shorter)) * gap / s->order);
    double multiplier = find_step(s, false);
    for (int side = 0; side < SIDES; side++)
        length[side] = step_length(s, side, 0.9 + 0.09 * shorter);
    if (length[SLACK] == 0 || length[DUAL] == 0)
        return false;
    cblas_daxpy((int)s->layout.length, length[SLACK], s->step, 1, s->vector, 1);
    s->multiplier += length[DUAL] * (multiplier - s->multiplier);
    for (block *b = s->blocks; b < s->blocks + s->count; b++) {
        size_t n = b->size;
        product_nn(n, n, n, length[DUAL], b->step[DUAL], b->scaling, 0, s->square);
        product_tn(n, n, n, 1, b->scaling, s->square, 1, b->dual);
        symmetrize(n, b->dual);
    }
    return true;
}

static void keep_point(const solver *s, sdp_solution *found) {
    for (size_t j = 0; j < s->layout.unknown_count; j++)
        unpack_unknown(&s->layout, j, s->vector, found->unknowns[j]);
    for (size_t c = 0; s->maps[c].margin; c++)
        if (found->free_matrices[c])
            unpack_swaps(s->maps + c, s->vector, found->free_matrices[c]);
}

static sdp_solution blank_solution(job *job, const sdp_problem *problem) {
    sdp_solution found = {.ceiling = INFINITY,
                          .unknowns = NEW(job, double *, problem->unknown_count),
                          .free_matrices = NEW(job, double *, problem->constraint_count)};
    for (size_t j = 0; j < problem->unknown_count; j++)
        found.unknowns[j] = new_identity(job, problem->unknown_sizes[j]);
    for (size_t c = 0; c < problem->constraint_count; c++) {
        size_t n = problem->constraints[c].size;
        if (problem->constraints[c].swap_count)
            found.free_matrices[c] = NEW(job, double, n *n);
    }
    return found;
}

static bool meets(const sdp_solution *found, sdp_goal goal) {
    return found->ceiling - found->margin <=
               fmax(goal.absolute_gap, goal.relative_gap * fabs(found->margin)) ||
           (goal.only_sign && (found->margin > 0 || found->ceiling < 0));
}

static bool rescale_all(solver *s) {
    for (size_t c = 0; c < s->count; c++)
        if (!rescale(s, c))
            return false;
    return true;
}

sdp_solution sdp_solve(job *job, const sdp_problem *problem, sdp_goal goal) {
    require_solvable(job, problem);
    job_require_memory(job, sdp_bytes(problem), "a semidefinite program");
    sdp_solution found = blank_solution(job, problem);
    job_mark_t mark = job_mark(job);
    solver *s = solver_new(job, problem);
    found.margin = start(s);
    size_t most = goal.most_iterations ? goal.most_iterations : DEFAULT_ITERATIONS, idle = 0;
    for (double least_doubt = INFINITY; rescale_all(s); found.iterations++) {
        if (*margin_of(s) > found.margin) {
            found.margin = *margin_of(s);
            keep_point(s, &found);
        }
        double gap = present_gap(s), doubt = gap + dual_error(s);
        found.ceiling = fmax(found.margin, fmin(found.ceiling, *margin_of(s) + doubt));
        found.reached_goal = meets(&found, goal);
        idle = doubt < 0.95 * least_doubt ? 0 : idle + 1;
        least_doubt = fmin(least_doubt, doubt);
        if (found.reached_goal || found.iterations == most || idle == MOST_IDLE_ITERATIONS ||
            job_time_left(job) == 0 || !advance(s, gap))
            break;
    }
    job_release(job, mark);
    return found;
}
