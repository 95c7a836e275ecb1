/* A ray or a cycle of the greedy dynamics as evidence that a start diverges. Its policies, taken in
 * turn, multiply a point by I + step D. The evidence is near an eigenpair of D with a positive
 * eigenvalue, along whose vector each policy is greedy. docs/q-divergence.md has the argument. */
#include "algebra/dense.h"
#include "algebra/scalar.h"
#include "proof/kinds.h"

#include <math.h>

enum { PRECISION = 128, LONGEST_CYCLE = 1000, INFLATIONS = 8 };

typedef struct cycle {
    const dynamics *mean;
    size_t length;
    const uint32_t *policies; /* for each turn and group, a row of the choices */
    matrix **reach;           /* for each turn, the product of the modes before it */
    matrix *generator;        /* D */
} cycle;

typedef struct eigenpair {
    matrix *value, *vector;
} eigenpair;

static uint32_t *read_policies(const proof *p, const value *list, const dynamics *mean) {
    uint32_t *rows = NEW(p->job, uint32_t, rlstab_count(list) * mean->groups);
    for (size_t turn = 0; turn < rlstab_count(list); turn++) {
        tensor policy = read_tensor(proof_place(p, "policies"), rlstab_item(list, turn));
        require(p, policy.entries.count == mean->groups,
                "a policy has %zu choices, and these dynamics make %zu", policy.entries.count,
                mean->groups);
        for (size_t g = 0; g < mean->groups; g++) {
            double choice = policy.entries.value[g];
            require(p,
                    choice >= 0 && choice == floor(choice) &&
                        choice < mean->first_choice[g + 1] - mean->first_choice[g],
                    "a policy takes a choice that does not exist");
            rows[turn * mean->groups + g] = mean->first_choice[g] + (uint32_t)choice;
        }
    }
    return rows;
}

static cycle cycle_of(const proof *p, const problem *q, algebra algebra, const value *policies) {
    const dynamics *mean = problem_dynamics(algebra, q);
    size_t n = mean->size, length = rlstab_count(policies);
    job_charge(p->job,
               (double)length * (double)n * (double)(n + mean->choices->rows) * 4 *
                   ball_product_seconds(PRECISION),
               "a witness of this size");
    job_require_memory(p->job, 500.0 * (double)(length * n * n), "a witness of this size");
    cycle c = {mean, length, read_policies(p, policies, mean), NEW(p->job, matrix *, length),
               matrix_zeros(algebra, n, n)};
    const matrix *step = problem_parameter(algebra, q, OPTION_STEP_SIZE), *base = mean->base;
    if (mean->left)
        base = matrix_add(
            base,
            matrix_multiply(matrix_scale(problem_parameter(algebra, q, OPTION_ETA), mean->left),
                            matrix_transpose(mean->right)));
    for (size_t turn = 0; turn < length; turn++) {
        matrix *taken =
            matrix_pick_rows(mean->choices, c.policies + turn * mean->groups, mean->groups);
        matrix *mode = matrix_subtract(matrix_multiply(mean->gain, taken), base);
        c.reach[turn] = matrix_identity(algebra, n);
        if (turn > 0)
            c.reach[turn] = matrix_add(c.reach[turn], matrix_scale(step, c.generator));
        c.generator = matrix_add(c.generator, matrix_multiply(mode, c.reach[turn]));
    }
    return c;
}

/* Dense: m - value I. */
static matrix *shifted(const matrix *m, const matrix *value) {
    return matrix_dense(
        matrix_subtract(m, matrix_scale(value, matrix_identity(m->algebra, m->rows))));
}

/* Hold the vector's largest entry j. A correction y, whose entry j is the eigenvalue's and whose
 * others u are the vector's, is exact if y = J^-1 (y_j u - residual), where J is D - value I with
 * -vector for column j. If that maps a box into itself, Brouwer's theorem puts a solution there. */
static eigenpair enclose(const proof *p, const matrix *generator, eigenpair near) {
    algebra balls = generator->algebra;
    size_t n = generator->rows, held = 0;
    arb_ptr v = near.vector->entries;
    for (size_t i = 1; i < n; i++)
        held = arf_cmpabs(arb_midref(v + i), arb_midref(v + held)) > 0 ? i : held;
    matrix *jacobian = shifted(generator, near.value);
    const matrix *residual = matrix_multiply(jacobian, near.vector);
    for (size_t i = 0; i < n; i++)
        arb_neg(matrix_entry(jacobian, i * n + held), v + i);
    const matrix *inverse = matrix_solve(jacobian, matrix_identity(balls, n));
    require(p, inverse, "the witness's direction is not near that of a simple eigenvalue");

    matrix *box = matrix_zeros(balls, n, 1), *shift = matrix_zeros(balls, 1, 1);
    arb_ptr y = NULL;
    bool is_inside = false;
    for (int round = 0; round < INFLATIONS && !is_inside; round++) {
        matrix *square = matrix_scale(matrix_pick_rows(box, &(uint32_t){(uint32_t)held}, 1), box);
        arb_zero(matrix_entry(square, held));
        y = matrix_multiply(inverse, matrix_subtract(square, residual))->entries;
        is_inside = true;
        for (size_t i = 0; i < n; i++) {
            arb_ptr side = matrix_entry(box, i);
            is_inside &= arb_is_finite(side) && arb_contains(side, y + i);
            arb_get_mag(arb_radref(side), y + i);
            mag_mul_ui(arb_radref(side), arb_radref(side), 3);
            mag_mul_2exp_si(arb_radref(side), arb_radref(side), -1);
        }
    }
    require(p, is_inside, "no eigenpair was enclosed near the witness's");
    arb_swap(shift->entries, y + held);
    _arb_vec_add(v, v, y, (slong)n, PRECISION);
    return (eigenpair){matrix_add(near.value, shift), near.vector};
}

static bool row_is_zero(const matrix *m, size_t row) {
    for (size_t k = matrix_begin(m, row); k < matrix_begin(m, row + 1); k++)
        if (!scalar_is_zero(m->algebra, matrix_entry(m, k)))
            return false;
    return true;
}

static bool same_features(const feature_map *map, size_t a, size_t b) {
    if (a == b || map->tabular)
        return a == b;
    feature_row first = feature_row_at(map, a), second = feature_row_at(map, b);
    for (size_t k = 0; k < map->width; k++)
        if (number_compare(numbers_at(first.source, first.index + k),
                           numbers_at(second.source, second.index + k)))
            return false;
    return first.offset == second.offset;
}

/* For each row of the choices, the row that its group takes at this turn, less itself. */
static matrix *leads_at(const cycle *c, size_t turn) {
    const dynamics *mean = c->mean;
    uint32_t *taken = NEW(mean->choices->algebra.job, uint32_t, mean->choices->rows);
    for (size_t g = 0; g < mean->groups; g++)
        for (size_t row = mean->first_choice[g]; row < mean->first_choice[g + 1]; row++)
            taken[row] = c->policies[turn * mean->groups + g];
    return matrix_subtract(matrix_pick_rows(mean->choices, taken, mean->choices->rows),
                           mean->choices);
}

/* Lists the rows that the policy is not seen to beat, unless taking them would change no mode. */
static size_t list_ties(const proof *p, const cycle *c, size_t turn, const matrix *vector,
                        uint32_t *ties) {
    const dynamics *mean = c->mean;
    const matrix *leads = leads_at(c, turn), *gains = matrix_transpose(mean->gain);
    arb_srcptr lead =
        matrix_dense(matrix_multiply(leads, matrix_multiply(c->reach[turn], vector)))->entries;
    size_t count = 0;
    for (size_t g = 0; g < mean->groups; g++)
        for (uint32_t row = mean->first_choice[g]; row < mean->first_choice[g + 1]; row++) {
            size_t taken = mean->choice_pair[c->policies[turn * mean->groups + g]];
            if (arb_is_positive(lead + row) || row_is_zero(leads, row) || row_is_zero(gains, g) ||
                same_features(&p->problem->features, taken, mean->choice_pair[row]))
                continue;
            require(p, !arb_is_negative(lead + row), "the witness's policy is not greedy");
            ties[count++] = row;
        }
    return count;
}

/* Gives an echelon basis of the rows of both, and the column where each of its rows begins. */
static matrix *joint_span(const matrix *a, const matrix *b, uint32_t *pivots) {
    algebra exact = a->algebra;
    matrix *both =
        matrix_blocks(a, matrix_empty(exact, a->rows, 0), b, matrix_empty(exact, b->rows, 0));
    job_charge(exact.job, 1e-8 * (double)both->rows * pow((double)both->columns, 4),
               "an exact test of ties");
    fmpq_mat_struct *echelon = matrix_to_fmpq(both);
    slong rank = fmpq_mat_rref(echelon, echelon);
    for (slong i = 0; i < rank; i++)
        for (pivots[i] = 0; fmpq_is_zero(fmpq_mat_entry(echelon, i, pivots[i]));)
            pivots[i]++;
    return matrix_pick_rows(matrix_from_fmpq(exact, echelon), NULL, (size_t)rank);
}

/* Let the rows of W span the tied leads and have W D = K W. Then K (W v) = value (W v), so W v is
 * zero unless K has that eigenvalue too. */
static void require_exact_ties(const proof *p, const value *policies, size_t turn,
                               const uint32_t *ties, size_t count, const matrix *value) {
    require(p, problem_is_rational(p->problem) && p->problem->spread == OPTION_COUNT,
            "the witness has a tie between actions, and only rational dynamics can show it exact");
    algebra exact = {p->job, RATIONALS, 0};
    cycle c = cycle_of(p, problem_from_zero(p->job, p->problem), exact, policies);
    require(p, row_is_zero(matrix_transpose(c.mean->drive), 0),
            "the witness has a tie between actions, which the rewards can break");
    uint32_t *pivots = NEW(p->job, uint32_t, c.mean->size);
    matrix *span = matrix_empty(exact, 0, c.mean->size);
    matrix *more =
        matrix_multiply(matrix_pick_rows(leads_at(&c, turn), ties, count), c.reach[turn]);
    for (size_t rank = SIZE_MAX; span->rows != rank && more->rows;) {
        rank = span->rows;
        span = joint_span(span, more, pivots);
        more = matrix_multiply(span, c.generator);
    }
    const matrix *quotient = matrix_from_fmpq(
        value->algebra, matrix_to_fmpq(matrix_pick_columns(more, pivots, span->rows)));
    require(p, matrix_solve(shifted(quotient, value), matrix_ones(value->algebra, span->rows, 1)),
            "a tie between the witness's actions is not exact");
}

verdict by_witness(const proof *p, const value *witness) {
    const problem *q = p->problem;
    const value *policies = list_of(p, witness, "policies");
    size_t length = rlstab_count(policies);
    require(p, q->rule->control, "a witness is for a rule with a maximum");
    require(p, length >= 1 && length <= LONGEST_CYCLE, "a witness has from 1 to %d policies",
            LONGEST_CYCLE);
    require(p, length == 1 || question_asked(q) != ODE_QUESTION,
            "a cycle of policies needs a constant step");
    algebra balls = {p->job, BALLS, PRECISION};
    cycle c = cycle_of(p, q, balls, policies);
    require(p, c.mean->size > 0, "no weight moves");
    eigenpair pair =
        enclose(p, c.generator,
                (eigenpair){evidence_matrix(p, witness, "eigenvalue", balls, 1, 1),
                            evidence_matrix(p, witness, "direction", balls, c.mean->size, 1)});
    require(p, arb_is_positive(pair.value->entries), "the witness's direction does not grow");
    uint32_t *ties = NEW(p->job, uint32_t, c.mean->choices->rows);
    for (size_t turn = 0; turn < length; turn++) {
        size_t count = list_ties(p, &c, turn, pair.vector, ties);
        if (count)
            require_exact_ties(p, policies, turn, ties, count, pair.value);
    }
    return UNSTABLE;
}
