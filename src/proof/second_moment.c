#include "proof/second_moment.h"

#include "algebra/dense.h"
#include "algebra/scalar.h"
#include "proof/kinds.h"

jump_parts moment_systems(const proof *p, const problem *at) {
    const char *obstacle = jumps_obstacle(at);
    require(p, !obstacle, "this kind of evidence is not for a rule with %s", obstacle);
    algebra balls = evidence_balls(p);
    double width = at->features.tabular && !at->has_reward_rate ? 4 : (double)at->features.count;
    double entries = fmax(12, 3 * jumps_rank(at)) * jumps_outcomes(at) * (width + 4);
    job_charge(p->job, entries * ball_product_seconds(balls.precision), "the sampled updates");
    job_require_memory(p->job, entries * (48 + (double)balls.precision / 8), "the sampled updates");
    proof there = *p;
    there.problem = at;
    return problem_jumps(at, linear_dynamics(&there, balls));
}

matrix *moment_forms(const proof *p, const value *object, const jump_system *system) {
    return evidence_matrix(p, object, "forms", system->decay->algebra, system->nodes + 1,
                           system->size * (system->size + 1) / 2);
}

static matrix *form_at(const jump_system *system, const matrix *forms, size_t node) {
    size_t n = system->size;
    matrix *form = matrix_zeros(forms->algebra, n, n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            size_t k = i < j ? j * (j + 1) / 2 + i : i * (i + 1) / 2 + j;
            arb_add(matrix_entry(form, i * n + j), matrix_entry(forms, node * forms->columns + k),
                    matrix_entry(forms, system->nodes * forms->columns + k),
                    forms->algebra.precision);
        }
    return form;
}

/* out = (in M)' for outcome o, where M = diag(kept) - step (sum of left' right). */
static void times_update(const jump_system *system, size_t o, arb_srcptr step, arb_srcptr kept,
                         arb_srcptr in, arb_ptr out, arb_ptr pull) {
    size_t n = system->size;
    slong precision = system->decay->algebra.precision;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            arb_mul(out + j * n + i, in + i * n + j, kept + j, precision);
        for (size_t term = 0; term < system->rank; term++) {
            const matrix *left = system->left[term], *right = system->right[term];
            arb_zero(pull);
            for (size_t k = matrix_begin(left, o); k < matrix_begin(left, o + 1); k++)
                arb_addmul(pull, in + i * n + matrix_column(left, o, k), matrix_entry(left, k),
                           precision);
            arb_mul(pull, pull, step, precision);
            for (size_t k = matrix_begin(right, o); k < matrix_begin(right, o + 1); k++)
                arb_submul(out + matrix_column(right, o, k) * n + i, pull, matrix_entry(right, k),
                           precision);
        }
    }
}

static void charge_falls(const jump_system *system) {
    algebra balls = system->decay->algebra;
    double n = (double)system->size, products = 2 * (double)system->outcomes * n * n;
    for (size_t term = 0; term < system->rank; term++)
        products +=
            3 * n *
            (double)(matrix_stored(system->left[term]) + matrix_stored(system->right[term]));
    job_charge(balls.job, products * ball_product_seconds(balls.precision), "the second moments");
    job_require_memory(balls.job,
                       2 * (double)system->nodes * n * n * (48 + (double)balls.precision / 8),
                       "the second moments");
}

matrix **moment_falls(const jump_system *system, const matrix *step, const matrix *excess,
                      const matrix *forms) {
    charge_falls(system);
    algebra balls = forms->algebra;
    size_t n = system->size;
    matrix **falls = NEW(balls.job, matrix *, system->nodes);
    matrix **form = NEW(balls.job, matrix *, system->nodes);
    const matrix *rate = matrix_add(matrix_ones(balls, 1, 1), excess);
    for (size_t node = 0; node < system->nodes; node++) {
        form[node] = form_at(system, forms, node);
        falls[node] = matrix_scale(rate, form[node]);
    }
    const matrix *kept =
        matrix_dense(matrix_subtract(matrix_ones(balls, n, 1), matrix_scale(step, system->decay)));
    arb_ptr half = new_arb(balls.job, 2 * n * n + 1), whole = half + n * n, pull = whole + n * n;
    for (size_t o = 0; o < system->outcomes; o++) {
        job_poll(balls.job);
        times_update(system, o, step->entries, kept->entries, form[system->to[o]]->entries, half,
                     pull);
        times_update(system, o, step->entries, kept->entries, half, whole, pull);
        for (size_t k = 0; k < n * n; k++)
            arb_submul(matrix_entry(falls[system->from[o]], k), whole + k,
                       matrix_entry(system->probability, o), balls.precision);
    }
    return falls;
}

static size_t index_of(const proof *p, const value *evidence, const char *key, size_t count) {
    size_t index = read_whole(proof_place(p, key), member_of(p, evidence, key), 0, UINT32_MAX);
    require(p, index < count, "`%s` is %zu, and there are only %zu", key, index, count);
    return index;
}

moment_claim moment_claim_of(const proof *p, const value *evidence, const jump_parts *parts) {
    if (!rlstab_get(evidence, "growing_part"))
        return (moment_claim){STABLE, 0, parts->count};
    size_t part = index_of(p, evidence, "growing_part", parts->count);
    return (moment_claim){UNSTABLE, part, part + 1};
}

const value *knot_part(const proof *p, const value *knot, moment_claim claim, size_t part) {
    const value *parts = list_of(p, knot, "parts");
    require(p, rlstab_count(parts) == claim.end_part - claim.first_part,
            "the evidence has forms for %zu parts of the run, and needs them for %zu",
            rlstab_count(parts), claim.end_part - claim.first_part);
    return rlstab_item(parts, part - claim.first_part);
}

matrix *knot_excess(const proof *p, const value *knot, moment_claim claim, algebra balls) {
    if (claim.verdict == STABLE)
        return matrix_zeros(balls, 1, 1);
    matrix *excess = evidence_matrix(p, knot, "excess", balls, 1, 1);
    require(p, arb_is_nonnegative(excess->entries), "a growth below 1 shows no instability");
    return excess;
}

void require_signs(const proof *p, const value *evidence, moment_claim claim,
                   const jump_system *system, const matrix *forms) {
    if (claim.verdict == STABLE) {
        for (size_t node = 0; node < system->nodes; node++)
            require(p, surely_positive_definite(form_at(system, forms, node)),
                    "the form of node %zu is not positive definite", node);
        return;
    }
    const matrix *form = form_at(system, forms, index_of(p, evidence, "node", system->nodes));
    matrix *direction = evidence_matrix(p, evidence, "direction", forms->algebra, system->size, 1);
    matrix *level = matrix_multiply(matrix_transpose(direction), matrix_multiply(form, direction));
    require(p, arb_is_negative(matrix_entry(level, 0)),
            "the form is not negative in the given direction");
}

void require_falling(const proof *p, const jump_system *system, matrix *const *falls) {
    for (size_t node = 0; node < system->nodes; node++)
        require(p, surely_positive_definite(falls[node]),
                "the form's expectation does not fall from node %zu", node);
}

verdict by_second_moment_forms(const proof *p) {
    jump_parts parts = moment_systems(p, p->problem);
    moment_claim claim = moment_claim_of(p, p->evidence, &parts);
    algebra balls = evidence_balls(p);
    const matrix *step = problem_parameter(balls, p->problem, OPTION_STEP_SIZE);
    const matrix *excess = knot_excess(p, p->evidence, claim, balls);
    for (size_t part = claim.first_part; part < claim.end_part; part++) {
        const jump_system *system = parts.part + part;
        const matrix *forms = moment_forms(p, knot_part(p, p->evidence, claim, part), system);
        require_falling(p, system, moment_falls(system, step, excess, forms));
        require_signs(p, p->evidence, claim, system, forms);
    }
    return claim.verdict;
}
