/* The ranges of a figure's axes. They are fixed here so that both renderers show the same. */
#include "figure/figure.h"

#include <math.h>

/* Both renderers overflow in placing ticks near the ends of the doubles. */
static const double LARGEST = 1e200, SMALLEST = 1e-200;
static const double MARGIN = 0.05;

typedef struct range {
    double lower, upper;
    bool log;
    bool has_zero; /* of a line or a point, which a log axis cannot hold */
} range;

static bool is_area(const value *series) { return rlstab_get(series, "opacity"); }

static range extent(const value *panel, const char *key, bool log) {
    range found = {INFINITY, -INFINITY, log};
    const value *all = rlstab_get(panel, "series");
    for (size_t i = 0; i < rlstab_count(all); i++) {
        const value *list = rlstab_get(rlstab_item(all, i), key);
        for (size_t k = 0; k < rlstab_count(list); k++) {
            double at = rlstab_numbers(list)[k];
            found.has_zero |= at == 0 && !is_area(rlstab_item(all, i));
            if (!isfinite(at) || (log && at <= 0))
                continue;
            at = fmax(fmin(at, LARGEST), log ? SMALLEST : -LARGEST);
            found.lower = fmin(found.lower, at);
            found.upper = fmax(found.upper, at);
        }
    }
    return found;
}

static range with_margins(range r) {
    if (r.log) {
        double lower = log10(r.lower), upper = log10(r.upper);
        double margin = MARGIN * (upper - lower) / 2;
        r.lower = pow(10, lower - (r.has_zero ? 4 : 1) * margin);
        r.upper = pow(10, upper + margin);
        if (upper - lower < 2) { /* so that two ticks have a label */
            r.lower = fmin(r.lower, pow(10, floor(lower)));
            r.upper = fmax(r.upper, pow(10, ceil(upper)));
        }
        return r;
    }
    if (r.lower > r.upper)
        return (range){0, 1};
    double size = fmax(fabs(r.lower), fabs(r.upper)), span = r.upper - r.lower;
    double margin = size < SMALLEST ? 1 : MARGIN * (span > 1e-5 * size ? span : size);
    return (range){r.lower - margin, r.upper + margin};
}

static range range_of(const value *panel, const char *key) {
    const value *asked = rlstab_get(panel, key);
    range r = {rlstab_number(rlstab_get(asked, "lower")), rlstab_number(rlstab_get(asked, "upper")),
               rlstab_boolean(rlstab_get(asked, "log"))};
    if (r.lower < r.upper)
        return r;
    r = extent(panel, key, r.log);
    return with_margins(r.log && !(r.upper >= 10 * r.lower) ? extent(panel, key, false) : r);
}

static void widen_to(range *r, double span) {
    double more = fmax(span - (r->upper - r->lower), 0) / 2;
    r->lower -= more;
    r->upper += more;
}

/* A line that leaves the range keeps its slope, and the renderer cuts it off. */
static double held(range r, double at, bool must_be_inside) {
    if (isnan(at))
        return at;
    if (must_be_inside || isinf(at) || (r.log && at <= 0))
        return fmin(fmax(at, r.lower), r.upper);
    return fabs(at) > LARGEST || (r.log && at < SMALLEST) ? held(r, at, true) : at;
}

static void apply(job *job, value *panel, const char *key, range r) {
    value *object = value_member(panel, key);
    put_boolean(object, "log", r.log);
    put_number(object, "lower", r.lower);
    put_number(object, "upper", r.upper);
    if (r.log && r.has_zero)
        put_text(object, "label", "%s (0 is at the edge)",
                 job_format(job, "%s", rlstab_text(rlstab_get(object, "label"))));
    const value *all = rlstab_get(panel, "series");
    for (size_t i = 0; i < rlstab_count(all); i++) {
        const value *series = rlstab_item(all, i), *list = rlstab_get(series, key);
        double *at = (double *)rlstab_numbers(list);
        for (size_t k = 0; k < rlstab_count(list); k++)
            at[k] = held(r, at[k], is_area(series));
    }
}

void figure_finish(job *job, value *figure) {
    const value *panels = rlstab_get(figure, "panels");
    for (size_t i = 0; i < rlstab_count(panels); i++) {
        value *panel = (value *)rlstab_item(panels, i);
        range x = range_of(panel, "x"), y = range_of(panel, "y");
        if (rlstab_boolean(rlstab_get(panel, "equal"))) {
            widen_to(&x, y.upper - y.lower);
            widen_to(&y, x.upper - x.lower);
        }
        apply(job, panel, "x", x);
        apply(job, panel, "y", y);
    }
}
