#include "model/chain.h"

#include "base/graph.h"

#include <flint/ulong_extras.h>
#include <stdlib.h>

enum { MOST_CLASSES_SHOWN = 4 };

/* The states that `included` marks (nullptr for all), joined once as the policy moves. One more
 * node, the last, stands between an episode's end and the start states. */
static graph policy_graph(job *job, const model *m, policy_weight *policy, const bool *included) {
    graph g = {m->states + 1, NEW(job, size_t, m->states + 2),
               NEW(job, uint32_t, m->probability.count + m->states)};
    uint32_t *last_source = NEW(job, uint32_t, g.nodes); /* counted from 1 */
    size_t edges = 0, most_targets = m->done ? g.nodes : m->states;
    for (uint32_t state = 0; state < m->states; state++) {
        for (size_t pair = state * m->actions; pair < (state + 1) * m->actions; pair++) {
            if ((included && !included[state]) || edges - g.first[state] == most_targets ||
                !(policy(m, pair).value > 0))
                continue;
            for (size_t k = m->first[pair], end = m->first[pair + 1]; k < end; k++) {
                uint32_t next = g.target[edges] =
                    model_done(m, k) ? (uint32_t)m->states : m->next[k];
                edges += last_source[next] != state + 1;
                last_source[next] = state + 1;
            }
        }
        g.first[state + 1] = edges;
    }
    for (uint32_t state = 0; state < m->states; state++)
        if (model_start(m, state).value > 0)
            g.target[edges++] = state;
    g.first[g.nodes] = edges;
    return g;
}

/* The period of the closed class of `root`. Sets the `time` of each of its nodes to the number of
 * steps, plus 1, of some path from the root. A restart takes no step of its own. */
static size_t class_period(const graph *g, uint32_t root, uint32_t *time, uint32_t *queue) {
    size_t period = 0;
    time[root] = 1;
    queue[0] = root;
    for (size_t head = 0, tail = 1; head < tail && period != 1; head++) {
        uint32_t node = queue[head];
        uint32_t arrival = time[node] + (node + 1 < g->nodes);
        for (size_t edge = g->first[node]; edge < g->first[node + 1]; edge++) {
            uint32_t next = g->target[edge];
            if (time[next]) {
                period = n_gcd((size_t)labs((long)arrival - (long)time[next]), period);
            } else {
                time[next] = arrival;
                queue[tail++] = next;
            }
        }
    }
    return period;
}

static classes classes_new(job *job, size_t states) {
    return (classes){0, NEW(job, size_t, states + 1), NEW(job, uint32_t, states)};
}

/* The closed classes among the `included` states, by their first state. Over `stride` steps, a
 * class of period h falls into gcd(h, stride) cyclic parts. */
static void find_closed_classes(job *job, const graph *g, const bool *included, size_t stride,
                                classes *found) {
    components parts = graph_components(job, g);
    uint32_t *time = NEW(job, uint32_t, g->nodes);
    uint32_t *queue = NEW(job, uint32_t, g->nodes);
    size_t listed = 0;
    for (uint32_t state = 0; state + 1 < g->nodes; state++) {
        uint32_t part = parts.of_node[state];
        if (!included[state] || !parts.closed[part] || parts.members[parts.first[part]] != state)
            continue;
        size_t phases = stride > 1 ? n_gcd(class_period(g, state, time, queue), stride) : 1;
        for (size_t phase = 0; phase < phases; phase++) {
            for (size_t k = parts.first[part]; k < parts.first[part + 1]; k++)
                if (parts.members[k] + 1 < g->nodes &&
                    time[parts.members[k]] % phases == (phase + 1) % phases)
                    found->members[listed++] = parts.members[k];
            found->first[++found->count] = listed;
        }
    }
}

static void follow_trajectory(job *job, chain *c) {
    const model *m = c->model;
    job_mark_t mark = job_mark(job);
    graph g = policy_graph(job, m, model_behavior, nullptr);
    uint32_t *distance = graph_distances(job, &g, (uint32_t)m->states);
    for (size_t state = 0; state < m->states; state++)
        c->reachable[state] = distance[state] != UNREACHED;
    find_closed_classes(job, &g, c->reachable, 1, &c->closed);
    job_release(job, mark);
}

static void follow_sampling(chain *c) {
    const model *m = c->model;
    for (size_t k = 0; k < m->sampling.count; k++)
        c->reachable[m->samples_pairs ? k / m->actions : k] |= m->sampling.value[k] > 0;
    c->closed.count = 1;
    for (uint32_t state = 0; state < m->states; state++)
        if (c->reachable[state])
            c->closed.members[c->closed.first[1]++] = state;
}

chain *chain_new(job *job, const model *m) {
    chain *c = NEW(job, chain, 1);
    c->model = m;
    c->reachable = NEW(job, bool, m->states);
    c->visited = NEW(job, bool, m->states);
    c->closed = classes_new(job, m->states);
    if (m->sampling.count)
        follow_sampling(c);
    else
        follow_trajectory(job, c);
    size_t visited_count = c->closed.first[c->closed.count];
    for (size_t k = 0; k < visited_count; k++)
        c->visited[c->closed.members[k]] = true;
    c->states = NEW(job, uint32_t, visited_count);
    c->pairs = NEW(job, uint32_t, visited_count * m->actions);
    for (uint32_t state = 0; state < m->states; state++) {
        c->transient_count += c->reachable[state] && !c->visited[state];
        if (!c->visited[state])
            continue;
        c->states[c->state_count++] = state;
        for (size_t pair = state * m->actions; pair < (state + 1) * m->actions; pair++)
            if (model_behavior(m, pair).value > 0)
                c->pairs[c->pair_count++] = (uint32_t)pair;
    }
    return c;
}

bool *chain_sampled_pairs(job *job, const chain *c) {
    bool *sampled = NEW(job, bool, model_pairs(c->model));
    for (size_t i = 0; i < c->pair_count; i++)
        sampled[c->pairs[i]] = true;
    return sampled;
}

void chain_require_one_class(job *job, const chain *c) {
    if (c->closed.count > 1)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s: start: the behaviour can settle in any of %zu closed classes, %s, so there "
                 "is no one sampling distribution; give a `start` inside one of them",
                 c->model->source, c->closed.count, classes_label(job, c->model, &c->closed));
}

size_t chain_period(job *job, const chain *c) {
    if (c->model->sampling.count)
        return 1;
    job_mark_t mark = job_mark(job);
    graph g = policy_graph(job, c->model, model_behavior, c->visited);
    size_t period = class_period(&g, c->closed.members[0], NEW(job, uint32_t, g.nodes),
                                 NEW(job, uint32_t, g.nodes));
    job_release(job, mark);
    return period;
}

size_t chain_uncovered_pair(const chain *c) {
    const model *m = c->model;
    for (size_t pair = 0; pair < model_pairs(m); pair++)
        if (c->reachable[pair / m->actions] && model_target(m, pair).value > 0 &&
            model_behavior(m, pair).value == 0)
            return pair;
    return SIZE_MAX;
}

static bool same_policy_in(const model *m, size_t state) {
    size_t first = state * m->actions, pair = first;
    while (pair < first + m->actions &&
           number_compare(model_target(m, pair), model_behavior(m, pair)) == 0)
        pair++;
    if (pair == first + m->actions)
        return true;
    fmpq *ratios = _fmpq_vec_init((slong)m->actions);
    bool is_same = importance_ratios(m, state, ratios);
    for (size_t action = 0; action < m->actions; action++)
        is_same &= fmpq_is_one(ratios + action) || model_behavior(m, first + action).value == 0;
    _fmpq_vec_clear(ratios, (slong)m->actions);
    return is_same;
}

bool chain_follows_target(const chain *c) {
    for (size_t i = 0; i < c->state_count; i++)
        if (!same_policy_in(c->model, c->states[i]))
            return false;
    return true;
}

bool chain_is_on_policy(const chain *c) {
    return !c->model->sampling.count && chain_follows_target(c);
}

classes chain_target_classes(job *job, const chain *c, size_t stride) {
    classes found = classes_new(job, c->state_count);
    job_mark_t mark = job_mark(job);
    graph g = policy_graph(job, c->model, model_target, c->visited);
    find_closed_classes(job, &g, c->visited, stride, &found);
    job_release(job, mark);
    return found;
}

static bool may_end_episode(const model *m, size_t state) {
    for (size_t pair = state * m->actions; pair < (state + 1) * m->actions; pair++)
        for (size_t k = m->first[pair]; k < m->first[pair + 1]; k++)
            if (model_done(m, k) && model_target(m, pair).value > 0)
                return true;
    return false;
}

bool chain_target_always_ends(job *job, const chain *c) {
    classes closed = chain_target_classes(job, c, 1);
    for (size_t i = 0; i < closed.count; i++) {
        size_t k = closed.first[i];
        while (k < closed.first[i + 1] && !may_end_episode(c->model, closed.members[k]))
            k++;
        if (k == closed.first[i + 1])
            return false;
    }
    return true;
}

const char *classes_label(job *job, const model *m, const classes *list) {
    const char *text = "";
    for (size_t i = 0; i < list->count; i++) {
        if (i == MOST_CLASSES_SHOWN)
            return job_format(job, "%s and %zu more", text, list->count - i);
        const char *separator = i + 1 == list->count ? " and " : ", ";
        text = job_format(job, "%s%s{%s}", text, i ? separator : "",
                          states_label(job, m, list->members + list->first[i],
                                       list->first[i + 1] - list->first[i]));
    }
    return text;
}

void put_classes(value *parent, const char *key, const model *m, const classes *list) {
    value *all = put_list(parent, key);
    for (size_t i = 0; i < list->count; i++) {
        value *members = put_list(all, nullptr);
        for (size_t k = list->first[i]; k < list->first[i + 1]; k++)
            put_state(members, nullptr, m, list->members[k]);
    }
}
