#include "io/examples.h"

#include "base/exact.h"
#include "base/words.h"
#include "io/json.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The build makes these from examples/models. */
static const char BAIRD_Q[] = {
#include "baird-q.inc"
};
static const char BAIRD_TD[] = {
#include "baird-td.inc"
};
static const char CYCLE[] = {
#include "cycle-8.inc"
};
static const char FROZENLAKE[] = {
#include "frozenlake-8x8.inc"
};
static const char LOCAL_CLOCK[] = {
#include "local-clock-43.inc"
};
static const char NARROW_WINDOW[] = {
#include "narrow-window.inc"
};
static const char SCALAR_Q[] = {
#include "scalar-q.inc"
};
static const char SKEWED_Q[] = {
#include "skewed-q.inc"
};
static const char TAXI[] = {
#include "taxi.inc"
};

static const struct {
    const char *name, *json, *description;
} EXAMPLES[] = {
    {"clock-25", NULL,
     "differential TD diverges under a global clock (Antrobius and Zhang); clock-N is the same "
     "family with N states, from 25 to 1000"},
    {"narrow-window", NARROW_WINDOW, "an unstable window of eta so narrow that a grid misses it"},
    {"cycle-8", CYCLE, "differential TD diverges with only 8 states"},
    {"local-clock-43", LOCAL_CLOCK,
     "differential TD diverges under a local clock, with steps like n^-0.6"},
    {"scalar-q", SCALAR_Q, "linear Q-learning with one weight and two modes (Lee and Lim)"},
    {"skewed-q", SKEWED_Q,
     "linear Q-learning whose mean is stable at step 0.5, though every mode has a norm above 1"},
    {"baird-q", BAIRD_Q, "Baird's star for Q-learning, with 14 features"},
    {"baird-td", BAIRD_TD, "Baird's star for off-policy TD, with 8 features of rank 7"},
    {"frozenlake-8x8", FROZENLAKE, "Gymnasium's slippery FrozenLake, at discount 0.99"},
    {"taxi", TAXI, "Gymnasium's Taxi, at discount 0.99"},
};
enum { EXAMPLE_COUNT = sizeof EXAMPLES / sizeof *EXAMPLES, LEAST_CLOCK = 25, LARGEST_CLOCK = 1000 };

static void put_fraction(job *job, value *list, const fmpq_t fraction) {
    put_exact(list, NULL, number_from_rational(job, fraction));
}

/* Example 4.5: states 0 to m - 1 lead to m, that leads to m + 1, and that returns to any of the
 * first m. Its chain is P = I + alpha D^-1 (Q - I), where d is alpha everywhere but at the last
 * state. */
static void target_probability(fmpq_t p, const fmpq *d, slong m, slong from, slong to) {
    fmpq_set_si(p, from <= m && to == (from < m ? m : m + 1), 1);
    if (from <= m || to == m)
        return;
    fmpq_div(p, d, d + m + 1);
    if (to < m)
        fmpz_mul_si(fmpq_denref(p), fmpq_denref(p), m);
    else
        fmpz_sub(fmpq_numref(p), fmpq_denref(p), fmpq_numref(p));
    fmpq_canonicalise(p);
}

/* Section 5: action 0 follows P, and action 1 is (e d' - kappa P) / (1 - kappa), so that the
 * behaviour draws each next state from d. The largest kappa that allows this is alpha. */
static value *clock_family(job *job, slong m) {
    value *document = value_new(job);
    job_mark_t mark = job_mark(job);
    fmpq *d = new_fmpq(job, (size_t)m + 2);
    for (slong state = 0; state < m + 2; state++)
        fmpq_set_si(d + state, state <= m ? m - 22 : 22 * m + 20, (ulong)(m * m + m - 2));
    const fmpq *kappa = d;
    fmpq *rest = new_fmpq(job, 2);
    fmpq *p = rest + 1;
    fmpq_one(rest);
    fmpq_sub(rest, rest, kappa);

    put_number(document, "states", (double)m + 2);
    put_number(document, "actions", 2);
    put_array(document, "target", (double[]){1, 0}, 2);
    value *behavior = put_list(document, "behavior");
    put_fraction(job, behavior, kappa);
    put_fraction(job, behavior, rest);
    put_array(document, "start", NULL, (size_t)m + 2)[0] = 1;
    value *rows = put_list(document, "transitions");
    for (slong k = 0; k < 2 * (m + 2) * (m + 2); k++) {
        slong row[3] = {k / (m + 2) % (m + 2), k / (m + 2) / (m + 2), k % (m + 2)};
        target_probability(p, d, m, row[0], row[2]);
        if (row[1] == 1) {
            fmpq_mul(p, p, kappa);
            fmpq_sub(p, d + row[2], p);
            fmpq_div(p, p, rest);
        }
        if (fmpq_is_zero(p))
            continue;
        value *entries = put_list(rows, NULL);
        for (size_t i = 0; i < 3; i++)
            put_number(entries, NULL, (double)row[i]);
        put_fraction(job, entries, p);
    }
    job_release(job, mark);
    return document;
}

value *example_document(job *job, const char *name) {
    if (strncasecmp(name, "clock-", strlen("clock-")) == 0) {
        char *end = NULL;
        long states = strtol(name + strlen("clock-"), &end, 10);
        if (*end || states < LEAST_CLOCK || states > LARGEST_CLOCK)
            job_fail(job, RLSTAB_BAD_INPUT, "example '%.60s': clock-N takes from %d to %d states",
                     name, LEAST_CLOCK, LARGEST_CLOCK);
        return clock_family(job, states - 2);
    }
    const char *names[EXAMPLE_COUNT];
    for (size_t i = 0; i < EXAMPLE_COUNT; i++)
        names[i] = EXAMPLES[i].name;
    int index = word_index(name, names, EXAMPLE_COUNT);
    if (index < 0 || !EXAMPLES[index].json)
        job_fail(
            job, RLSTAB_BAD_INPUT,
            "there is no example '%.60s'; the nearest is '%s', and `rlstab example` lists them",
            name, nearest_word(name, names, EXAMPLE_COUNT));
    const char *json = EXAMPLES[index].json;
    return json_parse(job, (bytes){(char *)json, strlen(json)}, name);
}

void list_examples(value *result) {
    for (size_t i = 0; i < EXAMPLE_COUNT; i++)
        put_text(result, EXAMPLES[i].name, "%s", EXAMPLES[i].description);
}
