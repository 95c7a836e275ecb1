#include "linear/second_moment_cover.h"

#include "algebra/arrays.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { DEEPEST_SPLIT = 30, MOST_KNOTS = 400, MOST_RESCALINGS = 40 };

/* Near an edge X has a pole, which this takes out. */
double knot_scale(const probe *knot, size_t part) {
    const moment_operator *op = knot->moments->part[part];
    const double *own = knot->forms[part], *common = own + op->residual_length;
    double total = 0;
    for (size_t node = 0; node < op->nodes; node++)
        for (size_t i = 0; i < op->size; i++) {
            size_t k = packed_length(i + 1) - 1;
            total += fabs(own[node * op->packed + k] + common[k]);
        }
    return 1 / total;
}

static bool all_definite(const moment_operator *op, const double *residual) {
    for (size_t node = 0; node < op->nodes; node++) {
        form_unpack(op->size, residual + node * op->packed, op->square);
        if (!cholesky_lower(op->size, op->square))
            return false;
    }
    return true;
}

/* step L X, a share of the way along. A nullptr `low` is step 0, with the common form of `high`. */
static double *fall_between(const moment_path *path, const probe *low, const probe *high,
                            size_t part, double share) {
    const moments *m =
        low ? path_moments(path, low->at + share * (high->at - low->at)) : high->moments;
    const moment_operator *op = m->part[part];
    double *forms = NEW(m->job, double, op->forms_length);
    double *fall = NEW(m->job, double, op->residual_length);
    double step = share * high->step, excess = step * high->shift, scale = knot_scale(high, part);
    cblas_daxpy((int)op->forms_length, share * scale, high->forms[part], 1, forms, 1);
    if (low) {
        cblas_daxpy((int)op->forms_length, (1 - share) * knot_scale(low, part), low->forms[part], 1,
                    forms, 1);
        step += (1 - share) * low->step;
        excess += (1 - share) * low->step * low->shift;
    } else {
        cblas_daxpy((int)op->packed, (1 - share) * scale, high->forms[part] + op->residual_length,
                    1, forms + op->residual_length, 1);
    }
    moment_apply(op, step, excess / step, forms, fall);
    *m->work -= 2 * op->work;
    cblas_dscal((int)op->residual_length, step, fall, 1);
    return fall;
}

static bool part_is_joined(const moment_path *path, const probe *low, const probe *high,
                           size_t part) {
    const moment_operator *op = high->moments->part[part];
    job_mark_t mark = job_mark(op->job);
    double *first = fall_between(path, low, high, part, 1.0 / 3);
    double *second = fall_between(path, low, high, part, 2.0 / 3);
    double low_factor = low ? low->step * knot_scale(low, part) : 0;
    double high_factor = high->step * knot_scale(high, part);
    for (size_t k = 0; k < op->residual_length; k++) {
        double start = low ? low_factor * low->residual[part][k] : 0;
        double end = high_factor * high->residual[part][k], a = first[k], b = second[k];
        first[k] = -5 * start + 18 * a - 9 * b + 2 * end;
        second[k] = 2 * start - 9 * a + 18 * b - 5 * end;
    }
    bool is_joined = all_definite(op, first) && all_definite(op, second);
    job_release(op->job, mark);
    return is_joined;
}

static bool are_joined(const moment_path *path, const probe *low, const probe *high) {
    if (high->seeming == UNSTABLE)
        return low && low->part == high->part && part_is_joined(path, low, high, high->part);
    for (size_t part = 0; part < high->moments->count; part++)
        if (!part_is_joined(path, low, high, part))
            return false;
    return true;
}

moment_cover cover_from(probe *first) {
    moment_cover cover = {NEW(first->moments->job, probe *, MOST_KNOTS), 1};
    cover.knots[0] = first;
    return cover;
}

/* Joins `last` to the cover, with more knots if need be. Returns nullptr, or the probe in the way.
 */
static probe *extend(const moment_path *path, moment_cover *cover, probe *last, int depth) {
    const probe *low = cover->knots[cover->count - 1];
    if (last == low)
        return nullptr;
    if (last->seeming != low->seeming || cover->count == MOST_KNOTS)
        return last;
    if (are_joined(path, low, last)) {
        cover->knots[cover->count++] = last;
        return nullptr;
    }
    if (depth == DEEPEST_SPLIT || *low->moments->work <= 0)
        return last;
    probe *middle = path_probe(path, place_between(low->at, last->at), low, last);
    probe *obstacle = extend(path, cover, middle, depth + 1);
    return obstacle ? obstacle : extend(path, cover, last, depth + 1);
}

static probe *last_knot(const moment_cover *cover) { return cover->knots[cover->count - 1]; }

static double next_towards(double at, double limit) {
    return limit > at ? fmin(at ? 2 * at : 1, limit) : limit < at / 4 && limit ? at / 4 : limit;
}

/* Returns the probe that stopped it, or nullptr. */
static probe *extend_towards(const moment_path *path, moment_cover *cover, double limit) {
    probe *last = last_knot(cover);
    return extend(path, cover, path_probe(path, next_towards(last->at, limit), last, nullptr), 0);
}

moment_edge cover_towards(const moment_path *path, moment_cover *cover, double limit) {
    probe *outside = nullptr;
    for (int i = 0; i < MOST_RESCALINGS && !outside && last_knot(cover)->at != limit; i++)
        outside = extend_towards(path, cover, limit);
    moment_edge edge = {};
    /* An obstacle on the way to the edge shows that there is an earlier one. */
    while (outside && outside->seeming != STABLE && *path->moments->work > 0) {
        edge = path_edge(path, last_knot(cover), outside);
        outside = extend(path, cover, edge.inside, 0);
        edge.is_sharp &= !outside;
    }
    return edge;
}

/* step L X at t times the probe's place, and t^2 times its rate. */
static double *fall_further_on(const moment_path *path, const probe *p, double t) {
    const moment_operator *op = path_moments(path, t * p->at)->part[p->part];
    double *fall = NEW(op->job, double, op->residual_length);
    double step = path->varies == ALONG_STEP ? t * p->step : p->step;
    moment_apply(op, step, (t * t * (1 + p->step * p->shift) - 1) / step, p->forms[p->part], fall);
    cblas_dscal((int)op->residual_length, step, fall, 1);
    return fall;
}

/* Whether the forms serve every t > 1. step L X is a quadratic, whose coefficients in t - 1 must
 * then be positive definite. */
static bool serves_all_later_places(const moment_path *path, const probe *p) {
    const moment_operator *op = p->moments->part[p->part];
    if (op->nodes == 1 && path->varies == ALONG_STEP)
        return true;
    double *at_two = fall_further_on(path, p, 2), *at_three = fall_further_on(path, p, 3);
    for (size_t k = 0; k < op->residual_length; k++) {
        double one = p->step * p->residual[p->part][k], two = at_two[k], three = at_three[k];
        at_two[k] = -3 * one + 4 * two - three;
        at_three[k] = one - 2 * two + three;
    }
    return all_definite(op, at_two) && all_definite(op, at_three);
}

bool grows_from_here_on(const moment_path *path, double at) {
    moment_path following = *path;
    following.follows_growth = true;
    const probe *p = path_probe(&following, at, nullptr, nullptr);
    return p->verdict == UNSTABLE && serves_all_later_places(path, p);
}

moment_cover growing_cover(const moment_path *path, double lower, double upper) {
    moment_path following = *path;
    following.follows_growth = true;
    probe *first = path_probe(&following, lower, nullptr, nullptr);
    if (first->seeming != UNSTABLE)
        return (moment_cover){};
    moment_cover cover = cover_from(first);
    for (int i = 0; i < MOST_RESCALINGS && last_knot(&cover)->at != upper; i++) {
        cover.to_infinity = isinf(upper) && path->varies == ALONG_STEP &&
                            serves_all_later_places(path, last_knot(&cover));
        if (cover.to_infinity || extend_towards(&following, &cover, upper))
            break;
    }
    return cover;
}

/* Independent samples have one node, whose form is the common one: any stable step will do. */
static probe *first_knot(const moment_path *path, probe *hint) {
    double step = 0.5 / path->moments->rate;
    for (int i = 0; i < MOST_RESCALINGS && *path->moments->work > 0; i++, step /= 3) {
        hint = path_probe(path, step, hint, nullptr);
        if (hint->verdict == STABLE && are_joined(path, nullptr, hint))
            return hint;
    }
    return nullptr;
}

safe_steps first_stable_steps(const moment_path *path, probe *hint) {
    probe *first = first_knot(path, hint);
    if (!first)
        return (safe_steps){};
    safe_steps found = {cover_from(first)};
    found.cover.from_zero = true;
    found.edge = cover_towards(path, &found.cover, INFINITY);
    return found;
}
