/* `region` for the second moments of a linear rule. A small model gets all its ends from an
 * eigenvalue problem. Covers by quadratic forms prove those stretches, and are all that a large
 * model gets. */
#include "prover/moments.h"
#include "linear/second_moment_crossings.h"
#include "region/pieces.h"

#include <math.h>

/* In multiplications, of which a core does about 1e10 a second. */
static const double LEAST_WORK = 4e9, MOST_WORK = 2e11, ITERATIONS = 1200;
static const double GROWTH_PROOF_WORK = 2e9, REQUIRED_PROOF_WORK = 5e10;
static const double SLIVER = 1e-7; /* relative: how near an end a proof of growth starts */
enum { MOST_COVERS = 64 };

typedef struct survey {
    job *job;
    const problem *problem;
    moment_path path;
    double work, top, typical;
    moment_cover covers[MOST_COVERS];
    size_t count;
} survey;

static const moments *system_at(void *data, double at) {
    survey *s = data;
    const problem *p =
        problem_at(s->job, s->problem, problem_varied(s->problem), (number){at, nullptr});
    const moments *m =
        moments_of_problem(p, problem_dynamics((algebra){s->job, DOUBLES, 0}, p), &s->work);
    if (!m)
        job_fail(s->job, RLSTAB_NUMERICAL_FAILURE, "%s: the sampled updates overflow at --%s %g",
                 p->model->source, p->settings.over, at);
    return m;
}

static void keep(survey *s, moment_cover cover) {
    if (cover.count && s->count < MOST_COVERS)
        s->covers[s->count++] = cover;
}

static bool is_along_step(const survey *s) { return s->path.varies == ALONG_STEP; }

/* Both ways from `place`, if that is stable. At 0 itself a rule may stand still. */
static bool cover_around(survey *s, double place, double lower, double upper) {
    probe *seed = path_probe(&s->path, place, nullptr, nullptr);
    if (seed->verdict != STABLE)
        return false;
    if (lower == 0 &&
        (is_along_step(s) || path_probe(&s->path, 0, seed, nullptr)->verdict != STABLE))
        lower = 1e-7 * place;
    for (int rises = 0; rises < 2; rises++) {
        moment_cover cover = cover_from(seed);
        cover_towards(&s->path, &cover, rises ? upper : lower);
        keep(s, cover);
    }
    return true;
}

static void cover_growth(survey *s, const interval *range) {
    double lower = range->lower       ? range->lower * (1 + SLIVER)
                   : is_along_step(s) ? 1e-7 * s->typical
                                      : 0;
    keep(s, growing_cover(&s->path, lower,
                          range->upper == s->top ? s->top : range->upper * (1 - SLIVER)));
}

static void cover_first_steps(survey *s) {
    safe_steps safe = first_stable_steps(&s->path, nullptr);
    keep(s, safe.cover);
    if (!safe.edge.is_sharp || !s->problem->settings.iid)
        return;
    moment_cover beyond = cover_from(safe.edge.outside);
    beyond.to_infinity = true;
    keep(s, beyond);
}

static void cover_stretches(survey *s, const region *all, double growth_work) {
    const interval *end = all->intervals + all->interval_count;
    for (const interval *range = all->intervals; range < end; range++) {
        if (range->verdict != STABLE)
            continue;
        if (range->lower == 0 && is_along_step(s))
            keep(s, first_stable_steps(&s->path, nullptr).cover);
        else
            cover_around(s,
                         isinf(range->upper) ? fmax(2 * range->lower, s->typical)
                                             : place_between(range->lower, range->upper),
                         range->lower, range->upper);
    }
    s->work = growth_work;
    for (const interval *range = all->intervals; range < end; range++)
        if (range->verdict == UNSTABLE)
            cover_growth(s, range);
}

static void cover_what_can_be_found(survey *s, const dynamics *mean) {
    if (is_along_step(s)) {
        if (ode_is_stable(s->problem, mean))
            cover_first_steps(s);
        return;
    }
    const double places[] = {0.5, 0.05, 0.005, isinf(s->top) ? 5 : 0.95};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (cover_around(s, places[i], 0, s->top))
            return;
}

/* ---- Pieces ---- */

typedef struct segment {
    const probe *low, *high; /* nullptr at step 0, and at infinity */
} segment;

static bool propose_segment(job *, const void *data, interval *, value *evidence) {
    const segment *s = data;
    const probe *last = s->high ? s->high : s->low;
    put_text(evidence, "kind", "second-moment-forms");
    put_moment_precision(evidence, last->moments);
    if (s->low)
        put_knot(put_object(evidence, "low"), s->low);
    if (s->high)
        put_knot(put_object(evidence, "high"), s->high);
    put_signs(evidence, last);
    return true;
}

static void attempt_segment(pieces *all, const probe *a, const probe *b, verdict seeming) {
    segment s = a && b && a->at > b->at ? (segment){b, a} : (segment){a, b};
    interval range = {s.low ? s.low->at : 0, s.high ? s.high->at : INFINITY, seeming};
    bool is_sure = (!a || a->verdict == seeming) && (!b || b->verdict == seeming);
    if (is_sure || all->is_proved)
        pieces_attempt(all, range, propose_segment, &s);
}

static void attempt_cover(pieces *all, const moment_cover *cover) {
    if (cover->from_zero)
        attempt_segment(all, nullptr, cover->knots[0], cover->knots[0]->seeming);
    for (size_t i = 1; i < cover->count; i++)
        attempt_segment(all, cover->knots[i - 1], cover->knots[i], cover->knots[i - 1]->seeming);
    if (cover->to_infinity)
        attempt_segment(all, cover->knots[cover->count - 1], nullptr,
                        cover->knots[cover->count - 1]->seeming);
}

static void require_affordable(job *job, void *data) {
    const survey *s = data;
    double points = 0;
    for (size_t i = 0; i < s->count; i++)
        points += 4 * (double)s->covers[i].count;
    require_affordable_moments(job, s->path.moments, points);
}

static finding finding_of_covers(pieces *all, survey *s) {
    if (s->count && all->is_proved && !prover_try(all->prover, require_affordable, s))
        all->is_proved = false;
    for (size_t i = 0; i < s->count; i++)
        attempt_cover(all, s->covers + i);
    return pieces_finish(all);
}

static bool propose_nothing(job *, const void *, interval *range, value *) {
    return range->verdict != UNDECIDED;
}

/* The crossings fill the slivers that the covers leave. */
static finding with_crossings(pieces *all, const region *confirmed) {
    all->is_proved = false;
    for (size_t i = 0; i < confirmed->interval_count; i++)
        pieces_attempt(all, confirmed->intervals[i], propose_nothing, nullptr);
    return pieces_finish(all);
}

/* A sliver after the first stable stretch would hide the `threshold` of eta. */
static bool is_as_good_as_crossings(const problem *p, const region *covered) {
    return problem_varied(p) == OPTION_ETA ? !count_intervals(covered, UNDECIDED)
                                           : !leaves_gaps(covered);
}

static const char *obstacle_of(job *job, const problem *p, const dynamics *mean) {
    return p->settings.exact ? "--exact has ends only for the mean dynamics"
                             : moments_obstacle(job, p, mean);
}

static double allowed_work(const moments *m) {
    double iteration = 0;
    for (size_t i = 0; i < m->count; i++)
        iteration += m->part[i]->work + (double)(m->part[i]->nodes * m->part[i]->residual_length);
    return fmin(fmax(ITERATIONS * iteration, LEAST_WORK), MOST_WORK);
}

/* At eta = 0, J or h stands still, and so does every quadratic form in it. Where J is conserved and
 * nothing is discounted, so does a constant added to all values. */
static size_t roots_at_zero(const problem *p, const dynamics *mean) {
    if (problem_varied(p) != OPTION_ETA)
        return 0;
    return mean->left ? p->settings.discount.value == 1 : packed_length(mean->further);
}

finding region_by_moments(pieces *all) {
    prover *pr = all->prover;
    job *job = pr->proof.job;
    const problem *p = pr->proof.problem;
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, p);
    const char *obstacle = obstacle_of(job, p, mean);
    survey s = {job, p, .work = 0, problem_range_top(p), 1};
    const moments *m = obstacle ? nullptr : moments_of_problem(p, mean, &s.work);
    if (obstacle)
        add_note(pr->result, "The sampled run was not tested exactly, since %s.", obstacle);
    if (!m || m->rate == 0)
        return pieces_finish(all);
    s.work = allowed_work(m);
    s.path = (moment_path){m, problem_constant_step(p), ALONG_SYSTEMS, system_at, &s};
    if (problem_varied(p) == OPTION_STEP_SIZE) {
        s.path.varies = ALONG_STEP;
        s.typical = 1 / m->rate;
        if (p->settings.iid && !ode_is_stable(p, mean)) /* the mean says all that can be said */
            return pieces_finish(all);
    }
    moment_stretches crossings =
        moment_crossings(&s.path, s.typical, s.top, roots_at_zero(p, mean));
    if (!crossings.seeming.interval_count) {
        cover_what_can_be_found(&s, mean);
        return finding_of_covers(all, &s);
    }
    cover_stretches(&s, &crossings.seeming,
                    pr->is_required ? REQUIRED_PROOF_WORK : GROWTH_PROOF_WORK);
    finding covered = finding_of_covers(all, &s);
    bool is_better =
        covered.evidence && (pr->is_required || is_as_good_as_crossings(p, &covered.region));
    return is_better ? covered : with_crossings(all, &crossings.confirmed);
}
