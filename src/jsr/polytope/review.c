/* If a product beats the target, the polytope grows for ever along it. So the paths to the longest
 * and the newest vertices come to end in that product. */
#include "jsr/polytope/polytope.h"

#include <math.h>

enum { LONGEST_PATH = 2000, NEWEST_TRIED = 3 };
static const double LEAST_IMPROVEMENT = 1e-12, SHARE_OF_WORK = 0.15;

typedef struct path {
    size_t length;
    uint32_t *factors; /* the last `length` of LONGEST_PATH */
    double *misses;    /* misses[k]: how far the vertex k + 1 steps back is from being parallel */
} path;

/* The squared sine of the angle between two vertices, at the best phase. */
static double miss_between(const hull *h, size_t first, size_t second) {
    const double *x = hull_vertex(h, first), *y = hull_vertex(h, second);
    double real = 0, imaginary = 0;
    for (size_t i = 0; i < h->width; i++)
        real += x[i] * y[i];
    for (size_t i = h->size; i < h->width; i++)
        imaginary += x[i] * y[i - h->size] - x[i - h->size] * y[i];
    double cosine = hypot(real, imaginary) * h->inverse_lengths[first] * h->inverse_lengths[second];
    return 1 - cosine * cosine;
}

static void trace(const polytope *p, size_t end, path *back) {
    size_t matrices = p->frame->set.count;
    back->length = 0;
    for (size_t v = end; p->sources[v] != NO_SOURCE && back->length < LONGEST_PATH;) {
        back->factors[LONGEST_PATH - 1 - back->length] = (uint32_t)(p->sources[v] % matrices);
        v = p->sources[v] / matrices;
        /* Only a return that is longer than its start can show growth. */
        bool has_grown = p->hull.inverse_lengths[end] < p->hull.inverse_lengths[v];
        back->misses[back->length++] = miss_between(&p->hull, end, v) + (has_grown ? 0 : 1);
    }
}

static double rate_seconds(size_t size, size_t length) {
    double n = (double)size;
    return (double)(length + 20) * (n * n * n * 1e-10 + 3e-8) + n * n * 2e-7;
}

/* Tries the stretches of the path that come nearest to closing, for as long as `work` lasts. */
static void try_returns(job *job, polytope *p, path *back, double work, product *best) {
    const matrix_set *set = &p->frame->set;
    for (size_t tried = 0; tried < back->length && job_time_left(job) > 0; tried++) {
        size_t nearest = 0;
        for (size_t k = 1; k < back->length; k++)
            nearest = back->misses[k] < back->misses[nearest] ? k : nearest;
        back->misses[nearest] = INFINITY;
        size_t length = nearest + 1;
        double cost = rate_seconds(set->size, length);
        if ((work -= cost) < 0)
            return;
        p->work += cost;
        p->review_work += cost;
        product found = product_new(job, set, back->factors + LONGEST_PATH - length, length);
        if (found.rate > best->rate * (1 + LEAST_IMPROVEMENT))
            *best = found;
        else
            job_free(job, found.factors);
    }
}

product polytope_review(job *job, polytope *p) {
    const hull *h = &p->hull;
    product best = {.rate = p->rate_to_beat};
    path back = {0, NEW(job, uint32_t, LONGEST_PATH), NEW(job, double, LONGEST_PATH)};
    size_t longest = 0;
    for (size_t v = 1; v < h->count; v++)
        longest = h->inverse_lengths[v] < h->inverse_lengths[longest] ? v : longest;
    for (size_t k = 0; k <= NEWEST_TRIED && k < h->count; k++) {
        trace(p, k == 0 ? longest : h->count - k, &back);
        try_returns(job, p, &back, (SHARE_OF_WORK * p->work - p->review_work) / 2, &best);
    }
    job_free(job, back.factors);
    job_free(job, back.misses);
    p->rate_to_beat = best.rate;
    return best;
}
