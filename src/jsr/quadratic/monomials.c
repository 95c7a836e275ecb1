#include "jsr/quadratic/monomials.h"

#include <math.h>
#include <string.h>

/* A monomial is its parent, of one degree less, times its last variable. */
typedef struct level {
    size_t count;
    uint32_t *parent, *last;
    uint32_t *times; /* at parent * variables + variable: their product, in this level */
} level;

struct monomials {
    size_t variables, degree;
    level *levels; /* up to twice the degree */
};

double monomial_count(size_t variables, size_t degree) {
    double count = 1;
    for (size_t k = 1; k <= degree; k++)
        count = count * (double)(variables + k - 1) / (double)k;
    return count;
}

static level next_level(job *job, size_t n, size_t degree, const level *below) {
    size_t count = (size_t)monomial_count(n, degree);
    level next = {0, NEW(job, uint32_t, count), NEW(job, uint32_t, count),
                  NEW(job, uint32_t, below->count *n)};
    for (uint32_t i = 0; i < n; i++)
        for (uint32_t p = 0; p < below->count && below->last[p] <= i; p++) {
            next.parent[next.count] = p;
            next.last[next.count] = i;
            next.times[p * n + i] = (uint32_t)next.count++;
        }
    for (size_t p = 0; p < below->count; p++)
        for (size_t i = 0; i < below->last[p]; i++)
            next.times[p * n + i] =
                next.times[below->times[below->parent[p] * n + i] * n + below->last[p]];
    return next;
}

monomials *monomials_new(job *job, size_t variables, size_t degree) {
    monomials *m = NEW(job, monomials, 1);
    *m = (monomials){variables, degree, NEW(job, level, 2 * degree + 1)};
    m->levels[0] =
        (level){1, NEW(job, uint32_t, 1), NEW(job, uint32_t, 1), NEW(job, uint32_t, variables)};
    for (size_t k = 1; k <= 2 * degree; k++)
        m->levels[k] = next_level(job, variables, k, m->levels + k - 1);
    return m;
}

/* By the product rule, (p x_i)' = p' (x_i + step (G x)_i) + p (G x)_i, so nothing cancels. */
void lift_generator(job *job, const monomials *m, double step, const double *generator,
                    double *lifted) {
    size_t n = m->variables, size = m->levels[m->degree].count;
    job_mark_t mark = job_mark(job);
    const double *below = generator;
    for (const level *l = m->levels + 2; l <= m->levels + m->degree; l++) {
        double *rows = NEW(job, double, l->count * l->count);
        for (size_t r = 0; r < l->count; r++) {
            size_t parent = l->parent[r], i = l->last[r];
            double *row = rows + r * l->count;
            for (size_t q = 0; q < l[-1].count; q++) {
                double change = below[parent * l[-1].count + q];
                row[l->times[q * n + i]] += change;
                for (size_t j = 0; j < n; j++)
                    row[l->times[q * n + j]] +=
                        (step * change + (q == parent)) * generator[i * n + j];
            }
        }
        below = rows;
    }
    memcpy(lifted, below, size * size * sizeof *lifted);
    job_release(job, mark);
}

double *euclidean_factor(job *job, const monomials *m) {
    size_t size = m->levels[m->degree].count;
    double *factor = NEW(job, double, size *size);
    for (size_t r = 0; r < size; r++) {
        double multinomial = 1, repeats = 0;
        for (size_t k = m->degree, at = r, previous = SIZE_MAX; k > 0; k--) {
            repeats = m->levels[k].last[at] == previous ? repeats + 1 : 1;
            multinomial *= (double)k / repeats;
            previous = m->levels[k].last[at];
            at = m->levels[k].parent[at];
        }
        factor[r * size + r] = sqrt(multinomial);
    }
    return factor;
}

static size_t multiply_monomials(const monomials *m, size_t a, size_t b) {
    for (size_t k = m->degree; k > 0; b = m->levels[k--].parent[b])
        a = m->levels[2 * m->degree - k + 1].times[a * m->variables + m->levels[k].last[b]];
    return a;
}

/* Each pair of monomials is swapped for the first pair that has the same product. */
sdp_swap *vanishing_forms(job *job, const monomials *m, size_t *count) {
    size_t size = m->levels[m->degree].count;
    sdp_swap *swaps = NEW(job, sdp_swap, size * (size + 1) / 2);
    size_t *first_pair = NEW(job, size_t, m->levels[2 * m->degree].count); /* 1 + its entry */
    *count = 0;
    for (uint32_t a = 0; a < size; a++)
        for (uint32_t b = 0; b <= a; b++) {
            size_t *first = first_pair + multiply_monomials(m, a, b);
            if (*first)
                swaps[(*count)++] = (sdp_swap){
                    {a, b}, {(uint32_t)((*first - 1) / size), (uint32_t)((*first - 1) % size)}};
            else
                *first = 1 + a * size + b;
        }
    job_free(job, first_pair);
    return swaps;
}
