#include "model/end_components.h"

#include "base/graph.h"

/* One more node, the last, is an episode's end. */
static size_t node_after(const model *m, size_t outcome) {
    return model_done(m, outcome) ? m->states : m->next[outcome];
}

static components components_of(job *job, const model *m, bool restarts, const bool *pairs) {
    graph g = {m->states + 1, NEW(job, size_t, m->states + 2),
               NEW(job, uint32_t, m->probability.count + m->states)};
    size_t edges = 0;
    for (size_t pair = 0; pair < model_pairs(m); pair++) {
        for (size_t k = m->first[pair]; pairs[pair] && k < m->first[pair + 1]; k++)
            g.target[edges++] = (uint32_t)node_after(m, k);
        g.first[pair / m->actions + 1] = edges;
    }
    for (uint32_t state = 0; restarts && state < m->states; state++)
        if (model_start(m, state).value > 0)
            g.target[edges++] = state;
    g.first[g.nodes] = edges;
    return graph_components(job, &g);
}

/* A restart is no choice, so every start state counts as an outcome. */
static bool restart_leaves(const model *m, const components *parts) {
    for (size_t state = 0; state < m->states; state++)
        if (model_start(m, state).value > 0 && parts->of_node[state] != parts->of_node[m->states])
            return true;
    return false;
}

/* A pair that can leave its strongly connected component is in no end component. */
size_t keep_end_components(job *job, const model *m, bool restarts, bool *pairs) {
    size_t count = 0;
    for (bool has_dropped = true; has_dropped;) {
        job_poll(job);
        job_mark_t mark = job_mark(job);
        components parts = components_of(job, m, restarts, pairs);
        bool *is_counted = NEW(job, bool, parts.count);
        bool end_leaves = restart_leaves(m, &parts);
        has_dropped = false;
        count = 0;
        for (size_t pair = 0; pair < model_pairs(m); pair++) {
            uint32_t part = parts.of_node[pair / m->actions];
            for (size_t k = m->first[pair]; pairs[pair] && k < m->first[pair + 1]; k++)
                if (parts.of_node[node_after(m, k)] != part || (end_leaves && model_done(m, k))) {
                    pairs[pair] = false;
                    has_dropped = true;
                }
            count += pairs[pair] && !is_counted[part];
            is_counted[part] |= pairs[pair];
        }
        job_release(job, mark);
    }
    return count;
}
