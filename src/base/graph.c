#include "base/graph.h"

#include <string.h>

static uint32_t *unreached_nodes(job *job, size_t count) {
    return memset(NEW(job, uint32_t, count), 0xFF, count * sizeof(uint32_t));
}

/* Tarjan's algorithm with its own stack, since a path may be a million nodes long. */
typedef struct search {
    const graph *graph;
    components *found;
    uint32_t *order, *lowest; /* order counts from 1; 0 is a node not yet seen */
    uint32_t *path, *open;    /* `open` holds the nodes that have no component yet */
    size_t *next_edge;
    size_t seen, depth, open_count;
} search;

static void enter(search *s, uint32_t node) {
    s->order[node] = s->lowest[node] = (uint32_t)++s->seen;
    s->next_edge[s->depth] = s->graph->first[node];
    s->path[s->depth++] = node;
    s->open[s->open_count++] = node;
}

static void leave(search *s, uint32_t node) {
    s->depth--;
    if (s->lowest[node] == s->order[node]) {
        do
            s->found->of_node[s->open[--s->open_count]] = (uint32_t)s->found->count;
        while (s->open[s->open_count] != node);
        s->found->count++;
    } else if (s->lowest[node] < s->lowest[s->path[s->depth - 1]]) {
        s->lowest[s->path[s->depth - 1]] = s->lowest[node];
    }
}

static void explore(search *s, uint32_t root) {
    enter(s, root);
    while (s->depth) {
        uint32_t node = s->path[s->depth - 1];
        size_t edge = s->next_edge[s->depth - 1];
        size_t end = s->graph->first[node + 1];
        for (; edge < end && s->order[s->graph->target[edge]]; edge++) {
            uint32_t next = s->graph->target[edge];
            if (s->order[next] < s->lowest[node] && s->found->of_node[next] == UNREACHED)
                s->lowest[node] = s->order[next];
        }
        s->next_edge[s->depth - 1] = edge + 1;
        if (edge < end)
            enter(s, s->graph->target[edge]);
        else
            leave(s, node);
    }
}

static void list_members(job *job, const graph *g, components *found) {
    found->first = NEW(job, size_t, found->count + 2);
    found->members = NEW(job, uint32_t, g->nodes);
    found->closed = memset(NEW(job, bool, found->count), true, found->count);
    for (size_t node = 0; node < g->nodes; node++)
        found->first[found->of_node[node] + 2]++;
    for (size_t c = 0; c < found->count; c++)
        found->first[c + 2] += found->first[c + 1];
    for (uint32_t node = 0; node < g->nodes; node++) {
        uint32_t c = found->of_node[node];
        found->members[found->first[c + 1]++] = node;
        for (size_t edge = g->first[node]; edge < g->first[node + 1] && found->closed[c]; edge++)
            found->closed[c] = found->of_node[g->target[edge]] == c;
    }
}

components graph_components(job *job, const graph *g) {
    components found = {.of_node = unreached_nodes(job, g->nodes)};
    job_mark_t mark = job_mark(job);
    search s = {.graph = g,
                .found = &found,
                .order = NEW(job, uint32_t, g->nodes),
                .lowest = NEW(job, uint32_t, g->nodes),
                .path = NEW(job, uint32_t, g->nodes),
                .open = NEW(job, uint32_t, g->nodes),
                .next_edge = NEW(job, size_t, g->nodes)};
    for (uint32_t node = 0; node < g->nodes; node++)
        if (!s.order[node])
            explore(&s, node);
    job_release(job, mark);
    list_members(job, g, &found);
    return found;
}

uint32_t *graph_distances(job *job, const graph *g, uint32_t source) {
    uint32_t *distance = unreached_nodes(job, g->nodes);
    uint32_t *queue = NEW(job, uint32_t, g->nodes);
    distance[source] = 0;
    queue[0] = source;
    for (size_t head = 0, tail = 1; head < tail && tail < g->nodes; head++) {
        uint32_t node = queue[head];
        for (size_t edge = g->first[node]; edge < g->first[node + 1]; edge++) {
            uint32_t next = g->target[edge];
            if (distance[next] == UNREACHED) {
                distance[next] = distance[node] + 1;
                queue[tail++] = next;
            }
        }
    }
    job_free(job, queue);
    return distance;
}
