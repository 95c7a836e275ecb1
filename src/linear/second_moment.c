#include "linear/second_moment.h"

#include "algebra/arrays.h"

#include <cblas.h>
#include <float.h>
#include <math.h>

enum { MOST_NODES = 2000, MOST_SIZE = 500, MOST_EDGE_PROBES = 80, MOST_SHIFTS = 60 };
static const double MOST_UNKNOWNS = 1.2e6, MOST_FACTOR_ENTRIES = 1.5e7, MOST_PRODUCTS = 4e9;
static const double SHARP = 2e-7; /* a bracket this narrow, interpolated, gives nine digits */

bool moments_are_affordable(double size, double nodes, double factor_rows) {
    return nodes <= MOST_NODES && size <= MOST_SIZE && nodes * size * size / 2 <= MOST_UNKNOWNS &&
           factor_rows * size <= MOST_FACTOR_ENTRIES && factor_rows * size * size <= MOST_PRODUCTS;
}

moments *moments_of(job *job, const jump_parts *parts, double *work) {
    moments *m = NEW(job, moments, 1);
    *m = (moments){job, parts->count};
    m->work = work;
    for (size_t i = 0; i < parts->count; i++) {
        m->part[i] = moment_operator_of(parts->part + i);
        m->solver[i] = moment_solver_of(m->part[i]);
        if (!m->solver[i])
            return nullptr;
        m->rate = fmax(m->rate, m->part[i]->rate);
        *work -= 10 * m->part[i]->work;
    }
    return m;
}

/* ---- One equation ---- */

static double largest_entry(size_t count, const double *x) {
    return fabs(x[cblas_idamax((int)count, x, 1)]);
}

/* About how far rounding, of the system's numbers too, may have moved L X. */
static double rounding_of(const moment_operator *op, const probe *p, const double *forms) {
    double own = largest_entry(op->residual_length, forms);
    double whole = own + largest_entry(op->packed, forms + op->residual_length);
    return 8 * DBL_EPSILON * sqrt((double)op->size) *
           (whole * (op->uncancelled_rate * (2 + p->step * op->rate) + fabs(p->shift)) +
            own / p->step);
}

static void judge_part(probe *p, size_t part) {
    const moment_operator *op = p->moments->part[part];
    for (size_t node = 0; node < op->nodes; node++) {
        form_at_node(op, p->forms[part], node, op->square);
        for (size_t i = 0; i < op->size; i++)
            p->trace += op->square[i * op->size + i];
        if (p->seeming != UNSTABLE && !cholesky_lower(op->size, op->square)) {
            p->seeming = UNSTABLE;
            p->part = part;
            p->node = node;
        }
    }
}

probe *moments_probe(const moments *m, double step, double shift, const probe *hint,
                     const probe *other_hint) {
    probe *p = NEW(m->job, probe, 1);
    *p = (probe){m, step, shift, .seeming = STABLE};
    bool is_sure[MOST_JUMP_PARTS] = {false}, are_sure = true;
    for (size_t i = 0; i < m->count; i++) {
        const moment_operator *op = m->part[i];
        p->forms[i] = NEW(m->job, double, op->forms_length);
        p->residual[i] = NEW(m->job, double, op->residual_length);
        moment_equation equation = {step, shift, .work = m->work};
        const probe *hints[] = {hint, other_hint};
        for (size_t k = 0; k < 2; k++)
            if (hints[k] && hints[k]->seeming != UNDECIDED && i < hints[k]->moments->count)
                equation.hints[k] = hints[k]->forms[i];
        if (moment_solve(m->solver[i], &equation, p->forms[i], p->residual[i])) {
            judge_part(p, i);
            is_sure[i] = rounding_of(op, p, p->forms[i]) < 0.25;
        } else {
            p->trace = NAN;
            p->seeming = p->seeming == UNSTABLE ? UNSTABLE : UNDECIDED;
        }
        are_sure &= is_sure[i];
    }
    p->verdict = (p->seeming == UNSTABLE ? is_sure[p->part] : are_sure) ? p->seeming : UNDECIDED;
    return p;
}

double *probe_negative_direction(const probe *unstable) {
    const moment_operator *op = unstable->moments->part[unstable->part];
    size_t n = op->size;
    double *vectors = NEW(op->job, double, n *n);
    form_at_node(op, unstable->forms[unstable->part], unstable->node, vectors);
    symmetric_eigen(n, vectors, true, NEW(op->job, double, n), NEW(op->job, double, n *EIGEN_WORK));
    return vectors;
}

const moments *path_moments(const moment_path *path, double at) {
    return path->varies == ALONG_SYSTEMS ? path->system_at(path->data, at) : path->moments;
}

probe *path_probe(const moment_path *path, double at, const probe *hint, const probe *other_hint) {
    const moments *m = path_moments(path, at);
    double step = path->varies == ALONG_STEP ? at : path->step;
    double shift = path->varies == ALONG_SHIFT ? at : 0;
    if (path->follows_growth) {
        job_mark_t mark = job_mark(m->job);
        double own = moments_growth(m, step, INFINITY).shift;
        shift = isfinite(own) && own > 0 ? 0.9 * own : 0;
        job_release(m->job, mark);
    }
    probe *p = moments_probe(m, step, shift, hint, other_hint);
    p->at = at;
    return p;
}

/* ---- The edge ---- */

/* The pole of the a + b / (t - pole) that has the probes' traces; with two of them, a is 0. */
static double fitted_pole(const probe *const *recent) {
    const probe *p = recent[0], *q = recent[1], *r = recent[2];
    if (!q)
        return NAN;
    if (!r)
        return p->at + (q->at - p->at) * q->trace / (q->trace - p->trace);
    double to_q = (q->trace - p->trace) / (q->at - p->at);
    double to_r = (r->trace - p->trace) / (r->at - p->at);
    return p->at + (q->trace - r->trace) / (to_q - to_r);
}

static void remember(const probe **recent, const probe *p) {
    if (!isfinite(p->trace))
        return;
    recent[2] = recent[1];
    recent[1] = recent[0];
    recent[0] = p;
}

static bool lies_between(double x, double a, double b) { return fmin(a, b) < x && x < fmax(a, b); }

double place_between(double a, double b) {
    return a * b > 0 && fmax(a / b, b / a) > 4 ? a * sqrt(b / a) : (a + b) / 2;
}

/* A little off the pole, where no equation can be solved, and towards the bracket's farther end. */
static double next_place(const moment_edge *e, double pole, double last) {
    double a = e->inside->at, b = e->outside->at;
    double offset = fmax(0.01 * fabs(pole - last), 0.4 * SHARP * fabs(pole));
    double place = pole + copysign(offset, (fabs(a - pole) > fabs(b - pole) ? a : b) - pole);
    return lies_between(place, a, b) ? place : place_between(a, b);
}

static double relative_width(const moment_edge *e) {
    return fabs(e->outside->at - e->inside->at) / fmax(fabs(e->inside->at), fabs(e->outside->at));
}

static void set_place(moment_edge *e, double pole) {
    double a = e->inside->at, b = e->outside->at;
    double across = fitted_pole((const probe *[]){e->inside, e->outside, nullptr});
    e->at = lies_between(pole, a, b) ? pole : lies_between(across, a, b) ? across : (a + b) / 2;
}

/* A probe may fail at the pole itself, and far on the unstable side. So only the probes on either
 * side of `place` tell whether the edge is there. */
static void settle(const moment_path *path, moment_edge *e, double place) {
    double outward = copysign(fabs(place), e->outside->at - e->inside->at);
    for (double offset = 0.4 * SHARP; offset < 3e-6; offset *= 5) {
        probe *outside = path_probe(path, place + offset * outward, e->inside, nullptr);
        if (outside->seeming != UNSTABLE)
            continue;
        if (fabs(e->inside->at - place) > 4 * offset * fabs(place)) {
            probe *inside = path_probe(path, place - offset * outward, e->inside, outside);
            if (inside->seeming != STABLE)
                continue;
            e->inside = inside;
        }
        e->outside = outside;
        e->is_sharp = true;
        set_place(e, NAN);
        return;
    }
}

moment_edge path_edge(const moment_path *path, probe *inside, probe *outside) {
    moment_edge e = {inside, outside};
    const probe *recent[3] = {nullptr};
    remember(recent, outside);
    remember(recent, inside);
    double widths[3] = {INFINITY, INFINITY, INFINITY}, pole = fitted_pole(recent);
    for (int round = 0;
         round < MOST_EDGE_PROBES && relative_width(&e) > SHARP && *inside->moments->work > 0;
         round++) {
        double a = e.inside->at, b = e.outside->at;
        bool is_slow = fabs(a - b) > widths[round % 3] / 2;
        widths[round % 3] = fabs(a - b);
        double place = lies_between(pole, a, b) && !is_slow ? next_place(&e, pole, recent[0]->at)
                                                            : place_between(a, b);
        probe *p = path_probe(path, place, recent[0], recent[1]);
        *(p->seeming == STABLE ? &e.inside : &e.outside) = p;
        remember(recent, p);
        pole = fitted_pole(recent);
        if (p->seeming == UNDECIDED && fabs(p->at - e.inside->at) < 1e-6 * fabs(p->at))
            break;
    }
    e.is_sharp = e.outside->seeming == UNSTABLE && relative_width(&e) <= SHARP;
    set_place(&e, pole);
    if (!e.is_sharp && relative_width(&e) < 1e-5)
        settle(path, &e, e.outside->at);
    return e;
}

/* ---- The growth at one step ---- */

static double unknown_rows(const moments *m) {
    double rows = 0;
    for (size_t i = 0; i < m->count; i++)
        rows += (double)(m->part[i]->nodes * m->part[i]->size);
    return rows;
}

/* X is about I over the distance to the edge, in its slowest directions. */
static moment_edge edge_below_zero(const moment_path *path, probe *inside) {
    double least = -1 / path->step; /* a growth of 0 */
    double shift = fmax(least / 2, -0.5 * unknown_rows(inside->moments) / inside->trace);
    for (int i = 0; i < MOST_SHIFTS && shift > least; i++) {
        probe *p = path_probe(path, shift, inside, nullptr);
        if (p->seeming != STABLE)
            return path_edge(path, inside, p);
        inside = p;
        shift = fmax(2 * shift, shift + 0.9 * (least - shift));
    }
    return (moment_edge){inside, .at = least, .is_sharp = true};
}

/* Keeps in `found` a probe that shows a growth above 1. */
static moment_edge edge_above_zero(const moment_path *path, probe *outside, moment_growth *found) {
    double rate = path->moments->rate, most = rate * (2 + path->step * rate);
    double shift = isfinite(outside->trace) ? fmin(most, 1 / fabs(outside->trace)) : 1e-6 * most;
    shift = fmax(shift, 1e-9 * most);
    for (int i = 0; i < MOST_SHIFTS && shift < 1e3 * most && *path->moments->work > 0; i++) {
        probe *p = path_probe(path, shift, outside, nullptr);
        if (p->seeming == STABLE)
            return path_edge(path, p, outside);
        if (p->seeming == UNSTABLE && found->evidence->verdict != UNSTABLE)
            found->evidence = p;
        outside = p;
        shift *= p->seeming == UNSTABLE ? 4 : 30;
    }
    return (moment_edge){nullptr, outside};
}

moment_growth moments_growth(const moments *m, double step, double rate_work) {
    moment_path path = {m, step, ALONG_SHIFT};
    double all = *m->work;
    *m->work = all / 2; /* a strongly unstable system may need a shift to be solved */
    probe *first = path_probe(&path, 0, nullptr, nullptr);
    double left = *m->work + all / 2;
    double allowed = first->verdict == UNDECIDED ? left : fmin(left, rate_work);
    *m->work = allowed;
    moment_growth found = {.evidence = first};
    moment_edge edge = first->seeming == STABLE ? edge_below_zero(&path, first)
                                                : edge_above_zero(&path, first, &found);
    *m->work += left - allowed;
    if (first->seeming != STABLE && found.evidence->verdict != UNSTABLE &&
        edge.outside->seeming == UNSTABLE)
        found.evidence = edge.outside;
    /* That one is too near the edge to be sure of, and one a little farther need not be. */
    if (found.evidence->verdict == UNDECIDED && found.evidence->shift > 0) {
        probe *p = path_probe(&path, 0.99 * found.evidence->shift, found.evidence, nullptr);
        found.evidence = p->verdict == UNSTABLE ? p : found.evidence;
    }
    found.verdict = found.evidence->verdict;
    found.evidence = found.evidence->seeming == UNDECIDED ? nullptr : found.evidence;
    found.is_sharp = edge.is_sharp;
    found.shift = edge.is_sharp ? edge.at : edge.inside ? edge.inside->at : INFINITY;
    return found;
}
