#include "rules/jumps.h"

#include "base/graph.h"
#include "model/steps.h"
#include "model/tables.h"
#include "rules/custom.h"

/* How a system's x relates to theta and to the second weights, which are h, or J, or none. A row
 * vector times `write` is the change in x when the weights move along it; times `read`, it is its
 * product with the weights, as a function of x. */
typedef struct frame {
    matrix *write, *read, *write_second, *read_second;
} frame;

const char *jumps_obstacle(const problem *p) {
    const linear_update *u = &p->rule->linear;
    return p->rule->is_custom              ? nullptr
           : p->rule->control              ? "a greedy choice"
           : p->rule->has_emphasis         ? "an emphasis"
           : !u->error_x && !u->guess_x    ? "an update of another form"
           : p->settings.lambda.value != 0 ? "a trace"
           : p->settings.n_step > 1        ? "a return over several steps"
                                           : nullptr;
}

static bool restarts_matter(const problem *p) { return !p->settings.iid || p->has_reward_rate; }

double jumps_outcomes(const problem *p) {
    const model *m = p->model;
    double starts = restarts_matter(p) ? (double)start_state_count(m) : 1, count = 0;
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        if (p->chain->reachable[pair / m->actions] && model_behavior(m, pair).value > 0)
            for (size_t k = m->first[pair]; k < m->first[pair + 1]; k++)
                count += model_done(m, k) ? starts : 1;
    return count;
}

double jumps_rank(const problem *p) {
    return p->rule->is_custom ? (double)p->features.count : p->rule->has_second_weights ? 2 : 1;
}

static size_t second_count(const problem *p) {
    return p->rule->has_second_weights ? p->features.count : p->has_reward_rate;
}

static matrix *after_zeros(size_t count, const matrix *m) {
    return matrix_beside(matrix_empty(m->algebra, m->rows, count), m);
}

static matrix *before_zeros(const matrix *m, size_t count) {
    return matrix_beside(m, matrix_empty(m->algebra, m->rows, count));
}

static feature_span visited_span(algebra algebra, const problem *p) {
    return feature_span_of(algebra, &p->features, p->chain->states, p->chain->state_count);
}

static frame frame_of_dynamics(const problem *p, const dynamics *mean) {
    algebra algebra = mean->basis->algebra;
    size_t weights = p->features.count, first = mean->size - mean->further;
    const matrix *pick = matrix_picker(algebra, mean->coordinates, first, weights);
    frame f = {before_zeros(matrix_transpose(pick), mean->further), mean->basis};
    if (p->rule->has_second_weights) {
        feature_span span = visited_span(algebra, p);
        pick = matrix_picker(algebra, span.pivots, span.rank, weights);
        f.write_second = after_zeros(first, matrix_transpose(pick));
        f.read_second = after_zeros(first, span.basis);
    } else if (mean->left) {
        f.write_second = matrix_empty(algebra, 1, mean->size);
        f.read_second =
            matrix_scale(problem_parameter(algebra, p, OPTION_ETA), matrix_transpose(mean->right));
    } else {
        f.write_second = f.read_second =
            after_zeros(first, matrix_identity(algebra, mean->further));
    }
    if (!mean->quotient)
        return f;
    const matrix *onto = matrix_transpose(mean->quotient);
    return (frame){matrix_multiply(f.write, onto), matrix_multiply(f.read, mean->section),
                   matrix_multiply(f.write_second, onto),
                   matrix_multiply(f.read_second, mean->section)};
}

static frame frame_of_all_weights(algebra algebra, const problem *p) {
    matrix *first = before_zeros(matrix_identity(algebra, p->features.count), second_count(p));
    matrix *second = after_zeros(p->features.count, matrix_identity(algebra, second_count(p)));
    return (frame){first, first, second, second};
}

/* Row o picks a state of step o, times minus the coefficient if `negates`. */
static matrix *times(sample_factor factor, bool negates, const step_list *steps,
                     const matrix *picker) {
    algebra algebra = picker->algebra;
    if (factor == NO_TERM)
        return matrix_empty(algebra, picker->rows, picker->columns);
    double sign = (factor == MINUS_ONE || factor == MINUS_RHO) != negates ? -1 : 1;
    matrix *picks = matrix_scale(matrix_of_number(algebra, (number){sign, nullptr}), picker);
    return factor == PLUS_RHO || factor == MINUS_RHO ? matrix_scale_rows(steps->ratio, picks)
                                                     : picks;
}

/* A row for each state's features and, below those, one for what its second weights see. */
static matrix *state_table(const problem *p, const matrix *of_weights, const matrix *of_second) {
    algebra algebra = of_weights->algebra;
    size_t states = p->model->states;
    uint32_t *all = NEW(algebra.job, uint32_t, states);
    for (uint32_t state = 0; state < states; state++)
        all[state] = state;
    const matrix *features = feature_matrix(algebra, &p->features, all, states);
    const matrix *second =
        p->rule->has_second_weights ? features : matrix_ones(algebra, states, second_count(p));
    return matrix_stack(matrix_multiply(features, of_weights),
                        matrix_multiply(matrix_compress(second), of_second));
}

static matrix *second_decay(algebra algebra, const problem *p) {
    return matrix_scale(problem_parameter(algebra, p, OPTION_ETA),
                        problem_parameter(algebra, p, OPTION_REGULARIZATION));
}

static double *lengths_of_own_rows(const matrix *table, const step_list *steps) {
    double *lengths = NEW(table->algebra.job, double, steps->count);
    for (size_t o = 0; o < steps->count; o++)
        lengths[o] = matrix_row_length(table, steps->state[o]);
    return lengths;
}

/* The first term reads minus delta, and the second reads g. See linear_update. */
static void put_factors(const problem *p, const step_list *steps, frame f, jump_system *s) {
    algebra algebra = steps->ratio->algebra;
    const linear_update *u = &p->rule->linear;
    const matrix *eta = problem_parameter(algebra, p, OPTION_ETA);
    const matrix *now = matrix_picker(algebra, steps->state, steps->count, p->model->states);
    const matrix *next =
        matrix_scale(problem_parameter(algebra, p, OPTION_DISCOUNT),
                     matrix_picker(algebra, steps->next, steps->count, p->model->states));
    if (!p->has_reward_rate)
        next = matrix_scale_rows(steps->goes_on, next);
    const matrix *none = times(NO_TERM, false, steps, now);
    const matrix *write = state_table(p, f.write, f.write_second);
    const matrix *read = state_table(p, f.read, f.read_second);
    s->size = f.read->columns;
    s->rank = u->guess_x || u->guess_y || u->second_guess ? 2 : 1;
    s->left = NEW(algebra.job, matrix *, s->rank);
    s->right = NEW(algebra.job, matrix *, s->rank);
    s->left[0] =
        matrix_multiply(matrix_beside(times(u->error_x, false, steps, now),
                                      matrix_scale(eta, times(u->second_error, false, steps, now))),
                        write);
    s->right[0] = matrix_multiply(
        matrix_beside(matrix_subtract(now, next), p->has_reward_rate ? now : none), read);
    if (algebra.field == DOUBLES)
        s->uncancelled = lengths_of_own_rows(read, steps);
    if (s->rank == 2) {
        s->left[1] = matrix_multiply(
            matrix_beside(matrix_add(times(u->guess_x, true, steps, now),
                                     times(u->guess_y, true, steps, next)),
                          matrix_scale(eta, times(u->second_guess, true, steps, now))),
            write);
        s->right[1] = matrix_multiply(matrix_beside(none, now), read);
    }
    s->decay =
        matrix_scale(second_decay(algebra, p), matrix_row_sums(matrix_transpose(f.write_second)));
}

/* The nodes are the states from which the steps start. Without `mean`, x is all the weights. */
static jump_system system_of(const problem *p, const step_list *steps, const dynamics *mean) {
    algebra algebra = steps->ratio->algebra;
    job *job = algebra.job;
    jump_system s = {.outcomes = steps->count,
                     .from = NEW(job, uint32_t, steps->count),
                     .to = NEW(job, uint32_t, steps->count),
                     .probability = steps->probability};
    uint32_t *node = NEW(job, uint32_t, p->model->states);
    for (size_t o = 0; o < steps->count; o++) {
        s.nodes += o == 0 || steps->state[o] != steps->state[o - 1];
        s.from[o] = node[steps->state[o]] = (uint32_t)s.nodes - 1;
    }
    for (size_t o = 0; o < steps->count; o++)
        s.to[o] = node[steps->next[o]];
    if (p->rule->is_custom)
        put_custom_factors(p, steps, mean, &s);
    else
        put_factors(p, steps, mean ? frame_of_dynamics(p, mean) : frame_of_all_weights(algebra, p),
                    &s);
    return s;
}

static jump_system recurrent_part(const problem *p, const dynamics *mean) {
    algebra algebra = mean->basis->algebra;
    const chain *c = p->chain;
    step_list steps = steps_from(algebra, p->model, c->states, c->state_count, restarts_matter(p));
    jump_system s = system_of(p, &steps, mean);
    if (!p->settings.iid)
        return s;
    const matrix *shares = matrix_pick_rows(state_distribution(algebra, c), s.from, s.outcomes);
    s.probability = matrix_dense(matrix_scale_rows(shares, s.probability));
    s.nodes = 1;
    s.from = s.to = NEW(algebra.job, uint32_t, s.outcomes);
    return s;
}

/* The steps among transient states that a run can take again and again. */
static step_list transient_cycles(algebra algebra, const problem *p) {
    job *job = algebra.job;
    const model *m = p->model;
    uint32_t *states = NEW(job, uint32_t, p->chain->transient_count);
    size_t count = 0;
    for (uint32_t state = 0; state < m->states; state++)
        if (p->chain->reachable[state] && !p->chain->visited[state])
            states[count++] = state;
    step_list all = steps_from(algebra, m, states, count, true);
    graph g = {m->states, NEW(job, size_t, m->states + 1), all.next};
    for (size_t o = 0; o < all.count; o++)
        g.first[all.state[o] + 1]++;
    for (size_t state = 0; state < m->states; state++)
        g.first[state + 1] += g.first[state];
    const uint32_t *component = graph_components(job, &g).of_node;
    uint32_t *kept = NEW(job, uint32_t, all.count);
    count = 0;
    for (uint32_t o = 0; o < all.count; o++)
        if (component[all.state[o]] == component[all.next[o]])
            kept[count++] = o;
    return steps_picked(&all, kept, count);
}

static bool can_leave_visited_span(algebra algebra, const problem *p) {
    uint32_t *states = NEW(algebra.job, uint32_t, p->model->states);
    size_t count = 0;
    for (uint32_t state = 0; state < p->model->states; state++)
        if (p->chain->reachable[state])
            states[count++] = state;
    return visited_span(algebra, p).rank <
           feature_span_of(algebra, &p->features, states, count).rank;
}

/* What transient states leave of h outside the visited features' span only decays. */
static jump_system decay_alone(algebra algebra, const problem *p) {
    uint32_t *node = NEW(algebra.job, uint32_t, 1);
    return (jump_system){
        1, 1, 1, 0, node, node, matrix_ones(algebra, 1, 1), .decay = second_decay(algebra, p)};
}

jump_parts problem_jumps(const problem *p, const dynamics *mean) {
    algebra algebra = mean->basis->algebra;
    jump_parts parts = {};
    if (mean->size)
        parts.part[parts.count++] = recurrent_part(p, mean);
    if (p->settings.iid || !p->chain->transient_count)
        return parts;
    step_list cycles = transient_cycles(algebra, p);
    if (cycles.count) {
        parts.part[parts.count] = system_of(p, &cycles, nullptr);
        parts.part[parts.count++].is_transient = true;
    }
    bool decays =
        p->settings.regularization.value != 0 || problem_varied(p) == OPTION_REGULARIZATION;
    if (decays && can_leave_visited_span(algebra, p))
        parts.part[parts.count++] = decay_alone(algebra, p);
    return parts;
}
