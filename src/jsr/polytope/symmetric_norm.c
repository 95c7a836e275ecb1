/* min sum |weight| with sum weight * vertex = x, by a primal simplex method.
 *
 * A column is a vertex times a sign or a phase, chosen as it enters. So every basis is feasible,
 * each step gives a bound, and one step may carry several weights through zero. Steps look only at
 * a small pool of vertices; a scan of them all refills it, and bounds the norm from below. */
#include "jsr/polytope/simplex.h"

enum { STEPS_PER_WIDTH = 80 };
static const double LEAST_GAIN = 1e-12; /* of a column, to enter */
static const double LEAST_POOL_GAIN =
    1e-7; /* less may be rounding, and hide a larger one outside */

static void add_to_pool(const hull *h, simplex *s, size_t vertex) {
    if (s->pool.count == s->pool_capacity)
        s->pool.count = 0;
    s->pool_vertices[s->pool.count] = (uint32_t)vertex;
    panels_append(s->pool_panels, s->width, s->pool.count++, hull_vertex(h, vertex));
}

static scored_point price(simplex *s, const panel_list *list, size_t first, size_t step,
                          const double *y) {
    size_t priced = list->count / step;
    s->operations += (double)(priced * (s->width * (list->is_complex ? 2 : 1) + 4));
    return panels_best(list, first, step, y);
}

/* Finds the best of all vertices. The best of each of several shares joins the pool, if it scores
 * above `least`: nearly as good as the best few of all, and it needs no sorting. */
static scored_point scan(const hull *h, simplex *s, const panel_list *all, const double *y,
                         double least) {
    size_t shares = 2 * s->width;
    scored_point best = {0, 0};
    for (size_t share = 0; share < shares && share * PANEL < h->count; share++) {
        scored_point found = price(s, all, share, shares, y);
        if (found.score > least)
            add_to_pool(h, s, found.index);
        if (found.score > best.score)
            best = found;
    }
    return best;
}

static double weight_sum(const simplex *s) {
    double sum = 0;
    for (size_t i = 0; i < s->width; i++)
        sum += s->weights[i];
    return sum;
}

/* The vertex to enter next. A look at all of them raises the bound `lower`. */
static scored_point choose(const hull *h, simplex *s, norm_question asked, double *lower) {
    panel_list all = {h->panels, h->size, h->count, s->pool.is_complex};
    bool uses_pool = h->count > 8 * s->width;
    double value = dot(s->width, s->dual, asked.point);
    if (uses_pool && s->pool.count > 0) {
        scored_point best = price(s, &s->pool, 0, 1, s->dual);
        /* The pool is left once it has too little to give, for its phases never run out. */
        if (best.score > 1 + LEAST_POOL_GAIN &&
            !is_settled_outside(asked, value / best.score, value))
            return (scored_point){s->pool_vertices[best.index], best.score};
    }
    scored_point best =
        uses_pool ? scan(h, s, &all, s->dual, 1 + LEAST_GAIN) : price(s, &all, 0, 1, s->dual);
    *lower = fmax(*lower, value / best.score);
    return best;
}

/* Steps until the question is answered, or no column helps. False if rounding is to blame. */
static bool descend(const hull *h, simplex *s, norm_question asked, pace pace, combination *found) {
    double lower = 0;
    size_t step = 0;
    for (; step < STEPS_PER_WIDTH * s->width; step++) {
        if (pace == CAREFUL && !simplex_refactor(h, s, asked.point))
            break;
        double upper = weight_sum(s);
        if (s->pool.is_complex && step % 8 == 0 && upper < 1.02 * asked.inside)
            upper = simplex_terms(s, found);
        if (upper <= asked.inside) {
            simplex_measure(h, s, asked.point, found);
            if (found->norm <= asked.inside)
                return true;
        }
        scored_point best = choose(h, s, asked, &lower);
        if (is_settled_outside(asked, lower, upper) || !(best.score > 1 + LEAST_GAIN) ||
            !simplex_enter(h, s, best.index, s->dual))
            break;
    }
    if (pace == CAREFUL)
        simplex_refactor(h, s, asked.point);
    simplex_measure(h, s, asked.point, found);
    asked.accuracy *= 1.01; /* the measured norm differs from `upper` by rounding */
    return is_answered(asked, lower, found->norm) ||
           (s->pool.is_complex && step == STEPS_PER_WIDTH * s->width);
}

double symmetric_norm(const hull *h, simplex *s, norm_question asked, combination *found) {
    s->operations = 0;
    s->pool.count = 0;
    simplex_start(h, s, asked.point);
    for (size_t k = 0; k < found->count; k++)
        add_to_pool(h, s, found->terms[k].vertex);
    if (found->count == 0) {
        /* Points near the boundary are mostly near a vertex, and this one step settles them. */
        panel_list directions = {h->panels, h->size, h->count, s->pool.is_complex,
                                 h->inverse_lengths};
        simplex_enter(h, s, scan(h, s, &directions, asked.point, 0).index, asked.point);
    }
    if (!descend(h, s, asked, FAST, found)) {
        simplex_start(h, s, asked.point);
        descend(h, s, asked, CAREFUL, found);
    }
    return s->operations;
}
