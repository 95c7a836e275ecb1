#include "jsr/polytope/polytope.h"

#include "jsr/polytope/panels.h"

#include <math.h>
#include <string.h>

enum { FIRST_REVIEW = 48, MOST_PLANTINGS = 16, BATCH_FROM = 1024, VERTICES_PER_BATCHED = 64 };
static const double SECONDS_PER_OPERATION = 2e-10, FIRST_MARGIN = 0.05, LARGEST_NORM = 1e30;
/* Norms outside only order the images, so they may be rough. */
static const double ACCURACY = 0.5;
static const double NEARLY_FURTHEST = 0.5;

/* ---- The heap of images outside ---- */

static double norm_at(const polytope *p, size_t place) { return p->images[p->outside[place]].norm; }

static void push_outside(polytope *p, size_t index) {
    size_t place = p->outside_count++;
    for (; place > 0 && norm_at(p, (place - 1) / 2) < p->images[index].norm;
         place = (place - 1) / 2)
        p->outside[place] = p->outside[(place - 1) / 2];
    p->outside[place] = (uint32_t)index;
}

static size_t pop_outside(polytope *p) {
    size_t furthest = p->outside[0], last = --p->outside_count, place = 0;
    for (size_t child = 1; child < last; place = child, child = 2 * child + 1) {
        child += child + 1 < last && norm_at(p, child + 1) > norm_at(p, child);
        if (norm_at(p, child) <= norm_at(p, last))
            break;
        p->outside[place] = p->outside[child];
    }
    p->outside[place] = p->outside[last];
    return furthest;
}

/* ---- Vertices and images ---- */

static void find_point(const polytope *p, size_t index, double *point) {
    const matrix_set *set = &p->frame->set;
    point_image(set, index % set->count, p->target, p->hull.width,
                hull_vertex(&p->hull, index / set->count), point);
}

static void make_room(job *job, polytope *p) {
    if (p->capacity >= p->hull.capacity)
        return;
    size_t matrices = p->frame->set.count, old = p->capacity;
    p->capacity = p->hull.capacity;
    p->sources = job_resize(job, p->sources, p->capacity, sizeof *p->sources);
    p->images = job_resize(job, p->images, p->capacity * matrices, sizeof *p->images);
    p->outside = job_resize(job, p->outside, p->capacity * matrices, sizeof *p->outside);
    for (size_t v = old; v < p->capacity; v++)
        p->sources[v] = NO_SOURCE;
    memset(p->images + old * matrices, 0, (p->capacity - old) * matrices * sizeof *p->images);
}

/* Each image has room for as many terms as it has ever had. */
static void record(job *job, polytope *p, size_t index, const combination *found) {
    image *known = p->images + index;
    if (found->count > known->term_count) {
        if (p->term_count + found->count > p->term_capacity) {
            p->term_capacity = 2 * (p->term_count + found->count);
            p->terms = job_resize(job, p->terms, p->term_capacity, sizeof *p->terms);
        }
        known->first_term = p->term_count;
        p->term_count += found->count;
    }
    memcpy(p->terms + known->first_term, found->terms, found->count * sizeof *p->terms);
    *known = (image){known->first_term, found->count, found->norm, p->hull.count};
}

static void make_vertex(job *job, polytope *p, size_t index, double *point) {
    term itself = {(uint32_t)p->hull.count, false, 1, 0};
    find_point(p, index, point);
    hull_add(job, &p->hull, point);
    make_room(job, p);
    p->sources[itself.vertex] = (uint32_t)index;
    record(job, p, index, &(combination){&itself, 1, 1});
}

/* Adds a multiple of a product's eigenvector, and its way round the product. */
static void plant(job *job, polytope *p, size_t which, double level, uint32_t source) {
    const cycle *c = p->frame->cycles + which;
    double *point = job_copy(job, c->right, p->hull.width, sizeof *point);
    scale(p->hull.width, level, point);
    hull_add(job, &p->hull, point);
    make_room(job, p);
    p->sources[p->hull.count - 1] = source;
    for (size_t k = 0; k + 1 < c->product.length; k++)
        make_vertex(job, p, (p->hull.count - 1) * p->frame->set.count + c->product.factors[k],
                    point);
    job_free(job, point);
    p->levels[which] = level;
    p->plantings++;
}

/* Vertices that converge to a multiple of an eigenvector would crowd there, each with its own
 * descendants. A slightly larger multiple takes them all in. The margins shrink, because two
 * products can raise each other's levels. Returns true, and plants nothing, if it finds `better`.
 */
static bool balance(job *job, polytope *p, product *better) {
    const frame *f = p->frame;
    double limits[MOST_CYCLES] = {};
    uint32_t sources[MOST_CYCLES] = {};
    for (; p->balanced < p->hull.count && p->plantings < MOST_PLANTINGS; p->balanced++)
        for (size_t k = 0; k < f->cycle_count; k++) {
            double limit = cycle_limit(f->cycles + k, p->hull.size, p->hull.width,
                                       hull_vertex(&p->hull, p->balanced));
            sources[k] = limit > limits[k] ? p->sources[p->balanced] : sources[k];
            limits[k] = fmax(limits[k], limit);
        }
    for (size_t k = 0; k < f->cycle_count; k++) {
        if (!(limits[k] > p->levels[k] * (1 + 1e-6) && limits[k] < LARGEST_NORM))
            continue;
        *better = polytope_review(job, p);
        if (better->length > 0)
            return true;
        plant(job, p, k, limits[k] * (1 + FIRST_MARGIN * pow(0.6, (double)p->plantings)),
              sources[k]);
        p->balanced = p->hull.count;
    }
    return false;
}

polytope *polytope_new(job *job, const frame *f, double target) {
    polytope *p = NEW(job, polytope, 1);
    /* The slack above 1 lets a point pass that equals a vertex but for rounding. */
    double slack = fmin((target / f->rate - 1) / 16, 1e-9);
    *p = (polytope){f, target / (1 + slack), 1 + slack, hull_new(job, f->kind, f->set.size)};
    p->rate_to_beat = f->rate;
    p->term_capacity = p->hull.width;
    p->terms = NEW(job, term, p->term_capacity);
    plant(job, p, 0, f->first_level, NO_SOURCE);
    p->balanced = p->hull.count;
    p->next_review = p->hull.count + FIRST_REVIEW;
    return p;
}

void polytope_free(job *job, const polytope *p) {
    if (!p)
        return;
    hull_free(job, &p->hull);
    const void *blocks[] = {p->sources, p->images, p->terms, p->outside, p};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        job_free(job, blocks[i]);
}

/* ---- Norms, a batch at a time ---- */

/* The hull stands still during a batch, so the threads do not affect the result. */
typedef struct batch {
    const polytope *polytope;
    size_t count, shares;
    uint32_t *images;
    combination *found;
    double *operations; /* of each share */
} batch;

static void solve_share(job *job, size_t share, void *data) {
    const batch *b = data;
    const polytope *p = b->polytope;
    job_mark_t mark = job_mark(job);
    norm_solver solver = norm_solver_new(job, &p->hull);
    double *point = NEW(job, double, p->hull.width);
    for (size_t k = share; k < b->count; k += b->shares) {
        const image *known = p->images + b->images[k];
        combination *found = b->found + k;
        found->count = known->term_count;
        memcpy(found->terms, p->terms + known->first_term, found->count * sizeof *p->terms);
        find_point(p, b->images[k], point);
        hull_norm(job, &p->hull, &solver, (norm_question){point, p->inside, ACCURACY}, found);
        solver.operations += (double)(2 * p->hull.width * p->hull.size + 10000);
    }
    b->operations[share] = solver.operations;
    job_release(job, mark);
}

static void find_norms(job *job, polytope *p, uint32_t *images, size_t count) {
    size_t width = p->hull.width, shares = p->hull.count < BATCH_FROM ? 1 : job_threads(job);
    batch b = {p, count, shares, images, NEW(job, combination, count), NEW(job, double, shares)};
    term *terms = NEW(job, term, count * width);
    for (size_t k = 0; k < count; k++)
        b.found[k].terms = terms + k * width;
    if (shares == 1)
        solve_share(job, 0, &b);
    else
        job_parallel(job, shares, solve_share, &b);
    for (size_t k = 0; k < count; k++)
        record(job, p, images[k], b.found + k);
    double operations = 0; /* whole numbers, so their sum is the same in any order */
    for (size_t share = 0; share < shares; share++)
        operations += b.operations[share];
    p->work += operations * SECONDS_PER_OPERATION;
    p->linear_programs += count;
}

/* Finds the norm of each image of the new vertices. */
static void expand(job *job, polytope *p) {
    size_t matrices = p->frame->set.count, count = 0;
    uint32_t *images = NEW(job, uint32_t, (p->hull.count - p->expanded) * matrices);
    for (size_t index = p->expanded * matrices; index < p->hull.count * matrices; index++)
        if (p->images[index].vertices_then == 0)
            images[count++] = (uint32_t)index;
    find_norms(job, p, images, count);
    for (size_t k = 0; k < count; k++)
        if (p->images[images[k]].norm > p->inside)
            push_outside(p, images[k]);
    p->expanded = p->hull.count;
}

/* Norms fall as the hull grows. So the furthest images are measured again, and those that are still
 * nearly the furthest become vertices. */
static void add_furthest(job *job, polytope *p) {
    size_t most = p->hull.count < BATCH_FROM ? 1 : p->hull.count / VERTICES_PER_BATCHED, count = 0;
    uint32_t *images = NEW(job, uint32_t, most);
    while (count < most && p->outside_count > 0)
        images[count++] = (uint32_t)pop_outside(p);
    if (count > 1 || p->images[images[0]].vertices_then < p->hull.count)
        find_norms(job, p, images, count);
    double next = p->outside_count ? norm_at(p, 0) : p->inside;
    double *point = NEW(job, double, p->hull.width);
    for (size_t k = 0; k < count; k++) {
        double excess = p->images[images[k]].norm - p->inside;
        if (excess > 0 && excess >= NEARLY_FURTHEST * (next - p->inside))
            make_vertex(job, p, images[k], point);
        else if (excess > 0)
            push_outside(p, images[k]);
    }
}

double polytope_bound(const polytope *p) {
    if (p->expanded < p->hull.count)
        return INFINITY;
    return p->target * (p->outside_count ? norm_at(p, 0) : p->inside);
}

static bool has_overflowed(const polytope *p) {
    return !(p->hull.inverse_lengths[p->hull.count - 1] * LARGEST_NORM > 1) ||
           (p->outside_count > 0 && norm_at(p, 0) > LARGEST_NORM);
}

polytope_status polytope_grow(job *job, polytope *p, double work, product *better) {
    for (double end = p->work + work; p->work < end && job_time_left(job) > 0;) {
        bool is_stuck = polytope_is_full(p) || has_overflowed(p);
        if (is_stuck || p->hull.count >= p->next_review) {
            p->next_review = p->hull.count * 5 / 4;
            *better = polytope_review(job, p);
            if (better->length > 0 || is_stuck)
                return better->length > 0 ? BEATEN : TOO_LARGE;
        }
        if (balance(job, p, better))
            return BEATEN;
        job_mark_t mark = job_mark(job);
        if (p->outside_count > 0)
            add_furthest(job, p);
        if (p->expanded < p->hull.count)
            expand(job, p);
        job_release(job, mark);
        if (p->outside_count == 0)
            return CLOSED;
    }
    return GROWING;
}
