#include "prover/between.h"

#include "prover/listed.h"
#include "switching/of_dynamics.h"

typedef struct end {
    const problem *problem;
    family family;
    const matrix *basis;
    double step;
    growth_bounds growth;
} end;

static end end_at(job *job, const problem *p) {
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, p);
    end e = {p, family_of_dynamics(job, p, mean), mean->basis, problem_constant_step(p)};
    e.growth = deciding_bounds_of(job, &e.family, e.step, e.basis);
    return e;
}

static const perron_bounds *shrinking_vector(const end *e) {
    const perron_bounds *perron = e->growth.nonnegative ? &e->growth.perron : &e->growth.majorant;
    return perron->block && perron->upper < 0 ? perron : nullptr;
}

/* A table's modes grow entry by entry towards one end, whose vector then serves both. Along the
 * step size the generators stay the same, and that end is the high one. */
static bool propose_vector(const end *ends, value *upper) {
    const perron_bounds *low = shrinking_vector(ends), *high = shrinking_vector(ends + 1);
    if (low && high)
        put_positive_vector(&ends->family, low->upper > high->upper ? low : high, upper);
    return low && high;
}

/* Takes the norm with the widest margin at one end, and seeks multipliers for it at the other. */
static bool propose_norm(job *job, const end *ends, size_t first, value *evidence) {
    const end *own = ends + first, *other = ends + 1 - first;
    quadratic_bound norms[2];
    norms[first] = quadratic_bound_for(job, &own->family, own->step, own->basis,
                                       (quadratic_goal){FOR_MARGIN, -INFINITY, -INFINITY});
    if (!(norms[first].upper < 0))
        return false;
    norms[1 - first] =
        quadratic_bound_for(job, &other->family, other->step, norms[first].transform,
                            (quadratic_goal){FOR_MARGIN, -INFINITY, -INFINITY, true});
    if (!(norms[1 - first].upper < 0))
        return false;
    norms[0].transform = norms[first].transform;
    norms[0].upper = fmax(norms[0].upper, norms[1].upper) / 2;
    put_quadratic_norm(&ends->family, norms, value_member(evidence, "upper"));
    put_array(value_member(evidence, "at_high"), "multipliers", norms[1].multipliers,
              ends->family.groups);
    return true;
}

typedef struct listing {
    const end *ends;
    value *upper;
} listing;

/* It fails if the modes are too many, or no form falls under those of both ends. */
static void propose_forms(job *job, void *data) {
    const listing *l = data;
    const end *ends = l->ends;
    algebra balls = {job, BALLS, (long)switching_precision(ends->family.size)};
    ball_family families[] = {ball_family_of(ends[0].problem, balls),
                              ball_family_of(ends[1].problem, balls)};
    form_request request = forms_for_stability(families, 2, fmax(ends[0].step, ends[1].step),
                                               fmax(ends[0].growth.lower, ends[1].growth.lower));
    propose_common_forms(job, &request, l->upper);
}

static bool propose_for_ends(job *job, const end *ends, value *evidence) {
    size_t size = ends->family.size;
    if (size != ends[1].family.size || ends[0].growth.lower >= 0 || ends[1].growth.lower >= 0)
        return false;
    put_number(evidence, "precision", switching_precision(size));
    put_object(evidence, "at_high");
    value *upper = put_object(evidence, "upper");
    if (size == 0) {
        put_positive_vector(&ends->family, &ends->growth.perron, upper);
        return true;
    }
    if (size == 1) {
        put_text(upper, "kind", "extreme-modes");
        return ends[0].growth.upper < 0 && ends[1].growth.upper < 0;
    }
    if (propose_vector(ends, upper))
        return true;
    if (ends->growth.perron.block && size > DENSE_SWITCHING_SIZE)
        return false;
    size_t harder = ends[1].growth.lower >= ends[0].growth.lower;
    return propose_norm(job, ends, harder, evidence) ||
           propose_norm(job, ends, 1 - harder, evidence) ||
           job_try(job, propose_forms, &(listing){ends, upper}) == RLSTAB_OK;
}

bool propose_stable_between(job *job, const problem *low, const problem *high, value *evidence) {
    job_mark_t mark = job_mark(job);
    bool found = propose_for_ends(job, (end[]){end_at(job, low), end_at(job, high)}, evidence);
    job_release(job, mark);
    job_poll(job);
    return found;
}
