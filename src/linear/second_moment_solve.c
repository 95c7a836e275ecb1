/* As the step shrinks, L tends to the mean's Lyapunov operator on the form that all nodes share,
 * and to (I - P) / step on their differences. The preconditioner inverts the two in turn. */
#include "linear/second_moment_solve.h"

#include "algebra/arrays.h"
#include "algebra/stationary.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { LONGEST_CYCLE = 400, MOST_CYCLES = 6 };
static const double BASIS_DOUBLES = 3e7;
static const double TOLERANCE = 0.02; /* of the residual's length, for an average node */

struct moment_solver {
    const moment_operator *op;
    double *shares;          /* the stationary distribution of the nodes */
    double *schur, *vectors; /* the mean G is vectors schur vectors' */
    double *shifted, *left_square, *right_square, *rest;
    matrix *chain_inverse;
    double chain_excess; /* the step times shift that it is for */
    bool has_chain_inverse;
};

moment_solver *moment_solver_of(const moment_operator *op) {
    job *job = op->job;
    size_t n = op->size, area = n * n;
    if (!isfinite(op->rate) || !all_finite(op->nodes * area, op->node_means))
        return nullptr;
    moment_solver *s = NEW(job, moment_solver, 1);
    *s = (moment_solver){op,
                         NEW(job, double, op->nodes),
                         NEW(job, double, area),
                         NEW(job, double, area),
                         NEW(job, double, area),
                         NEW(job, double, area),
                         NEW(job, double, area),
                         NEW(job, double, op->residual_length),
                         matrix_zeros(op->chain->algebra, op->nodes, op->nodes),
                         NAN};
    if (op->is_transient)
        return s;
    s->shares = matrix_normalize_rows(matrix_transpose(stationary_weights(op->chain)))->entries;
    product_nn(1, area, op->nodes, 1, s->shares, op->node_means, 0, s->schur);
    double *values = NEW(job, double, 2 * n);
    bool failed = !all_finite(area, s->schur) ||
                  LAPACKE_dgees(LAPACK_ROW_MAJOR, 'V', 'N', nullptr, (int)n, s->schur, (int)n,
                                &(int){}, values, values + n, s->vectors, (int)n);
    return failed ? nullptr : s;
}

/* ---- The preconditioner ---- */

/* The inverse of (1 + excess) I - P + 1 shares'. A small excess hardly changes it. */
static void invert_chain(moment_solver *s, double excess, double *work) {
    const moment_operator *op = s->op;
    if (fabs(excess - s->chain_excess) <= 0.1 * fabs(excess) + 1e-6)
        return;
    job_mark_t mark = job_mark(op->job);
    matrix *m = matrix_dense(op->chain);
    double *entry = m->entries;
    for (size_t i = 0; i < op->nodes; i++)
        for (size_t j = 0; j < op->nodes; j++, entry++)
            *entry = (i == j ? 1 + excess : 0) - *entry + s->shares[j];
    const matrix *inverse = matrix_solve(m, matrix_identity(m->algebra, op->nodes));
    s->has_chain_inverse = inverse && all_finite(op->nodes * op->nodes, inverse->entries);
    if (s->has_chain_inverse)
        memcpy(s->chain_inverse->entries, inverse->entries, op->nodes * op->nodes * sizeof(double));
    s->chain_excess = excess;
    *work -= 2 * pow((double)op->nodes, 3);
    job_release(op->job, mark);
}

/* A'C + CA + shift C = the mean of the residuals. Leaves C in `left_square`. */
static void solve_common(const moment_solver *s, double shift, const double *residual,
                         double *common) {
    const moment_operator *op = s->op;
    size_t n = op->size;
    double *a = s->left_square, *b = s->right_square, scale = 1;
    cblas_dgemv(CblasRowMajor, CblasTrans, (int)op->nodes, (int)op->packed, 1, residual,
                (int)op->packed, s->shares, 1, 0, common, 1);
    form_unpack(n, common, a);
    product_nn(n, n, n, 1, a, s->vectors, 0, b);
    product_tn(n, n, n, 1, s->vectors, b, 0, a);
    /* By columns, as LAPACK reads it; the symmetric C is the same either way. */
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            s->shifted[j * n + i] = s->schur[i * n + j] + (i == j ? shift / 2 : 0);
    LAPACKE_dtrsyl_work(LAPACK_COL_MAJOR, 'T', 'N', 1, (int)n, (int)n, s->shifted, (int)n,
                        s->shifted, (int)n, a, (int)n, &scale);
    product_nt(n, n, n, 1, a, s->vectors, 0, b);
    product_nn(n, n, n, 1, s->vectors, b, 0, a);
    memset(common, 0, op->packed * sizeof *common);
    form_add_symmetrized(n, 0.5, a, common);
}

static void precondition(const moment_solver *s, const moment_equation *e, const double *residual,
                         double *forms) {
    const moment_operator *op = s->op;
    size_t n = op->size;
    double *common = forms + op->residual_length;
    memcpy(s->rest, residual, op->residual_length * sizeof(double));
    if (!op->is_transient) {
        solve_common(s, e->shift, residual, common);
        if (op->nodes == 1)
            return;
        for (size_t node = 0; node < op->nodes; node++) {
            double *rest = s->rest + node * op->packed;
            product_nn(n, n, n, 1, s->left_square, op->node_means + node * n * n, 0,
                       s->right_square);
            form_add_symmetrized(n, -1, s->right_square, rest);
            cblas_daxpy((int)op->packed, -e->shift, common, 1, rest, 1);
        }
    }
    if (s->has_chain_inverse)
        mix_forms(op, s->chain_inverse, s->rest, forms);
    else
        memcpy(forms, s->rest, op->residual_length * sizeof(double));
    cblas_dscal((int)op->residual_length, e->step, forms, 1);
}

/* ---- GMRES, in the form that takes any directions (generalised conjugate residuals) ---- */

/* L (directions times the inverse of `triangle`) = images, which are orthonormal. */
typedef struct basis {
    size_t count, room;
    double **directions, **images;
    double *triangle, *weights; /* packed by columns; the residual's part along each image */
} basis;

static double length_of(size_t count, const double *x) {
    return sqrt(cblas_ddot((int)count, x, 1, x, 1));
}

/* Takes the new image's part out of `gap`. False if the direction adds nothing. */
static bool extend(const moment_operator *op, const moment_equation *e, basis *b, double *direction,
                   double *gap) {
    int length = (int)op->residual_length;
    double *image = NEW(op->job, double, op->residual_length);
    double *column = b->triangle + packed_length(b->count);
    moment_apply(op, e->step, e->shift, direction, image);
    *e->work -= op->work + 12 * (double)length * (double)b->count;
    double whole = length_of(op->residual_length, image), left = whole;
    memset(column, 0, b->count * sizeof *column);
    for (int pass = 0; pass < 2 && (pass == 0 || left < 1e-4 * whole); pass++) {
        for (size_t i = 0; i < b->count; i++) {
            double part = cblas_ddot(length, b->images[i], 1, image, 1);
            cblas_daxpy(length, -part, b->images[i], 1, image, 1);
            column[i] += part;
        }
        left = length_of(op->residual_length, image);
    }
    if (!(left > 1e-14 * whole) || !isfinite(left))
        return false;
    cblas_dscal(length, 1 / left, image, 1);
    column[b->count] = left;
    b->weights[b->count] = cblas_ddot(length, image, 1, gap, 1);
    cblas_daxpy(length, -b->weights[b->count], image, 1, gap, 1);
    b->directions[b->count] = direction;
    b->images[b->count++] = image;
    return true;
}

static void run_cycle(const moment_solver *s, const moment_equation *e, bool takes_hints,
                      double *gap, double *forms) {
    const moment_operator *op = s->op;
    job *job = op->job;
    size_t room = (size_t)fmax(12, fmin(LONGEST_CYCLE, BASIS_DOUBLES / (double)op->forms_length));
    basis b = {0,
               room,
               NEW(job, double *, room),
               NEW(job, double *, room),
               NEW(job, double, packed_length(room)),
               NEW(job, double, room)};
    for (size_t i = 0; i < 2 && takes_hints; i++)
        if (e->hints[i])
            extend(op, e, &b, job_copy(job, e->hints[i], op->forms_length, sizeof(double)), gap);
    double n = (double)op->size, nodes = (double)op->nodes;
    double enough = TOLERANCE * fmin(sqrt(nodes), 10);
    double before = INFINITY, now = length_of(op->residual_length, gap);
    for (bool grew = true; grew && now > enough && b.count < room && *e->work > 0;) {
        job_poll(job);
        double *direction = NEW(job, double, op->forms_length);
        /* A gap that hardly changed would give the last direction again. */
        precondition(s, e, now < 0.9 * before ? gap : b.images[b.count - 1], direction);
        *e->work -= (nodes + 40) * n * n * n + nodes * (double)op->residual_length;
        grew = extend(op, e, &b, direction, gap);
        before = now;
        now = length_of(op->residual_length, gap);
    }
    cblas_dtpsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, (int)b.count, b.triangle,
                b.weights, 1);
    for (size_t i = 0; i < b.count; i++)
        cblas_daxpy((int)op->forms_length, b.weights[i], b.directions[i], 1, forms, 1);
}

/* gap = I - residual. Returns the greatest length of a node's. */
static double set_gap(const moment_operator *op, const double *residual, double *gap) {
    double longest = 0;
    for (size_t node = 0; node < op->nodes; node++) {
        double *own = gap + node * op->packed;
        for (size_t k = 0; k < op->packed; k++)
            own[k] = -residual[node * op->packed + k];
        for (size_t i = 0; i < op->size; i++)
            own[packed_length(i + 1) - 1] += 1;
        double length = length_of(op->packed, own);
        longest = length <= longest ? longest : isnan(length) ? INFINITY : length;
    }
    return longest;
}

bool moment_solve(moment_solver *solver, const moment_equation *e, double *forms,
                  double *residual) {
    const moment_operator *op = solver->op;
    invert_chain(solver, e->step * e->shift, e->work);
    job_mark_t start = job_mark(op->job);
    double *gap = NEW(op->job, double, op->residual_length);
    double longest = set_gap(op, residual, gap), before = INFINITY;
    for (int cycle = 0; cycle < MOST_CYCLES && longest > 10 * TOLERANCE && *e->work > 0; cycle++) {
        double length = length_of(op->residual_length, gap);
        if (!(length < 0.9 * before) && cycle > 1)
            break;
        before = length;
        job_mark_t mark = job_mark(op->job);
        run_cycle(solver, e, cycle == 0, gap, forms);
        job_release(op->job, mark);
        moment_apply(op, e->step, e->shift, forms, residual);
        *e->work -= op->work;
        longest = set_gap(op, residual, gap);
    }
    job_release(op->job, start);
    return longest < 0.25; /* a triangle's length is at least 0.7 of the whole form's */
}
