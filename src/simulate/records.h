/* What is written down along a run. */
#pragma once

#include "rules/problem.h"

#include <stdio.h>

typedef struct record {
    uint64_t step;
    double norm, reward_rate;
    double spread; /* the distance to the constant vectors, over the visited states */
} record;

/* Step 0, ten steps for each power of ten, and the last step. */
typedef struct record_steps {
    size_t count;
    uint64_t *steps;
} record_steps;

record_steps record_steps_up_to(job *job, uint64_t last);
/* `scratch` has room for the weights. */
record record_of(const problem *p, uint64_t step, const double *weights, double reward_rate,
                 double *scratch);

/* Each leaves its line open for more columns. */
void write_number(FILE *csv, double real); /* after a comma */
void write_header(FILE *csv, const problem *p);
void write_record(FILE *csv, const problem *p, uint64_t seed, const record *r);
