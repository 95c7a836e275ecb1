/* Dinkelbach's iteration. In coordinates where the best form so far is the identity, a round finds
 * the form that stays furthest below the best growth, under the members met so far. Then the family
 * offers the members that this form serves worst.
 *
 * Each such round leaves the form worse conditioned. So a new target is first tried outright, in a
 * leap: where it can be met, the solver ends at the centre of the forms that meet it. */
#include "jsr/quadratic/search.h"

#include "algebra/arrays.h"
#include "jsr/quadratic/monomials.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <string.h>

/* Floors on the eigenvalues of a round's form, and relative gaps in its margin. */
static const double FLOOR = 0.02, LEAP_FLOOR = 1e-10;
static const double ROUND_GAP = 0.02, LEAP_GAP = 0.5;
static const double LEAST_GAIN = 0.003; /* of the way to the target, for another round */
enum { TYPICAL_ITERATIONS = 7, MOST_ROUNDS = 200, TERMS = 2 };

struct form_search {
    generators family; /* lifted */
    common_form best;
    double *factor;  /* the best form's, in the lifted space */
    double measured; /* its growth, without the room for rounding */
    size_t member_count;
    double *members;
    size_t swap_count;
    const sdp_swap *swaps;
    double gain;          /* that the last round promised, under the members that it had */
    double missed_target; /* the highest that a leap has failed to meet */
    size_t rounds;
};

generators listed_generators(const matrix_set *set, double step) {
    return (generators){set->size, step, .set = set};
}

static double *member_at(const form_search *s, size_t index) {
    return s->members + index * s->family.size * s->family.size;
}

static void add_members(job *job, form_search *s, const probe *p) {
    size_t entries = p->size * p->size;
    s->members = job_resize(job, s->members, (s->member_count + p->kept) * entries, sizeof(double));
    memcpy(member_at(s, s->member_count), p->generators, p->kept * entries * sizeof(double));
    s->member_count += p->kept;
}

/* Keeps the form if it is the best, and the members that it serves worse than those already met. */
static void try_form(job *job, form_search *s, const double *factor, double *const *corrections) {
    size_t n = s->family.size;
    probe *p = probe_new(job, n, s->family.step, factor, n < 4 ? 4 : n);
    s->gain = 0;
    if (!p)
        return;
    double growth = -INFINITY, correction_norm = 0;
    for (size_t i = 0; i < s->member_count; i++) {
        const double *correction = corrections ? corrections[i] : nullptr;
        growth = fmax(growth, probe_measure(p, member_at(s, i), correction));
        if (correction)
            correction_norm = fmax(correction_norm, cblas_dnrm2((int)(n * n), correction, 1));
    }
    double promised = growth;
    p->threshold = growth;
    for (size_t i = 0; s->family.set && i < s->family.set->count; i++)
        probe_offer(p, set_matrix(s->family.set, i));
    if (p->kept) {
        growth = p->growths[0];
        add_members(job, s, p);
    }
    double rounding = probe_rounding(p, growth, s->family.uncertainty, correction_norm);
    bool is_better = growth + rounding < s->best.growth;
    if (isfinite(growth) && (is_better || p->kept))
        s->gain = s->best.growth - (promised + rounding);
    if (!is_better)
        return;
    s->measured = growth;
    s->best.growth = growth + rounding;
    memcpy(s->factor, factor, n * n * sizeof *factor);
    for (size_t i = 0; i < s->best.correction_count && corrections && corrections[i]; i++)
        memcpy(s->best.corrections + i * n * n, corrections[i], n * n * sizeof(double));
}

static void try_first_form(job *job, form_search *s) {
    s->missed_target = -INFINITY;
    job_mark_t mark = job_mark(job);
    try_form(job, s, job_copy(job, s->factor, s->family.size * s->family.size, sizeof(double)),
             nullptr);
    job_release(job, mark);
}

form_search *quadratic_search(job *job, generators family, const double *basis) {
    size_t n = family.size;
    form_search *s = NEW(job, form_search, 1);
    s->family = family;
    s->factor = basis ? job_copy(job, basis, n * n, sizeof *basis) : new_identity(job, n);
    s->members = NEW(job, double, 0);
    s->best = (common_form){n, 1, n, s->factor, .growth = INFINITY};
    try_first_form(job, s);
    return s;
}

form_search *sum_of_squares_search(job *job, generators listed, const common_form *quadratic,
                                   size_t power) {
    const matrix_set *set = listed.set;
    size_t n = set->size, lifted = (size_t)monomial_count(n, power);
    const monomials *m = monomials_new(job, n, power);
    form_search *s = NEW(job, form_search, 1);
    s->factor = euclidean_factor(job, m);
    s->swaps = vanishing_forms(job, m, &s->swap_count);
    s->member_count = set->count;
    s->members = NEW(job, double, set->count * lifted * lifted);
    s->family = (generators){lifted, listed.step};
    s->best = (common_form){n,
                            power,
                            lifted,
                            job_copy(job, quadratic->basis, n * n, sizeof(double)),
                            s->factor,
                            set->count,
                            NEW(job, double, set->count * lifted * lifted),
                            INFINITY};
    job_mark_t mark = job_mark(job);
    probe *p = probe_new(job, n, listed.step, quadratic->basis, 0);
    double *rebased = NEW(job, double, n *n);
    for (size_t i = 0; i < set->count; i++) {
        probe_measure(p, set_matrix(set, i), nullptr);
        probe_rebase(p, set_matrix(set, i), rebased);
        lift_generator(job, m, listed.step, rebased, member_at(s, i));
    }
    s->family.uncertainty = (double)power * probe_rounding(p, 0, listed.uncertainty, 0) *
                            pow(1 + listed.step * fmax(0, quadratic->growth), (double)power / 2);
    job_release(job, mark);
    try_first_form(job, s);
    return s;
}

bool search_is_open(const form_search *s, double target) {
    double distance = s->best.growth - target;
    return distance > 0 && isfinite(distance) && s->rounds < MOST_ROUNDS &&
           (target > s->missed_target || s->gain > LEAST_GAIN * distance);
}

const common_form *search_best(const form_search *s) { return &s->best; }

static double round_seconds(job *job, size_t size, size_t count, size_t swap_count) {
    sdp_constraint *constraints = NEW(job, sdp_constraint, count);
    const sdp_term terms[TERMS] = {{0}};
    for (size_t i = 0; i < count; i++)
        constraints[i] = (sdp_constraint){size, TERMS, terms, swap_count};
    sdp_problem shape = {1, count, &size, constraints};
    double seconds =
        sdp_fits(&shape) ? TYPICAL_ITERATIONS * sdp_iteration_seconds(&shape) : INFINITY;
    job_free(job, constraints);
    return seconds;
}

double search_round_seconds(job *job, const form_search *s) {
    return round_seconds(job, s->family.size, s->member_count, s->swap_count);
}

double sum_of_squares_seconds(job *job, size_t size, size_t count, size_t power) {
    double lifted = monomial_count(size, power), pairs = lifted * (lifted + 1) / 2;
    if (pairs > SDP_MOST_VARIABLES)
        return INFINITY;
    return round_seconds(job, (size_t)lifted, count,
                         (size_t)(pairs - monomial_count(size, 2 * power)));
}

/* growth X - (G'X + X G + step G'X G), where the bracket is 2 sym(G'X (I + step G / 2)). */
static sdp_constraint *member_constraints(job *job, const form_search *s, double growth) {
    size_t n = s->family.size;
    probe *centre = probe_new(job, n, s->family.step, s->factor, 0);
    const double *identity = new_identity(job, n);
    sdp_constraint *constraints = NEW(job, sdp_constraint, s->member_count);
    for (size_t i = 0; i < s->member_count; i++) {
        double *rebased = NEW(job, double, n *n), *halfway = new_identity(job, n);
        probe_rebase(centre, member_at(s, i), rebased);
        cblas_daxpy((int)(n * n), s->family.step / 2, rebased, 1, halfway, 1);
        const sdp_term terms[TERMS] = {{0, growth, identity, identity}, {0, -2, rebased, halfway}};
        constraints[i] = (sdp_constraint){
            n,        TERMS,          job_copy(job, terms, TERMS, sizeof *terms), s->swap_count,
            s->swaps, centre->inverse};
    }
    return constraints;
}

void search_round(job *job, form_search *s, double target) {
    if (!isfinite(search_round_seconds(job, s))) {
        s->rounds = MOST_ROUNDS;
        return;
    }
    s->rounds++;
    job_mark_t mark = job_mark(job);
    size_t n = s->family.size, members = s->member_count;
    bool leaps = target > s->missed_target;
    sdp_problem problem = {1, members, &n, member_constraints(job, s, leaps ? target : s->measured),
                           leaps ? LEAP_FLOOR : FLOOR};
    sdp_goal goal = {.absolute_gap = leaps ? 0 : LEAST_GAIN / 10 * (s->best.growth - target),
                     .relative_gap = leaps ? LEAP_GAP : ROUND_GAP};
    sdp_solution found = sdp_solve(job, &problem, goal);
    s->gain = 0;
    if ((!leaps || found.margin > 0) && cholesky_lower(n, found.unknowns[0])) {
        double *factor = NEW(job, double, n *n);
        product_tn(n, n, n, 1, found.unknowns[0], s->factor, 0, factor);
        try_form(job, s, factor, found.free_matrices);
    }
    if (leaps && s->member_count == members) {
        s->missed_target = target;
        s->gain = INFINITY;
    }
    job_release(job, mark);
}

void put_common_form(value *evidence, const common_form *form) {
    size_t entries = form->lifted_size * form->lifted_size;
    put_number(evidence, "power", (double)form->power);
    put_array(evidence, "basis", form->basis, form->size * form->size);
    if (form->power == 1)
        return;
    put_array(evidence, "factor", form->factor, entries);
    put_array(evidence, "corrections", form->corrections, form->correction_count * entries);
}
