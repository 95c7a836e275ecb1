#include "proof/switching_listed.h"

#include "algebra/dense.h"
#include "proof/jsr.h"
#include "proof/quadratic.h"
#include "proof/quadratic_lift.h"

policy_list list_policies(const ball_family *f) {
    const dynamics *mean = f->mean;
    job *job = f->balls.job;
    double most = fmin(MOST_LISTED_MODES, MOST_LISTED_ENTRIES / pow((double)mean->size, 2));
    const matrix *gains = matrix_transpose(mean->gain);
    uint32_t *options = NEW(job, uint32_t, mean->choices->rows);
    uint32_t *counts = NEW(job, uint32_t, mean->groups);
    size_t count = 1;
    for (size_t g = 0; g < mean->groups && (double)count <= most; g++) {
        for (uint32_t row = mean->first_choice[g]; row < mean->first_choice[g + 1]; row++)
            if (!choice_repeats(f->problem, mean, gains, g, row))
                options[mean->first_choice[g] + counts[g]++] = row;
        count *= counts[g];
    }
    if ((double)count > most || mean->size == 0)
        return (policy_list){};
    policy_list list = {count, NEW(job, uint32_t, count * mean->groups)};
    for (size_t k = 0; k < count; k++)
        for (size_t g = 0, rest = k; g < mean->groups; rest /= counts[g++])
            list.rows[k * mean->groups + g] = options[mean->first_choice[g] + rest % counts[g]];
    return list;
}

static ball_set list_matrices(const proof *p, const ball_family *f, size_t families,
                              const value *part, bool as_modes) {
    bool is_exact = word_of(p, part, "arithmetic", (const char *[]){"balls", "exact"}, 2);
    algebra algebra = is_exact ? (struct algebra){p->job, RATIONALS, 0} : f->balls;
    size_t room = families * MOST_LISTED_MODES;
    ball_set set = {f->mean->size, 0, NEW(p->job, arb_mat_struct *, room), f->balls.precision};
    fmpq_mat_struct **exact = NEW(p->job, fmpq_mat_struct *, room);
    for (const ball_family *end = f + families; f < end; f++) {
        policy_list policies = list_policies(f);
        require(p, policies.count, "the modes are too many to list");
        require(p, !is_exact || problem_is_rational(f->problem),
                "the weights are irrational, so the arithmetic cannot be exact");
        const dynamics *mean = is_exact ? problem_dynamics(algebra, f->problem) : f->mean;
        const matrix *base = is_exact ? base_with_eta(f->problem, mean) : f->base;
        const matrix *step = problem_parameter(algebra, f->problem, OPTION_STEP_SIZE);
        for (size_t k = 0; k < policies.count; k++, set.count++) {
            const matrix *m = policy_generator(mean, base, policies.rows + k * mean->groups);
            if (as_modes)
                m = matrix_add(matrix_identity(algebra, set.size), matrix_scale(step, m));
            if (is_exact)
                exact[set.count] = matrix_to_fmpq(m);
            else
                set.matrices[set.count] = matrix_to_arb(m);
        }
    }
    return is_exact ? ball_set_of_rationals(p->job, exact, set.count) : set;
}

ball_set listed_modes(const proof *p, const ball_family *f, const value *part) {
    return list_matrices(p, f, 1, part, true);
}

ball_set listed_generator_set(const proof *p, const ball_family *f, size_t families,
                              const value *part) {
    return list_matrices(p, f, families, part, false);
}

double by_listed_modes(const proof *p, const ball_family *f, const value *part) {
    ball_set modes = listed_modes(p, f, part);
    double upper =
        jsr_proved_bounds(p, &modes, list_of(p, part, "product"), member_of(p, part, "jsr")).upper;
    if (!isfinite(upper))
        return INFINITY;
    arb_ptr rate = matrix_of_number(f->balls, (number){upper, nullptr})->entries;
    arb_sub_ui(rate, rate, 1, f->balls.precision);
    arb_div(rate, rate, f->step, f->balls.precision); /* not finite for the ODE */
    return ball_top(rate);
}

/* A matrix's negative is no repeat of it here, as it would be for a JSR. */
static ball_set without_repeats(job *job, ball_set set) {
    if (!set.exact)
        return set;
    fmpq_mat_struct **kept = NEW(job, fmpq_mat_struct *, set.count);
    size_t count = 0;
    job_charge(job, 2e-8 * pow((double)set.count, 2), "finding repeated modes");
    for (size_t k = 0; k < set.count; k++) {
        size_t same = 0;
        while (same < count && !fmpq_mat_equal(kept[same], set.exact[k]))
            same++;
        if (same == count)
            kept[count++] = set.exact[k];
    }
    return ball_set_of_rationals(job, kept, count);
}

size_t diagonal_blocks(const proof *p, ball_set set, const value *part, ball_set **blocks) {
    if (rlstab_get(part, "basis"))
        set = ball_set_in_basis(p, &set, part);
    *blocks = NEW(p->job, ball_set, set.size);
    uint32_t *rows = NEW(p->job, uint32_t, set.size);
    size_t count = 0;
    for (size_t i = 0, first = 0, reach = 0; i < set.size; i++) {
        rows[i] = (uint32_t)i;
        for (size_t k = 0; k < set.count; k++)
            for (size_t j = reach + 1; j < set.size; j++)
                reach = arb_is_zero(arb_mat_entry(set.matrices[k], i, j)) ? reach : j;
        if (reach > i)
            continue;
        (*blocks)[count++] =
            without_repeats(p->job, ball_set_block(p->job, &set, rows + first, i + 1 - first));
        first = reach = i + 1;
    }
    return count;
}

/* A form of degree k that grows by 1 + step growth lets lengths grow by the k-th root of that. */
static double rate_of_form(arb_t growth, const arb_t step, ulong degree, slong precision) {
    bool is_ode = arb_is_zero(step);
    if (!is_ode) {
        arb_mul(growth, growth, step, precision);
        arb_log1p(growth, growth, precision);
    }
    arb_div_ui(growth, growth, degree, precision);
    if (!is_ode) {
        arb_expm1(growth, growth, precision);
        arb_div(growth, growth, step, precision);
    }
    return ball_top(growth);
}

double common_forms_rate(const proof *p, const ball_family *f, size_t families, const value *part) {
    const value *forms = list_of(p, part, "forms");
    ball_set *blocks = nullptr;
    size_t count = diagonal_blocks(p, listed_generator_set(p, f, families, part), part, &blocks);
    require(p, rlstab_count(forms) == count, "`forms` needs one for each of %zu blocks", count);
    arb_ptr step = new_arb(p->job, 1);
    arb_max(step, f->step, f[families - 1].step, f->balls.precision);
    double upper = -INFINITY;
    for (size_t b = 0; b < count; b++) {
        const value *form = rlstab_item(forms, b);
        arb_ptr growth = evidence_matrix(p, form, "growth", f->balls, 1, 1)->entries;
        require_common_form(p, form, blocks + b, step, growth);
        size_t power =
            read_whole(proof_place(p, "power"), member_of(p, form, "power"), 1, MOST_FORM_POWER);
        upper = fmax(upper, rate_of_form(growth, step, 2 * power, f->balls.precision));
    }
    return upper;
}

double by_common_forms(const proof *p, const ball_family *f, const value *part) {
    return common_forms_rate(p, f, 1, part);
}
