/* What is read off a run's weights. */
#pragma once

#include "simulate/simulation.h"

typedef enum quantity {
    NORM,
    REWARD_RATE,
    SPREAD,
    VALUE_ERROR,
    BELLMAN_ERROR,
    SOLUTION_DISTANCE,
    EARNED_RATE,
    QUANTITY_COUNT
} quantity;

typedef struct quantity_form {
    const char *name;
    const char *area_name; /* nullptr if its area is not kept */
    bool is_size;          /* never negative, and infinite for a run that has overflowed */
    bool only_in_records;
} quantity_form;

const quantity_form *form_of(quantity q);
bool is_measured(const problem *p, quantity q);

/* The tables behind one problem's measurements. Threads may share it. */
typedef struct gauge gauge;

gauge *gauge_new(job *job, const problem *p);
/* Why a quantity that was asked for has no value on this problem; else nullptr. */
const char *gauge_obstacle(const gauge *g, quantity q);
double *gauge_scratch(job *job, const gauge *g);
/* A quantity that is not measured, or has no value, is NaN. */
void gauge_read(const gauge *g, const double *weights, run_status status, double *scratch,
                double values[QUANTITY_COUNT]);
