/* The search runs the dynamics from scattered starts, which finds the witnesses that attract, and
 * goes on by policy iteration on eigenvectors, which also finds some that do not. */
#include "switching/witness.h"

#include "linear/spectrum.h"
#include "switching/orbit.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum {
    LEAST_STARTS = 4,
    MOST_STARTS = 96,
    MOST_ROUNDS = 8,
    MOST_VECTORS = 4,
    SETTLING_STEPS = 200
};
enum { REMEMBERED = 4096, BEST_RANK = 8 };
static const double OPERATIONS = 3e9; /* about as many as the search may take */
static const double CLOSE = 1e-9;     /* a lead, as a part of the largest score */
static const double SAFETY = 100;     /* a clear lead, over the error of its direction */
static const double REPEATED = 1e-12; /* a relative distance between eigenvalues */
static const double RETURN = 0.3;     /* how near an orbit must come back to suggest a cycle */

typedef struct search {
    job *job;
    const family *family;
    double step;
    double speed;    /* about the norm of a generator */
    double rounding; /* in a generator */
    double operations_left;
    bool *has_gain; /* for each group */
    uint64_t *tried;
    witness best;
} search;

double witness_rate(const witness *w, double step) {
    if (w->length == 1)
        return w->eigenvalue;
    return expm1(log1p(step * w->eigenvalue) / (double)w->length) / step;
}

static void spend_moves(search *s, size_t moves) {
    const family *f = s->family;
    size_t entries = matrix_stored(f->base) + matrix_stored(f->gain) + matrix_stored(f->choices);
    s->operations_left -= 4 * (double)moves * (double)entries;
}

static bool may_go_on(const search *s) {
    return s->operations_left > 0 && job_time_left(s->job) > 0;
}

/* The least lead of a policy's choice along the orbit from x: negative if one is not greedy. */
static double least_lead(search *s, const uint32_t *policies, size_t length, const double *x) {
    const family *f = s->family;
    walker w = walker_at(s->job, f, x);
    double least = INFINITY;
    spend_moves(s, length);
    for (const uint32_t *policy = policies; length--; policy += f->groups) {
        family_scores(f, w.x, nullptr, w.scores);
        double scale = largest_magnitude(w.scores, f->choices->rows);
        if (!isfinite(scale))
            return -INFINITY;
        for (size_t g = 0; g < f->groups; g++)
            for (size_t row = f->first_choice[g]; row < f->first_choice[g + 1]; row++) {
                double lead = scale > 0 ? (w.scores[policy[g]] - w.scores[row]) / scale : 0;
                if (lead < least && s->has_gain[g] && !family_same_choice(f, policy[g], row))
                    least = lead;
            }
        walker_move(&w, policy, nullptr, s->step);
    }
    return least;
}

/* First by how surely it can be proved. */
static int rank_of(const witness *w) {
    return w->length ? 1 + 4 * !w->is_close + 2 * !w->is_repeated + w->is_leading : 0;
}

/* Of two that grow alike the shorter is better: a ray holds at every step. */
static void keep_if_better(search *s, const witness *found) {
    witness *best = &s->best;
    double margin = found->length < best->length ? 1 - 1e-6 : 1 + 1e-6;
    if (rank_of(found) < rank_of(best) ||
        (rank_of(found) == rank_of(best) &&
         witness_rate(found, s->step) < margin * witness_rate(best, s->step)))
        return;
    memcpy(best->policies, found->policies, found->length * s->family->groups * sizeof(uint32_t));
    memcpy(best->direction, found->direction, s->family->size * sizeof(double));
    witness room = *best;
    *best = *found;
    best->policies = room.policies;
    best->direction = room.direction;
}

/* The greatest real eigenvalue below `ceiling`, or SIZE_MAX. */
static size_t next_real(const spectrum *modes, double ceiling) {
    size_t next = SIZE_MAX;
    for (size_t i = 0; i < modes->count; i++)
        if (cimag(modes->values[i]) == 0 && creal(modes->values[i]) < ceiling &&
            (next == SIZE_MAX || creal(modes->values[i]) > creal(modes->values[next])))
            next = i;
    return next;
}

static bool are_alike(const spectrum *modes, size_t i, size_t index) {
    return cabs(modes->values[i] / modes->values[index] - 1) < REPEATED;
}

static bool is_repeated(const spectrum *modes, size_t index) {
    for (size_t i = 0; i < modes->count; i++)
        if (i != index && are_alike(modes, i, index))
            return true;
    return false;
}

static bool leads(const spectrum *modes, double eigenvalue, double step) {
    eigenvalue *= 1 + REPEATED;
    for (size_t i = 0; i < modes->count; i++)
        if (creal(modes->values[i]) > eigenvalue ||
            cabs(1 + step * modes->values[i]) > 1 + step * eigenvalue)
            return false;
    return true;
}

/* Of length 1. A repeated eigenvalue has many, and those that LAPACK gives tend to have ties; so
 * inverse iteration finds the one toward which x leans. */
static double *real_eigenvector(search *s, const matrix *generator, const spectrum *modes,
                                size_t index, const double *x) {
    size_t size = modes->count;
    const matrix *v = nullptr;
    if (is_repeated(modes, index)) {
        matrix *shifted = matrix_dense(generator);
        for (size_t i = 0; i < size; i++)
            matrix_doubles(shifted)[i * size + i] -= creal(modes->values[index]) * (1 + CLOSE);
        v = matrix_solve(shifted, column_of(generator->algebra, x, size));
        v = v ? matrix_solve(shifted, v) : nullptr;
    }
    double length = v ? matrix_norm(v) : 0, *unit = NEW(s->job, double, size);
    const double complex *mode =
        isnormal(length) ? nullptr : spectrum_vector(s->job, modes, index, RIGHT_VECTOR);
    for (size_t i = 0; i < size; i++)
        unit[i] = v && !mode ? matrix_doubles(v)[i] / length : creal(mode[i]);
    return unit;
}

/* About how far v may be from a true eigenvector: near eigenvalues mix their vectors into it. */
static double vector_error(search *s, const matrix *generator, const spectrum *modes, size_t index,
                           const double *v) {
    double gap = INFINITY;
    for (size_t i = 0; i < modes->count; i++)
        if (!are_alike(modes, i, index))
            gap = fmin(gap, cabs(modes->values[i] - modes->values[index]));
    int size = (int)modes->count;
    const matrix *image =
        matrix_multiply(generator, column_of(generator->algebra, v, modes->count));
    double *residual = matrix_doubles(matrix_dense(image));
    cblas_daxpy(size, -creal(modes->values[index]), v, 1, residual, 1);
    return (cblas_dnrm2(size, residual, 1) + spectrum_error(s->job, modes, index)) / gap;
}

/* Each later factor of a cycle can stretch a factor's rounding error by its whole norm. */
static bool is_lost_in_product(const search *s, spectrum modes, size_t index, size_t length) {
    modes.backward_error *= pow(1 + s->step * s->speed, (double)length - 1);
    return length > 1 && !(creal(modes.values[index]) > spectrum_error(s->job, &modes, index));
}

/* Tests the policies' fastest real eigenvectors, and sets x to the one that is most nearly greedy.
 * False if there is none to go on from. */
static bool try_policies(search *s, uint32_t *policies, size_t length, double *x) {
    const family *f = s->family;
    double size = (double)f->size, nearest = -INFINITY, ceiling = INFINITY;
    s->operations_left -= size * size * (25 * size + 2 * (double)(length * (f->groups + f->size)));
    matrix *generator = cycle_generator(f, s->step, policies, length);
    if (!isfinite(matrix_norm(generator)))
        return false;
    spectrum *modes = spectrum_of(s->job, generator);
    modes->backward_error += (double)length * s->rounding;
    const double *from = job_copy(s->job, x, f->size, sizeof *x);
    for (size_t k = 0, i = next_real(modes, ceiling); k < MOST_VECTORS && i != SIZE_MAX;
         k++, i = next_real(modes, ceiling * (1 - REPEATED))) {
        ceiling = creal(modes->values[i]);
        if (k > 0 && ceiling <= 0)
            break;
        double *v = real_eigenvector(s, generator, modes, i, from);
        for (int side = 0; side < 2; side++) {
            cblas_dscal((int)f->size, -1, v, 1);
            double lead = least_lead(s, policies, length, v);
            if (lead > -CLOSE && ceiling > 0 && ceiling > spectrum_error(s->job, modes, i)) {
                bool is_close = lead < CLOSE + SAFETY * vector_error(s, generator, modes, i, v) ||
                                is_lost_in_product(s, *modes, i, length);
                keep_if_better(s, &(witness){length, policies, v, ceiling, is_close,
                                             is_repeated(modes, i),
                                             leads(modes, ceiling, length > 1 ? s->step : 0)});
            } else if (lead > nearest && lead < 0) {
                memcpy(x, v, f->size * sizeof *x);
                nearest = lead;
            }
        }
    }
    return isfinite(nearest);
}

/* By the FNV hash. A collision only loses a candidate. */
static bool is_new(search *s, const uint32_t *policies, size_t length) {
    uint64_t hash = 0xcbf29ce484222325 + length;
    for (size_t k = 0; k < length * s->family->groups; k++)
        hash = (hash ^ policies[k]) * 0x100000001b3;
    uint64_t *slot = s->tried + (hash >> 24) % REMEMBERED;
    bool was_tried = *slot == hash;
    *slot = hash;
    return !was_tried;
}

static void iterate_policies(search *s, const double *from, size_t length) {
    const family *f = s->family;
    walker w = walker_at(s->job, f, from);
    uint32_t *policies = NEW(s->job, uint32_t, length * f->groups);
    bool goes_on = true;
    for (int round = 0; goes_on && round < MOST_ROUNDS && may_go_on(s); round++) {
        for (size_t t = 0; t < length; t++) {
            walker_choose(&w, nullptr, policies + t * f->groups);
            walker_move(&w, policies + t * f->groups, nullptr, s->step);
        }
        job_mark_t mark = job_mark(s->job);
        goes_on = is_new(s, policies, length) && try_policies(s, policies, length, w.x);
        job_release(s->job, mark);
    }
}

/* Returns the logarithm of the growth, and leaves a point of length 1 if that is finite. */
static double follow(search *s, walker *w, double step, size_t steps) {
    uint32_t *policy = NEW(s->job, uint32_t, s->family->groups);
    double growth = 0;
    spend_moves(s, steps);
    for (size_t t = 0; t < steps && isfinite(growth); t++) {
        walker_choose(w, nullptr, policy);
        walker_move(w, policy, nullptr, step);
        growth += log(walker_normalize(w));
    }
    return growth;
}

/* Tries each length at which the orbit has grown, and is back nearer than before. */
static void try_returns(search *s, walker *w) {
    size_t size = s->family->size;
    const double *first = job_copy(s->job, w->x, size, sizeof *first);
    double growth = 0, nearest = RETURN;
    for (size_t length = 1; length <= LONGEST_CYCLE_SOUGHT && isfinite(growth); length++) {
        growth += follow(s, w, s->step, 1);
        double distance = sqrt(fmax(2 - 2 * cblas_ddot((int)size, first, 1, w->x, 1), 0));
        if (growth > 0 && distance < nearest) {
            iterate_policies(s, first, length);
            nearest = distance < 1e-6 ? 0 : distance / 2;
        }
    }
}

static void search_from(search *s, size_t start, const double *x) {
    static const size_t FLOW_STEPS[] = {256, 0, 16, 0, 64, 4};
    walker w = walker_at(s->job, s->family, x);
    if (isfinite(follow(s, &w, 1 / s->speed, FLOW_STEPS[start % 6])))
        iterate_policies(s, w.x, 1);
    /* To come back, a direction must first turn away. */
    if (s->step * s->speed * LONGEST_CYCLE_SOUGHT < 1)
        return;
    w = walker_at(s->job, s->family, x);
    if (start % 2 == 0 && isfinite(follow(s, &w, s->step, SETTLING_STEPS)))
        try_returns(s, &w);
    /* An orbit that never settles still passes near short cycles. */
    if (s->step * s->speed > 1 && walker_normalize(&w) > 0)
        iterate_policies(s, w.x, 2 + start / 2 % 3);
}

/* In units that undo each feature's scale. */
static void scatter(const family *f, const matrix *dense_base, size_t start, double *x) {
    for (size_t i = 0; i < f->size; i++) {
        double diagonal = fabs(matrix_doubles(dense_base)[i * f->size + i]);
        x[i] = scattered(1 + start + MOST_STARTS * i) / (diagonal > 0 ? sqrt(diagonal) : 1);
    }
}

witness witness_of(job *job, const family *f, double step) {
    if (f->size == 0 || f->size > LARGEST_WITNESS)
        return (witness){};
    search s = {job, f, step, .operations_left = OPERATIONS};
    s.best.policies = NEW(job, uint32_t, LONGEST_CYCLE_SOUGHT * f->groups);
    s.best.direction = NEW(job, double, f->size);
    job_mark_t scratch = job_mark(job);
    s.has_gain = family_groups_with_gain(job, f);
    s.tried = NEW(job, uint64_t, REMEMBERED);
    s.rounding = matrix_norm(family_rounding(job, f));
    const matrix *base = matrix_dense(f->base);
    s.speed =
        fmax(matrix_norm(base), matrix_norm(family_generator(f, family_first_policy(job, f))));
    double *x = NEW(job, double, f->size);
    for (size_t start = 0; start < MOST_STARTS && s.speed > 0 && may_go_on(&s); start++) {
        if (start >= LEAST_STARTS && rank_of(&s.best) == BEST_RANK)
            break;
        job_mark_t mark = job_mark(job);
        scatter(f, base, start, x);
        search_from(&s, start, x);
        job_release(job, mark);
        job_poll(job);
    }
    job_release(job, scratch);
    return s.best;
}
