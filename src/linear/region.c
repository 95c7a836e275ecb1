/* Counts unstable eigenvalues as eta rises, by the direction in which each one crosses. */
#include "linear/region.h"

#include "linear/modes.h"
#include "linear/sweep.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A contact is given as one crossing if its range of eta is relatively narrower than this. */
static const double SHARP = 1e-7;
enum { UNKNOWN = -1 };

/* Between `lower` and `upper`, an eigenvalue may be on the boundary. */
typedef struct contact {
    double lower, upper;
    crossing net;
    bool counted; /* net.change is known */
    bool single;  /* it is one eigenvalue and its conjugate */
} contact;

typedef struct contacts {
    contact *items;
    size_t count;
} contacts;

static int by_lower_end(const void *a, const void *b) {
    double first = ((const contact *)a)->lower, second = ((const contact *)b)->lower;
    return (first > second) - (first < second);
}

/* Eigenvalues leave the stable side where g rises through the axis with the frequency. The circle
 * ends on the axis, at one real eigenvalue, and beyond the other ends g is below it. */
static contact contact_at(const pencil *p, const locus *l, size_t index) {
    const arc *a = &l->arcs[index];
    bool real = index == 0 && p->step > 0;
    side higher = index > 0 ? a[-1].side : real ? ON_AXIS : BELOW;
    side lower = index + 1 < l->count ? a[1].side : BELOW;
    contact c = {.lower = -1 / a->leftmost,
                 .upper = a->rightmost < 0 ? -1 / a->rightmost : INFINITY};
    c.counted = higher != RIGHT_HALF && lower != RIGHT_HALF && isfinite(a->leftmost);
    c.single = isfinite(a->leftmost) && a->high - a->low < 1e-4 * a->high;
    c.net.eta = -1 / a->real;
    c.net.error = fmax(c.upper - c.net.eta, c.net.eta - c.lower);
    c.net.frequency = real ? M_PI : a->frequency * (p->step > 0 ? p->step : 1);
    c.net.change = c.counted ? (int)higher - (int)lower : 0;
    return c;
}

static contacts swept_contacts(const pencil *p) {

    contact *items = NEW(p->job, contact, 1);
    job_mark_t mark = job_mark(p->job);
    locus l = sweep_boundary(p);
    contacts list = {job_resize(p->job, items, l.count + 1, sizeof *items), 0};
    for (size_t i = 0; i < l.count; i++)
        if (l.arcs[i].side == ON_AXIS && l.arcs[i].leftmost < 0)
            list.items[list.count++] = contact_at(p, &l, i);
    job_release(p->job, mark);
    qsort(list.items, list.count, sizeof *list.items, by_lower_end);
    return list;
}

/* With e' L = 0 only the eigenvalue eta e' u moves, and it is real. */
static contacts balanced_contacts(const pencil *p) {
    contacts list = {NEW(p->job, contact, 1), p->step > 0};
    if (list.count) {
        double eta = 2 / (p->step * cblas_dasum((int)p->size, p->left, 1));
        double error = (4 + (double)p->size) * DBL_EPSILON * eta;
        list.items[0] = (contact){eta - error, eta + error, {eta, error, M_PI, 1}, true, true};
    }
    return list;
}

typedef struct counting {
    const pencil *pencil;
    region region;
    double eta;    /* the region is known up to here */
    long unstable; /* the number of unstable eigenvalues just above it, or UNKNOWN */
} counting;

static void extend(counting *c, double upper, verdict v) {
    region *r = &c->region;
    if (upper <= c->eta)
        return;
    if (r->interval_count == 0 || r->intervals[r->interval_count - 1].verdict != v)
        r->intervals[r->interval_count++] = (interval){c->eta, upper, v};
    c->eta = r->intervals[r->interval_count - 1].upper = upper;
}

/* Up to `upper`, no eigenvalue crosses. Where the count has been lost, one spectrum restores it. */
static void pass_clear(counting *c, double upper) {
    const pencil *p = c->pencil;
    if (upper <= c->eta)
        return;
    if (c->unstable < 0) {
        double inside = isinf(upper) ? (c->eta > 0 ? 2 * c->eta : 1)
                                     : (c->eta > 0 ? sqrt(c->eta) * sqrt(upper) : upper / 2);
        modes m = modes_of(p, inside);
        c->unstable = m.doubtful ? UNKNOWN : (long)m.unstable;
        extend(c, upper, m.verdict);
    } else {
        extend(c, upper, c->unstable ? UNSTABLE : p->classes > 1 ? MARGINAL : STABLE);
    }
}

/* Passes contacts that overlap, which end at `upper`. */
static void pass_contacts(counting *c, const contact *first, const contact *end, double upper) {
    bool one_crossing = end == first + 1 && first->net.change && upper < (1 + SHARP) * first->lower;
    pass_clear(c, one_crossing ? first->net.eta : first->lower);
    long fewest = c->unstable;
    for (const contact *k = first; k < end; k++) {
        if (k->net.change && k->upper < (1 + SHARP) * k->lower)
            c->region.crossings[c->region.crossing_count++] = k->net;
        fewest = !k->single ? 0 : k->net.change > 0 ? fewest : fewest - 2;
        if (!k->counted)
            c->unstable = UNKNOWN;
    }
    bool known = c->unstable >= 0;
    for (const contact *k = first; known && k < end; k++)
        c->unstable += k->net.change;
    if (!one_crossing)
        extend(c, upper, fewest > 0 ? UNSTABLE : UNDECIDED);
}

region region_of(const pencil *p) {
    contacts list = p->balanced ? balanced_contacts(p) : swept_contacts(p);
    /* By Gershgorin's discs, a short step leaves no eigenvalue of L but 0 on or past the boundary.
     */
    counting c = {p, .unstable = p->step * p->fastest_rate < 1 - 1e-9 ? 0 : UNKNOWN};
    c.region.intervals = NEW(p->job, interval, 2 * list.count + 1);
    c.region.crossings = NEW(p->job, crossing, list.count);
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        double upper = list.items[first].upper;
        while (++end < list.count && list.items[end].lower <= upper)
            upper = fmax(upper, list.items[end].upper);
        pass_contacts(&c, list.items + first, list.items + end, upper);
    }
    pass_clear(&c, INFINITY);
    return c.region;
}
