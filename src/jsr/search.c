/* Gripenberg's branch and bound: a product that attains the JSR has a rotation whose every prefix
 * has a norm of at least the JSR to the power of its length, so any other prefix is cut. Where too
 * many remain, a beam goes on with those of the largest norms and a spread of the rest. */
#include "jsr/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BEAMS = 2, MOST_SQUARINGS = 8, LARGEST_NONNEGATIVE = 32, LARGEST_SIGNED = 200 };
static const double BEAM_BYTES = 1e8, LEAST_PARALLEL_WORK = 0.005;

typedef struct link {
    uint32_t parent, factor;
} link;

typedef struct child {
    double norm; /* Frobenius's, squared */
    uint32_t index;
} child;

typedef struct beam {
    const matrix_set *set;
    shortlist *list;
    size_t width, depth;
    double work;
    bool was_cut, is_complete;

    job *job;
    size_t length, parent_count, child_count;
    double log_scale; /* the products are those stored times its exponential */
    double *parents, *products, *squares;
    child *children;
    link *links; /* `width` for each length */
    uint32_t *factors;
} beam;

static double multiply_seconds(size_t size) {
    double n = (double)size;
    return 1e-8 + 1e-9 * n * n + n * n * n * (size < 7 ? 4e-10 : 1e-10);
}

static double child_seconds(size_t size) { return 1e-7 + 3 * multiply_seconds(size); }

static double squared_norm(const double *a, size_t count) {
    double sum = 0;
    for (size_t at = 0; at < count; at++)
        sum += a[at] * a[at];
    return sum;
}

/* Far cheaper than eigenvalues: radius(A)^m <= |A^m|. */
static bool may_reach(beam *b, const double *a, double radius) {
    size_t size = b->set->size;
    size_t each = size * size;
    double *power = b->squares;
    double *next = power + each;
    double inverse = 1 / radius;
    for (size_t at = 0; at < each; at++)
        power[at] = a[at] * inverse;
    for (int k = 0; k < MOST_SQUARINGS; k++) {
        square_multiply(size, power, power, next);
        double norm = squared_norm(next, each);
        if (!(norm >= 1 && norm < 1e100))
            return !(norm < 1);
        double *spare = power;
        power = next;
        next = spare;
    }
    return true;
}

/* What a rate comes to for a stored product of the present length. */
static double stored_growth(const beam *b, double rate) {
    return exp((double)b->length * log(rate) - b->log_scale);
}

static void offer(beam *b, const double *a, link last) {
    size_t size = b->set->size;
    for (size_t t = b->length; t-- > 0;) {
        b->factors[t] = last.factor;
        if (t)
            last = b->links[(t - 1) * b->width + last.parent];
    }
    product p = {canonical_factors(b->factors, b->length), b->factors};
    b->work -= 2e-8 * (double)b->length + MOST_SQUARINGS * multiply_seconds(size);
    if (shortlist_has(b->list, p))
        return;
    b->work -= size > 2 ? 3e-7 * (double)(size * size) + 50 * multiply_seconds(size) : 0;
    p.rate = exp((log(square_spectral_radius(b->job, size, a)) + b->log_scale) / (double)b->length);
    shortlist_offer(b->list, p);
}

static link link_of(const beam *b, uint32_t index) {
    uint32_t count = (uint32_t)b->set->count;
    return (link){index / count, index % count};
}

static void make_children(beam *b) {
    size_t size = b->set->size;
    size_t each = size * size;
    double listed = stored_growth(b, shortlist_threshold(b->list, b->length));
    double kept = b->list->count ? stored_growth(b, b->list->items[0].rate * (1 + 1e-13)) : 0;
    b->child_count = 0;
    for (uint32_t index = 0; index < b->parent_count * b->set->count; index++) {
        link from = link_of(b, index);
        double *a = b->products + index * each;
        square_multiply(size, set_matrix(b->set, from.factor), b->parents + from.parent * each, a);
        double norm = squared_norm(a, each);
        if (norm > kept * kept)
            b->children[b->child_count++] = (child){norm, index};
        if (!b->list->count ||
            (norm > listed * listed && (size <= 2 ? square_spectral_radius(b->job, size, a) > listed
                                                  : may_reach(b, a, listed)))) {
            offer(b, a, from);
            listed = stored_growth(b, shortlist_threshold(b->list, b->length));
        }
    }
    b->work -= (double)(b->parent_count * b->set->count) * child_seconds(size);
}

static int by_falling_norm(const void *first, const void *second) {
    const child *a = first;
    const child *b = second;
    if (a->norm != b->norm)
        return a->norm < b->norm ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

static bool are_alike(const beam *b, child first, child second) {
    size_t each = b->set->size * b->set->size;
    if (first.norm > second.norm * (1 + 1e-14))
        return false;
    double distances[] = {0, 0};
    for (size_t at = 0; at < each; at++) {
        double x = b->products[first.index * each + at];
        double y = b->products[second.index * each + at];
        distances[0] += (x - y) * (x - y);
        distances[1] += (x + y) * (x + y);
    }
    return fmin(distances[0], distances[1]) <= 1e-28 * first.norm;
}

static void choose_parents(beam *b) {
    qsort(b->children, b->child_count, sizeof *b->children, by_falling_norm);
    size_t distinct = 1;
    for (size_t i = 1; i < b->child_count; i++)
        if (!are_alike(b, b->children[distinct - 1], b->children[i]))
            b->children[distinct++] = b->children[i];
    b->was_cut |= distinct > b->width;
    b->parent_count = distinct < b->width ? distinct : b->width;
    size_t each = b->set->size * b->set->size;
    size_t top = (b->parent_count + 1) / 2;
    double scale = 1 / sqrt(b->children[0].norm);
    for (size_t i = 0; i < b->parent_count; i++) {
        size_t rank = i < top ? i : top + (i - top) * (distinct - top) / (b->parent_count - top);
        uint32_t index = b->children[rank].index;
        b->links[(b->length - 1) * b->width + i] = link_of(b, index);
        for (size_t at = 0; at < each; at++)
            b->parents[i * each + at] = b->products[index * each + at] * scale;
    }
    b->log_scale -= log(scale);
}

static void run_beam(job *job, size_t index, void *data) {
    beam *b = (beam *)data + index;
    size_t size = b->set->size;
    job_mark_t mark = job_mark(job);
    b->job = job;
    b->parents = NEW(job, double, b->width * size * size);
    b->products = NEW(job, double, b->width * b->set->count * size * size);
    b->squares = NEW(job, double, 2 * size * size);
    b->children = NEW(job, child, b->width * b->set->count);
    b->links = NEW(job, link, b->width * b->depth);
    b->factors = NEW(job, uint32_t, b->depth);
    for (size_t i = 0; i < size; i++)
        b->parents[i * size + i] = 1;
    b->parent_count = 1;
    for (b->length = 1; b->length <= b->depth; b->length++) {
        make_children(b);
        b->is_complete = !b->child_count && !b->was_cut;
        if (!b->child_count || b->work < 0 || job_time_left(job) == 0)
            break;
        choose_parents(b);
    }
    job_release(job, mark);
}

/* One beam is wide, and the other deep. */
static beam plan_beam(const matrix_set *set, double work, bool is_deep) {
    double count = (double)set->count;
    double parents = work / count / child_seconds(set->size);
    double depth = fmin(MOST_FACTORS, is_deep ? 4 + 3 * sqrt(parents) : 4 + 2 * cbrt(parents));
    double bytes = 8 * (count + 1) * (double)(set->size * set->size + 2) + 8 * depth;
    double width = fmax(1, fmin(parents / depth, BEAM_BYTES / bytes));
    return (beam){set, nullptr, (size_t)width, (size_t)depth, 2 * work};
}

static void offer_all(shortlist *list, const shortlist *source) {
    for (size_t i = 0; i < source->count; i++)
        shortlist_offer(list, source->items[i]);
}

static bool search_by_beams(job *job, const matrix_set *set, double work, shortlist *list) {
    beam beams[BEAMS];
    for (size_t i = 0; i < BEAMS; i++) {
        beams[i] = plan_beam(set, work / BEAMS, i);
        beams[i].list = shortlist_new(job);
        offer_all(beams[i].list, list);
    }
    if (work >= LEAST_PARALLEL_WORK)
        job_parallel(job, BEAMS, run_beam, beams);
    bool is_complete = false;
    for (size_t i = 0; i < BEAMS; i++) {
        if (work < LEAST_PARALLEL_WORK)
            run_beam(job, i, beams);
        offer_all(list, beams[i].list);
        is_complete |= beams[i].is_complete;
    }
    return is_complete;
}

static void search_by_vectors(job *job, const matrix_set *set, double work, shortlist *list) {
    matrix_family f = set_as_family(set);
    double images = work / (3e-10 * (double)(set->size * set->size));
    uint64_t seed = (uint64_t)images;
    double *x = NEW(job, double, set->size);
    for (uint32_t k = 0; k < set->count && (!k || job_time_left(job) > 0); k++) {
        if (shortlist_has(list, (product){1, &k}))
            continue;
        for (size_t i = 0; i < set->size; i++)
            x[i] = 2 + sin((double)i);
        double rate = cycle_power_iteration(job, &f, &(cycle){1, &k}, false, x, &(double){300});
        shortlist_offer(list, (product){1, &k, rate});
    }
    for (size_t turn = 0; set->count > 1 && images > 0 && job_time_left(job) > 0; turn++) {
        cycle c = family_climb(job, &f, 2 + turn / 2 % 64, seed + turn, &images);
        shortlist_offer(list, (product){canonical_factors(c.labels, c.length), c.labels, c.rate});
        job_free(job, c.labels);
    }
}

bool search_products(job *job, const matrix_set *set, double work, shortlist *list) {
    job_mark_t mark = job_mark(job);
    bool is_complete = set->count == 1;
    if (set->size > (set->is_nonnegative ? LARGEST_NONNEGATIVE : LARGEST_SIGNED))
        search_by_vectors(job, set, work, list);
    else
        is_complete |= search_by_beams(job, set, is_complete ? 0 : work, list);
    job_release(job, mark);
    return is_complete;
}
