#include "analysis/divergence.h"

#include "analysis/greedy.h"

#include <math.h>

bool is_too_large_to_search(const problem *p, const dynamics *mean) {
    return p->features.tabular && p->has_reward_rate && mean->size > LARGEST_WITNESS;
}

witness find_witness(job *job, const problem *p, const dynamics *mean) {
    if (mean->size > LARGEST_WITNESS)
        return (witness){};
    family f = family_of_dynamics(job, p, mean);
    return witness_of(job, &f, problem_constant_step(p));
}

void put_policy_list(const uint32_t *first_choice, size_t groups, const uint32_t *rows,
                     size_t length, value *evidence) {
    value *policies = put_list(evidence, "policies");
    for (size_t t = 0; t < length; t++) {
        double *choices = put_array(policies, nullptr, nullptr, groups);
        for (size_t g = 0; g < groups; g++)
            choices[g] = rows[t * groups + g] - first_choice[g];
    }
}

void put_witness_evidence(const dynamics *mean, const witness *w, value *evidence) {
    put_policy_list(mean->first_choice, mean->groups, w->policies, w->length, evidence);
    put_number(evidence, "eigenvalue", w->eigenvalue);
    if (w->is_repeated)
        put_boolean(evidence, "repeated", true);
    put_array(evidence, "direction", w->direction, mean->size);
}

bool propose_witness(job *job, const problem *p, value *evidence) {
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, p);
    witness w = find_witness(job, p, mean);
    if (w.length)
        put_witness_evidence(mean, &w, evidence);
    return w.length;
}

static void put_start(job *job, const problem *p, const dynamics *mean, const witness *w,
                      value *object) {
    const double *x = diverging_coordinates(job, p, mean, w);
    matrix_apply(mean->basis, 1, x, put_array(object, "start", nullptr, p->features.count));
    if (p->has_reward_rate)
        put_number(object, "start_reward_rate", dynamics_reward_rate(p, mean, x));
}

static const char *growth_words(job *job, double step, double rate) {
    if (step == 0)
        return job_format(job, "each time the steps add up to %.3g more", 1 / rate);
    return job_format(job, "every %.3g steps", 1 / log1p(step * rate));
}

void put_witness(job *job, const problem *p, const witness *w, value *result) {
    const dynamics *mean = problem_dynamics((algebra){job, DOUBLES, 0}, problem_from_zero(job, p));
    double step = problem_constant_step(p), rate = witness_rate(w, step);
    value *object = put_object(result, "witness");
    put_text(object, "kind", "%s", w->length == 1 ? "ray" : "cycle");
    if (w->length == 1)
        put_number(object, "rate", rate);
    if (step > 0)
        put_number(object, "factor", 1 + step * rate);
    value *policies = put_list(object, "policies");
    for (size_t t = 0; t < w->length; t++)
        put_policy(p->model, mean, w->policies + t * mean->groups, put_list(policies, nullptr));
    put_start(job, p, mean, w, object);
    put_text(result, "reason",
             "From the weights `witness.start`%s, %s, and the %s grows by a factor of e %s. %s "
             "`rlstab simulate --init worst` starts there.",
             p->has_reward_rate && !p->reference.count ? " and J = `witness.start_reward_rate`"
                                                       : "",
             w->length == 1 ? "one policy stays greedy for ever"
                            : job_format(job, "%zu policies take turns to be greedy", w->length),
             step > 0 ? "averaged update" : "mean ODE", growth_words(job, step, rate),
             w->length == 1 ? "Scaling the steps down does not stop that."
                            : "That is shown for this step size only.");
    if (!w->is_leading)
        add_note(result, "The witness does not attract the starts near it, so a simulation may "
                         "leave it through noise or rounding, and may then converge.");
}
