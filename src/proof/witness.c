/* A ray or a cycle of the greedy dynamics as evidence that a start diverges. Its policies, taken in
 * turn, multiply a point by I + step D. The evidence is near an eigenpair of D with a positive
 * eigenvalue, along whose vector each policy is greedy. docs/q-divergence.md has the argument. */
#include "algebra/dense.h"
#include "proof/eigenpair.h"
#include "proof/kinds.h"
#include "proof/switching.h"

enum { PRECISION = 128, LONGEST_CYCLE = 100 };

typedef struct cycle {
    const dynamics *mean;
    uint32_t **policies; /* for each turn and group, a row of the choices */
    matrix **reach;      /* for each turn, the product of the modes before it */
    matrix *generator;   /* D */
} cycle;

/* Fractions lengthen with every turn. */
static void charge_exact_turn(const matrix *generator, const matrix *reach) {
    double bits = 0;
    for (size_t k = 0; k < matrix_stored(reach); k++)
        bits = fmax(bits, (double)fmpq_height_bits(matrix_entry(reach, k)));
    job_charge(reach->algebra.job,
               1e-10 * pow(bits, 1.5) * (double)matrix_stored(generator) * (double)reach->columns,
               "multiplying a cycle's modes exactly");
}

static cycle cycle_of(const proof *p, const problem *q, algebra algebra, const value *policies) {
    ball_family f = ball_family_of(q, algebra);
    size_t n = f.mean->size, length = rlstab_count(policies);
    double entries = (double)length * (double)n * (double)(n + f.mean->choices->rows);
    job_charge(p->job, entries * ball_product_seconds(PRECISION) * 4, "a witness of this size");
    job_require_memory(p->job, 500 * entries, "a witness of this size");
    cycle c = {f.mean, NEW(p->job, uint32_t *, length), NEW(p->job, matrix *, length),
               matrix_zeros(algebra, n, n)};
    const matrix *step = problem_parameter(algebra, q, OPTION_STEP_SIZE);
    for (size_t turn = 0; turn < length; turn++) {
        c.policies[turn] = policy_of(p, f.mean, rlstab_item(policies, turn));
        c.reach[turn] = matrix_identity(algebra, n);
        if (turn > 0)
            c.reach[turn] = matrix_add(c.reach[turn], matrix_scale(step, c.generator));
        const matrix *own = policy_generator(f.mean, f.base, c.policies[turn]);
        if (algebra.field == RATIONALS)
            charge_exact_turn(own, c.reach[turn]);
        c.generator = matrix_add(c.generator, matrix_multiply(own, c.reach[turn]));
    }
    return c;
}

/* From zero weights there are no offsets, and the drive comes from the rewards alone. */
static cycle exact_cycle(const proof *p, const value *policies) {
    require(p, problem_is_rational(p->problem) && p->problem->spread == OPTION_COUNT,
            "the witness has a tie or a repeated eigenvalue, which needs rational dynamics");
    return cycle_of(p, problem_from_zero(p->job, p->problem), (algebra){p->job, RATIONALS, 0},
                    policies);
}

/* A repeated eigenvalue is simple on the least invariant subspace that holds the direction. */
static eigenpair growing_pair(const proof *p, const cycle *c, const value *witness) {
    algebra balls = c->generator->algebra;
    size_t n = c->mean->size;
    eigenpair near = {evidence_matrix(p, witness, "eigenvalue", balls, 1, 1),
                      evidence_matrix(p, witness, "direction", balls, n, 1)};
    require(p, !row_is_zero(matrix_transpose(near.vector), 0), "the witness's direction is zero");
    if (!rlstab_boolean(rlstab_get(witness, "repeated")))
        return enclose_eigenpair(p, c->generator, near);
    const matrix *exact = exact_cycle(p, rlstab_get(witness, "policies")).generator;
    row_space space =
        invariant_rows(balls, evidence_matrix(p, witness, "direction", exact->algebra, 1, n),
                       matrix_transpose(exact));
    near.vector = matrix_dense(matrix_pick_rows(near.vector, space.pivots, space.basis->rows));
    eigenpair within = enclose_eigenpair(p, matrix_transpose(space.action), near);
    return (eigenpair){within.value, matrix_multiply(matrix_transpose(space.basis), within.vector)};
}

/* For each row of the choices, the row that its group takes at this turn, less itself. */
static matrix *leads_at(const cycle *c, size_t turn) {
    const dynamics *mean = c->mean;
    uint32_t *taken = NEW(mean->choices->algebra.job, uint32_t, mean->choices->rows);
    for (size_t g = 0; g < mean->groups; g++)
        for (size_t row = mean->first_choice[g]; row < mean->first_choice[g + 1]; row++)
            taken[row] = c->policies[turn][g];
    return matrix_subtract(matrix_pick_rows(mean->choices, taken, mean->choices->rows),
                           mean->choices);
}

/* Lists the rows that the policy is not seen to beat, unless taking them would change no mode. */
static size_t list_ties(const proof *p, const cycle *c, size_t turn, const matrix *vector,
                        uint32_t *ties) {
    const dynamics *mean = c->mean;
    const matrix *gains = matrix_transpose(mean->gain);
    const matrix *point = matrix_multiply(c->reach[turn], vector);
    arb_srcptr lead = matrix_dense(matrix_multiply(leads_at(c, turn), point))->entries;
    size_t count = 0;
    for (size_t g = 0; g < mean->groups; g++)
        for (uint32_t row = mean->first_choice[g]; row < mean->first_choice[g + 1]; row++) {
            if (arb_is_positive(lead + row) || row_is_zero(gains, g) ||
                choices_agree(p->problem, mean, c->policies[turn][g], row))
                continue;
            require(p, !arb_is_negative(lead + row), "the witness's policy is not greedy");
            ties[count++] = row;
        }
    return count;
}

/* Let the rows of W span the tied leads, with W D = K W. Then K (W v) = value (W v), so W v is zero
 * unless K has that eigenvalue too. */
static void require_exact_ties(const proof *p, const cycle *exact, const matrix *tied,
                               const matrix *value) {
    require(p, row_is_zero(matrix_transpose(exact->mean->drive), 0),
            "the witness has a tie between actions, which the rewards can break");
    const matrix *action = invariant_rows(value->algebra, tied, exact->generator).action;
    require(p,
            matrix_solve(shifted_by(action, value), matrix_ones(value->algebra, action->rows, 1)),
            "a tie between the witness's actions was not shown to be exact");
}

verdict by_witness(const proof *p, const value *witness) {
    require(p, p->problem->switches, "a witness is for rules with a maximum");
    const value *policies = list_of(p, witness, "policies");
    size_t length = rlstab_count(policies);
    require(p, length >= 1 && length <= LONGEST_CYCLE, "a witness has from 1 to %d policies",
            LONGEST_CYCLE);
    require(p, length == 1 || question_asked(p->problem) != ODE_QUESTION,
            "a cycle of policies needs a constant step");
    cycle c = cycle_of(p, p->problem, (algebra){p->job, BALLS, PRECISION}, policies), exact = {};
    eigenpair pair = growing_pair(p, &c, witness);
    require(p, arb_is_positive(pair.value->entries), "the witness's direction does not grow");
    uint32_t *ties = NEW(p->job, uint32_t, c.mean->choices->rows);
    for (size_t turn = 0; turn < length; turn++) {
        size_t count = list_ties(p, &c, turn, pair.vector, ties);
        if (!count)
            continue;
        exact = exact.mean ? exact : exact_cycle(p, policies);
        const matrix *tied = matrix_pick_rows(leads_at(&exact, turn), ties, count);
        require_exact_ties(p, &exact, matrix_multiply(tied, exact.reach[turn]), pair.value);
    }
    return UNSTABLE;
}
