#include "linear/sweep.h"

#include <math.h>

enum { CHEAP_SIZE = 200 };
/* As shares of the frequency. */
static const double WIDEST_RADIUS = 0.25, NARROWEST_RADIUS = 1e-9, POLE_WIDTH = 1e-7;

typedef struct sweep {
    const pencil *pencil;
    projection *projection;
    double frequency; /* all above it is done */
    double radius;    /* of the next piece */
    double height;    /* |g| at the centre of the last piece tried */
    size_t poles;
    locus piece;
} sweep;

/* The last shift served about as far above itself as below, so the next one is set that far ahead.
 * If it does not reach back, the one after it is at the frequency itself. */
static double shift_ahead(const sweep *s, double frequency) {
    double last = projection_frequency(s->projection);
    return frequency * (isinf(last) ? 0.25 : fmin(1, fmax(0.01, pow(frequency / last, 0.8))));
}

/* Changes whatever most limits an expansion. Returns false if only rounding does. */
static bool improve(sweep *s, const expansion *e, double doubt) {
    bool truncated = !(e->truncation <= fmax(e->remainder, e->rounding));
    bool sound = !(e->centre_error > cabs(e->coefficients[0]) / 100);
    bool at_shift = fabs(projection_frequency(s->projection) - e->centre) <= 4 * e->radius;
    bool projected = e->remainder > e->rounding;
    if (!(truncated && sound)) {
        if (projected && projection_grow(s->projection))
            return true;
        /* A new shift is dear, so for a large matrix it is not spent on the last digits. */
        if (doubt < 1e-9 && s->pencil->size > CHEAP_SIZE)
            return false;
        double shift = doubt < 1e-3 ? e->centre : shift_ahead(s, e->centre);
        if (!at_shift && projection_move(s->projection, shift))
            return true;
        if (!at_shift && !sound)
            job_fail(s->pencil->job, RLSTAB_TOO_LARGE,
                     "this chain of %zu states neither projects onto a small space nor has sparse "
                     "factors, and it is too large for dense ones",
                     s->pencil->size);
        if (!truncated && !(projected && at_shift))
            return false;
    }
    s->radius /= 2;
    return true;
}

/* At a long step L can have an eigenvalue on the boundary, where no expansion converges. Across
 * that pole g is large, so only a tiny eta can cross there, and on which side is not known. */
static void step_over_pole(sweep *s) {
    const pencil *p = s->pencil;
    if (p->step * p->fastest_rate < 0.99 || ++s->poles > p->size)
        job_fail(p->job, RLSTAB_NUMERICAL_FAILURE,
                 "the search for crossings fails in double precision at frequency %g",
                 s->frequency);
    double low = s->frequency * (1 - POLE_WIDTH);
    s->piece.count = 0;
    locus_add(p->job, &s->piece,
              (arc){ON_AXIS, low, s->frequency, -INFINITY, -s->height / 1e4, low, 0, INFINITY});
    s->frequency = low;
    s->radius = low * POLE_WIDTH;
}

static void trace_piece(sweep *s) {
    s->radius = fmin(1.5 * s->radius, WIDEST_RADIUS * s->frequency);
    while (s->radius > NARROWEST_RADIUS * s->frequency) {
        expansion e = projection_expand(s->projection, s->frequency - s->radius, s->radius);
        s->height = cabs(e.coefficients[0]);
        s->piece.count = 0;
        locus_trace(s->pencil->job, &s->piece, &e);
        double doubt = locus_doubt(&s->piece);
        if (doubt < 1e-13 || !improve(s, &e, doubt)) {
            s->frequency -= 2 * s->radius;
            return;
        }
    }
    step_over_pole(s);
}

locus sweep_boundary(const pencil *p) {
    pencil_require_weights(p);
    double highest = pencil_highest_frequency(p), lowest = pencil_lowest_frequency(p);
    sweep s = {p, projection_new(p), .frequency = highest, .radius = highest};
    locus whole = {};
    while (s.frequency > lowest) {
        trace_piece(&s);
        for (size_t i = 0; i < s.piece.count; i++)
            locus_add(p->job, &whole, s.piece.arcs[i]);
        job_progress(p->job, "finding crossings",
                     log(highest / s.frequency) / log(highest / lowest));
        job_poll(p->job);
    }
    return whole;
}
