/* The tape against the chain's own probabilities, and what must not change a run's bits. */
#include "support.h"

#include "io/examples.h"
#include "simulate/simulation.h"

enum { MOST_OPTIONS = 14 };
typedef struct experiment {
    const char *example, *options[MOST_OPTIONS];
} experiment;

#define DECAYING "step-size", "0.3/(50+n)^0.6"
static const experiment EXPERIMENTS[] = {
    {"frozenlake-8x8", {"algorithm", "q-learning", DECAYING}},
    {"taxi", {"algorithm", "differential-q", "step-size", "0.1", "epsilon", "0.2"}},
    {"taxi", {"algorithm", "q-learning", DECAYING, "clock", "local", "temperature", "2"}},
    {"taxi", {"algorithm", "td", "lambda", "0.8", DECAYING}},
    {"taxi", {"algorithm", "tdrc", "step-size", "0.1"}},
    {"taxi", {"algorithm", "differential-td", "n-step", "3", DECAYING}},
    {"taxi", {"algorithm", "q-learning", "step-size", "5"}}, /* overflows */
    {"clock-25", {"algorithm", "differential-td", DECAYING, "skipping", "on"}},
    {"clock-25", {"algorithm", "differential-td", DECAYING, "skipping", "on", "clock", "local"}},
};

static const simulation *simulation_of(job *job, const experiment *e) {
    settings s = settings_parse(job, "simulate", e->options);
    const model *m = model_from_document(job, example_document(job, e->example), e->example);
    return simulation_new(job, problem_new(job, m, &s), (observing){.rewards = true});
}

static runner *started(job *job, const simulation *sim, uint64_t seed, size_t count) {
    double *weights = NEW(job, double, sim->problem->features.count);
    for (size_t i = 0; i < sim->problem->features.count; i++)
        weights[i] = (double)(i % 3);
    runner *r = runner_new(job, sim);
    runner_start(r, seed, count, (starting_point){weights});
    return r;
}

static void assert_same_run(job *job, size_t count, const runner *a, size_t member,
                            const runner *b) {
    double *first = NEW(job, double, count), *second = NEW(job, double, count);
    runner_weights(a, member, first);
    runner_weights(b, 0, second);
    assert_memory_equal(first, second, count * sizeof(double));
    run_status x = runner_status(a, member), y = runner_status(b, 0);
    assert_int_equal(x.step, y.step);
    assert_int_equal(bits_of(x.reward_rate), bits_of(y.reward_rate));
    assert_int_equal(bits_of(x.earned), bits_of(y.earned));
}

JOB_TEST(a_group_in_one_go_equals_lone_runs_that_stop_and_move) {
    enum { STEPS = 60000 };
    for (size_t i = 0; i < sizeof EXPERIMENTS / sizeof *EXPERIMENTS; i++) {
        const simulation *sim = simulation_of(job, EXPERIMENTS + i);
        runner *group = started(job, sim, 7, GROUP_SIZE);
        runner_advance(job, group, STEPS);
        void *bytes = job_alloc(job, runner_state_size(group), 1);
        for (size_t member = 0; member < GROUP_SIZE; member++) {
            runner *lone[] = {started(job, sim, 7 + member, 1), started(job, sim, 99, 1)};
            size_t turn = 0;
            for (uint64_t step = 0; step < STEPS; turn = 1 - turn) {
                step = simulation_skips_locally(sim) ? simulation_next_stop(sim, step)
                                                     : step + 1 + step / 7;
                step = step < STEPS ? step : STEPS;
                runner_advance(job, lone[turn], step);
                runner_save(lone[turn], 0, bytes);
                assert_int_equal(runner_restore(lone[1 - turn], 0, step, bytes),
                                 !runner_status(lone[turn], 0).overflowed);
            }
            assert_same_run(job, sim->problem->features.count, group, member, lone[turn]);
        }
    }
}

/* The lake mixes slowly, so tracks are spliced late or dropped. Given its state, each move must
 * still have the model's probabilities, and the first of a track no less than the others. */
JOB_TEST(spliced_tracks_follow_the_chain) {
    const simulation *sim = simulation_of(job, EXPERIMENTS);
    const walk *w = &sim->engine.walk;
    moves all = moves_of(job, sim->problem);
    size_t n = all.states, actions = sim->problem->model->actions;
    double *chain = NEW(job, double, n *n), *counts = NEW(job, double, 2 * n * (n + 1));
    for (size_t k = 0; k < all.count; k++)
        chain[all.samples[k].row / actions * n + all.samples[k].next] += all.probability[k];
    tape *t = tape_new(job, w);
    generator g = generator_of_seed(NEW(job, random_pool, 1), 1);
    uint32_t state = walk_start(w, &g);
    for (size_t stretch = 0, count = 0; stretch < 5000; stretch++, t->mark.place += count) {
        const move *next = tape_ahead(t, w, state, &g, &count);
        for (size_t i = 0; i < count; state = next[i++].next) {
            assert_true(sample_of(w->samples, next[i]).row / actions == state);
            double *row = counts + (2 * state + (i == 0)) * (n + 1);
            row[next[i].next]++;
            row[n]++;
        }
    }
    assert_int_equal(t->mark.tracks, TRACKS);
    for (size_t row = 0; row < 2 * n; row++)
        for (size_t to = 0; to < n; to++) {
            double expected = counts[row * (n + 1) + n] * chain[row / 2 * n + to];
            assert_close(counts[row * (n + 1) + to], expected,
                         expected > 0 ? 5 * sqrt(expected) + 3 : 0);
        }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_in_one_go_equals_lone_runs_that_stop_and_move),
        cmocka_unit_test(spliced_tracks_follow_the_chain),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
