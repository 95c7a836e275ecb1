/* The variables are logits. A group of them shares one distribution: floor + (1 - k floor) softmax.
 */
#include "search/behavior.h"

#include "search/sensitivity.h"

enum { MOST_VARIABLES = 5000, LARGEST_DYNAMICS = 1000, MOST_STEPS = 300 };
static const double WIDEST_LOGIT = 12, NUDGE = 1e-6;

struct behavior_search {
    problem problem; /* on `model` */
    model model;     /* with its target written out */
    size_t count, groups;
    size_t *first; /* of each group's variables */
    size_t *entry; /* for each variable, where its probability stands */
    number floor;
    double *lower, *upper;
};

static numbers *searched(model *m) {
    return m->sampling.count ? &m->sampling : &m->behavior.weights;
}

/* By default the target is the behaviour, and would move with it. */
static policy written_target(job *job, const model *m) {
    policy target = {numbers_new(job, model_pairs(m)), true};
    fmpq *weights = new_fmpq(job, m->actions + 1), *total = weights + m->actions;
    for (size_t state = 0; state < m->states; state++) {
        size_t first = state * m->actions;
        fmpq_zero(total);
        for (int uniform = 0; uniform < 2 && fmpq_is_zero(total); uniform++)
            for (size_t a = 0; a < m->actions; a++) {
                rational_from_number(weights + a,
                                     uniform ? (number){model_available(m, first + a), nullptr}
                                             : model_target(m, first + a));
                fmpq_add(total, total, weights + a);
            }
        for (size_t a = 0; a < m->actions && !m->terminal[state]; a++) {
            fmpq_div(weights + a, weights + a, total);
            numbers_set(job, &target.weights, first + a, number_from_rational(job, weights + a));
        }
    }
    return target;
}

/* Returns the size of the largest group. */
static size_t list_variables(job *job, behavior_search *s) {
    const model *m = &s->model;
    bool by_state = m->sampling.count && !m->samples_pairs;
    size_t entries = by_state ? m->states : model_pairs(m), largest = 0;
    s->entry = NEW(job, size_t, entries);
    s->first = NEW(job, size_t, m->states + 1);
    for (size_t k = 0; k < entries; k++) {
        if (by_state ? !m->terminal[k] : model_available(m, k))
            s->entry[s->count++] = k;
        bool ends_group = m->sampling.count ? k + 1 == entries : (k + 1) % m->actions == 0;
        if (ends_group && s->count > s->first[s->groups]) {
            largest = FLINT_MAX(largest, s->count - s->first[s->groups]);
            s->first[++s->groups] = s->count;
        }
    }
    return largest;
}

static void fill_shares(const behavior_search *s, const double *x, size_t group, double *shares) {
    double total = 0;
    for (size_t k = s->first[group]; k < s->first[group + 1]; k++)
        total += shares[k] = exp(x[k]);
    for (size_t k = s->first[group]; k < s->first[group + 1]; k++)
        shares[k] /= total;
}

static model *blank_model(job *job, const behavior_search *s) {
    model *m = job_copy(job, &s->model, 1, sizeof *m);
    *searched(m) = numbers_new(job, m->sampling.count ? m->sampling.count : model_pairs(m));
    m->behavior.per_state |= !m->sampling.count;
    return m;
}

static model *model_at(job *job, const behavior_search *s, const double *x) {
    model *m = blank_model(job, s);
    double *shares = NEW(job, double, s->count);
    for (size_t g = 0; g < s->groups; g++) {
        fill_shares(s, x, g, shares);
        double spare = 1 - (double)(s->first[g + 1] - s->first[g]) * s->floor.value;
        for (size_t k = s->first[g]; k < s->first[g + 1]; k++)
            searched(m)->value[s->entry[k]] = s->floor.value + spare * shares[k];
    }
    return m;
}

model *behavior_model(job *job, const behavior_search *s, const double *x, int digits) {
    model *m = blank_model(job, s);
    double *shares = NEW(job, double, s->count);
    fmpq *floor = new_fmpq(job, 3), *spare = floor + 1, *probability = floor + 2;
    rational_from_number(floor, s->floor);
    for (size_t g = 0; g < s->groups; g++) {
        fill_shares(s, x, g, shares);
        size_t size = s->first[g + 1] - s->first[g];
        fmpq_mul_si(spare, floor, -(slong)size);
        fmpq_add_si(spare, spare, 1);
        /* Rounding the running sum makes the parts add up. */
        double units = pow(10, digits + ceil(log10((double)size)) - 1), sum = 0, given = 0;
        for (size_t k = s->first[g]; k < s->first[g + 1]; k++) {
            double part = rint(units * (sum += shares[k])) - given;
            given += part;
            fmpq_set_si(probability, (slong)part, (ulong)units);
            fmpq_mul(probability, probability, spare);
            fmpq_add(probability, probability, floor);
            numbers_set(job, searched(m), s->entry[k], number_from_rational(job, probability));
        }
    }
    return m;
}

behavior_search *behavior_search_new(job *job, const problem *p, number floor) {
    behavior_search *s = NEW(job, behavior_search, 1);
    s->model = *p->model;
    size_t largest = list_variables(job, s);
    if (largest < 2)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: no state has two actions, so there is no behaviour to vary; give the model "
                 "`sampling` to vary that",
                 p->model->source);
    if (s->count > MOST_VARIABLES || p->features.count > LARGEST_DYNAMICS)
        job_fail(
            job, RLSTAB_TOO_LARGE,
            "%s: a search is limited to %d probabilities and %d weights, and there are %zu and %zu",
            p->model->source, MOST_VARIABLES, LARGEST_DYNAMICS, s->count, p->features.count);
    s->floor = floor.value > 0
                   ? floor
                   : (number){1 / pow(10, fmax(2, ceil(log10((double)largest)) + 1)), nullptr};
    if (s->floor.value * (double)largest >= 1)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "--floor must be below 1/%zu, since that many probabilities sum to 1", largest);
    s->model.target = written_target(job, p->model);
    s->lower = NEW(job, double, s->count);
    s->problem = *problem_new(job, model_at(job, s, s->lower), &p->settings);
    s->upper = NEW(job, double, s->count);
    for (size_t k = 0; k < s->count; k++)
        s->lower[k] = -WIDEST_LOGIT;
    return s;
}

double behavior_search_floor(const behavior_search *search) { return search->floor.value; }

/* All probabilities are positive, so the chain's graph never changes. */
static matrix *matrix_at(job *job, const behavior_search *s, const double *x) {
    problem p = s->problem;
    chain c = *p.chain;
    p.model = p.features.model = c.model = model_at(job, s, x);
    p.chain = &c;
    return matrix_dense(
        dynamics_matrix(problem_dynamics((algebra){job, DOUBLES, 0}, &p), p.settings.eta));
}

static double growth_of(double complex value, double step) {
    return step * cabs(value) * cabs(value) / 2 - creal(value);
}

static sensitivity mode_of(const matrix *a, eigenvalue_score *score, double step) {
    return leading_sensitivity(a->algebra.job, matrix_dense(a)->entries, a->rows, score, step);
}

double behavior_growth(job *job, const behavior_search *s, const double *x) {
    double step = problem_constant_step(&s->problem);
    return growth_of(mode_of(matrix_at(job, s, x), growth_of, step).value, step);
}

/* The first start is the model's own distribution. */
static void draw_start(const void *data, size_t start, generator *random, double *x) {
    const behavior_search *s = data;
    const model *m = &s->model;
    for (size_t k = 0; k < s->count; k++) {
        double own = m->sampling.count ? m->sampling.value[s->entry[k]]
                                       : model_behavior(m, s->entry[k]).value;
        x[k] = start ? 2 * random_normal(random) - WIDEST_LOGIT / 2 : log(own) - 1;
    }
}

/* While all modes decay, the growth rate can also be raised by merely slowing one. So every other
 * start raises the widest angle first, on a scale that stays below any positive growth. */
static double height(job *job, const void *data, size_t start, const double *x, double *gradient) {
    const behavior_search *s = data;
    double step = problem_constant_step(&s->problem);
    const matrix *a = matrix_at(job, s, x);
    sensitivity mode = mode_of(a, growth_of, step);
    double level = growth_of(mode.value, step);
    double complex factor = step * conj(mode.value) - 1;
    if (start % 2 && level < 0) {
        mode = mode_of(a, angle_in_degrees, step);
        level = angle_in_degrees(mode.value, step) - 90;
        factor = -I / mode.value;
    }
    double *nudged = job_copy(job, x, s->count, sizeof *x);
    for (size_t k = 0; k < s->count && job_time_left(job) > 0; k++) {
        job_mark_t mark = job_mark(job);
        nudged[k] += NUDGE;
        const double *moved = matrix_doubles(matrix_at(job, s, nudged));
        nudged[k] = x[k];
        double complex change = 0;
        for (size_t i = 0; i < a->rows; i++)
            for (size_t j = 0; j < a->rows; j++)
                change += mode.left[i] *
                          (moved[i * a->rows + j] - matrix_doubles(a)[i * a->rows + j]) *
                          mode.right[j];
        gradient[k] = creal(factor * change);
        job_release(job, mark);
    }
    return level;
}

landscape behavior_landscape(const behavior_search *s) {
    return (landscape){s->count, s->lower, s->upper, INFINITY, MOST_STEPS, s, draw_start, height};
}
