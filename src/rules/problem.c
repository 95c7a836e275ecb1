/* What a problem says of itself, and its variants. */
#include "base/exact.h"
#include "base/words.h"
#include "rules/rule.h"

#include <math.h>
#include <string.h>

problem *problem_at(job *job, const problem *p, option_id id, number exact) {
    problem *copy = job_copy(job, p, 1, sizeof *p);
    if (id == OPTION_STEP_SIZE)
        copy->settings.step_size = (schedule){number_text(job, exact)};
    *setting_number(&copy->settings, id) = exact;
    return copy;
}

problem *problem_across(job *job, const problem *p, option_id id, number low, number high) {
    problem *copy = problem_at(job, p, id, high);
    copy->spread = id;
    copy->spread_low = low;
    return copy;
}

problem *problem_from_zero(job *job, const problem *p) {
    problem *copy = job_copy(job, p, 1, sizeof *p);
    copy->weights = numbers_new(job, p->weights.count);
    return copy;
}

double problem_constant_step(const problem *p) {
    return schedule_is_constant(&p->settings.step_size) ? p->settings.step_size.scale.value : 0;
}

matrix *problem_parameter(algebra algebra, const problem *p, option_id id) {
    if (id == OPTION_STEP_SIZE && !schedule_is_constant(&p->settings.step_size))
        return matrix_zeros(algebra, 1, 1);
    settings readable = p->settings;
    matrix *parameter = matrix_of_number(algebra, *setting_number(&readable, id));
    if (id != p->spread)
        return parameter;
    if (algebra.field != BALLS)
        job_fail(algebra.job, RLSTAB_BAD_INPUT, "only balls can hold a range of --%s",
                 option_name(id));
    arb_union(parameter->entries, parameter->entries,
              matrix_of_number(algebra, p->spread_low)->entries, algebra.precision);
    return parameter;
}

option_id problem_varied(const problem *p) {
    for (option_id id = 0; id < OPTION_COUNT && p->settings.over; id++)
        if (word_index(p->settings.over, (const char *[]){option_name(id)}, 1) == 0)
            return id;
    return OPTION_COUNT;
}

double problem_range_top(const problem *p) {
    option_id id = problem_varied(p);
    return id == OPTION_DISCOUNT || id == OPTION_LAMBDA ? 1 : INFINITY;
}

bool problem_is_discounted_table(const problem *p) {
    return p->features.tabular && !p->has_reward_rate &&
           number_compare(p->settings.discount, (number){1, nullptr}) < 0;
}

bool is_differential_table(const problem *p) {
    return p->features.tabular &&
           (strcmp(p->rule->name, "differential-td") == 0 ||
            (strcmp(p->rule->name, "differential-q") == 0 && p->model->actions == 1));
}

bool problem_wants_verdict(const problem *p) {
    return strcmp(p->settings.command, "simulate") != 0;
}

question question_asked(const problem *p) {
    if (!schedule_is_constant(&p->settings.step_size))
        return ODE_QUESTION;
    return p->settings.mean ? MEAN_QUESTION : SAMPLED_QUESTION;
}

bool run_follows_mean(const problem *p) { return p->settings.iid && !p->rule->control; }

question question_of_region(const problem *p) {
    question asked = question_asked(p);
    return asked == SAMPLED_QUESTION && !run_follows_mean(p) ? MEAN_QUESTION : asked;
}

bool problem_has_local_weights(const problem *p) {
    return p->settings.clock == LOCAL_CLOCK && p->settings.step_size.exponent.value > 0;
}
