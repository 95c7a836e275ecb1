/* The region of a linear rule by bisection, with a quadratic form for each piece. */
#include "linear/lyapunov.h"
#include "linear/modes.h"
#include "proof/pieces.h"
#include "proof/switching.h"
#include "prover/linear.h"
#include "region/pieces.h"

#include <math.h>

static const double TOLERANCE = 1e-8;

typedef struct member {
    const matrix *a;
    double step, entry_size;
} member;

/* The matrices along the varied parameter. */
typedef struct line {
    pieces *all;
    const problem *problem;
    const dynamics *at_one; /* where those at the value 1 give them all; else nullptr */
} line;

static line line_of(pieces *all) {
    job *job = all->prover->proof.job;
    const problem *p = all->prover->proof.problem;
    option_id id = problem_varied(p);
    line l = {all, p};
    if (id == OPTION_STEP_SIZE || (id == OPTION_ETA && !p->rule->is_custom && !p->rule->control))
        l.at_one = problem_dynamics((algebra){job, DOUBLES, 0},
                                    problem_at(job, p, id, (number){1, nullptr}));
    return l;
}

/* The step is not in the dynamics, and eta only scales the rows of the further coordinates. */
static const dynamics *dynamics_on_line(job *job, const line *l, const problem *p) {
    if (!l->at_one)
        return problem_dynamics((algebra){job, DOUBLES, 0}, p);
    if (problem_varied(l->problem) == OPTION_STEP_SIZE)
        return l->at_one;
    dynamics *mean = job_copy(job, l->at_one, 1, sizeof *mean);
    matrix *factors = matrix_ones(mean->base->algebra, mean->size, 1);
    for (size_t i = mean->size - mean->further; i < mean->size; i++)
        matrix_doubles(factors)[i] = p->settings.eta.value;
    mean->base = matrix_scale_rows(factors, mean->base);
    return mean;
}

static member member_of_problem(job *job, const line *l, const problem *p) {
    const dynamics *mean = dynamics_on_line(job, l, p);
    const matrix *base = base_with_eta(p, mean);
    if (p->switches) /* with one mode */
        base = matrix_subtract(matrix_empty(base->algebra, base->rows, base->rows),
                               policy_generator(mean, base, mean->first_choice));
    const matrix *a = on_quotient(mean, base);
    double cancelled = mean->uncancelled ? matrix_norm(mean->uncancelled) : 0;
    return (member){a, problem_constant_step(p), matrix_norm(a) + cancelled};
}

static member member_at(job *job, const line *l, double value) {
    const problem *p = l->problem;
    return member_of_problem(job, l,
                             problem_at(job, p, problem_varied(p), (number){value, nullptr}));
}

static verdict probe(job *job, const void *data, const problem *at) {
    member m = member_of_problem(job, data, at);
    return modes_of_matrix(m.a, m.step, m.entry_size).verdict;
}

/* Under `a`, `b` and every matrix between them. */
static bool falls_between(growth_form f, member a, member b) {
    algebra doubles = f.form->algebra;
    const matrix *step = matrix_of_number(doubles, (number){a.step, nullptr});
    const matrix *growth = matrix_of_number(doubles, (number){f.growth, nullptr});
    return a.a->rows == f.form->rows && b.a->rows == f.form->rows &&
           seems_definite(form_decrease(f.form, a.a, a.a, step, growth)) &&
           seems_definite(form_decrease(f.form, b.a, b.a, step, growth)) &&
           (a.step == 0 || seems_definite(form_decrease(f.form, a.a, b.a, step, growth)));
}

/* A stable step stands for all shorter ones, and an unstable one for all longer ones. */
static bool propose(job *job, const void *data, interval *range, value *evidence) {
    const line *l = data;
    double low = range->lower, high = range->upper;
    if (problem_varied(l->problem) == OPTION_STEP_SIZE) {
        low = high = range->verdict == STABLE ? high : low;
        *range = range->verdict == STABLE ? (interval){0, high, STABLE}
                                          : (interval){low, INFINITY, UNSTABLE};
    }
    member middle = member_at(job, l, (low + high) / 2);
    member ends[] = {low < high ? member_at(job, l, low) : middle,
                     low < high ? member_at(job, l, high) : middle};
    for (int is_modal = 1; is_modal >= 0; is_modal--) {
        growth_form f = is_modal ? modal_form(middle.a, middle.step)
                                 : (growth_form){lyapunov_form(middle.a, middle.step), 0};
        if (falls_between(f, ends[0], ends[1]) &&
            seems_definite(f.form) == (range->verdict == STABLE)) {
            put_form(f, range->verdict, evidence);
            return true;
        }
    }
    return false;
}

/* The ODE's eigenvalues place the only crossing, as closely as a form can tell its sides apart. */
static void place_longest_step(const line *l) {
    pieces *all = l->all;
    job *job = all->prover->proof.job;
    member m = member_at(job, l, 0);
    modes of_ode = modes_of_matrix(m.a, 0, m.entry_size);
    double longest = of_ode.longest_step;
    if (of_ode.verdict == UNSTABLE)
        pieces_attempt(all, (interval){0, INFINITY, UNSTABLE}, propose, l);
    if (of_ode.verdict != STABLE || isinf(longest))
        return;
    double below = longest * (1 - TOLERANCE / 4), above = longest * (1 + TOLERANCE / 4);
    if (modes_of_matrix(m.a, below, m.entry_size).verdict == STABLE)
        pieces_attempt(all, (interval){0, below, STABLE}, propose, l);
    if (modes_of_matrix(m.a, above, m.entry_size).verdict == UNSTABLE)
        pieces_attempt(all, (interval){above, INFINITY, UNSTABLE}, propose, l);
}

static bool is_complete(const pieces *all) {
    region so_far = pieces_finish(all).region;
    return so_far.interval_count == 3 && so_far.intervals[0].verdict == STABLE &&
           so_far.intervals[2].verdict == UNSTABLE;
}

finding region_by_forms(prover *pr) {
    pieces *all = pieces_new(pr, false);
    /* A ball as the parameter of an inverse needs very many pieces. */
    all->is_proved &= pr->is_required || matrix_is_affine(pr->proof.problem);
    pieces_attempt_theorem_below(all, "discounted-table");
    line l = line_of(all);
    if (problem_varied(pr->proof.problem) == OPTION_STEP_SIZE)
        place_longest_step(&l);
    if (!is_complete(all))
        pieces_bisect(all, &(bisection){probe, propose, &l, TOLERANCE, UNDECIDED});
    return pieces_finish(all);
}
