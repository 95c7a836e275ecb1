/* Step sizes: a constant, or scale / (offset + n)^exponent for n = 1, 2, ... */
#pragma once

#include "base/number.h"

typedef struct schedule {
    const char *text; /* as written; nullptr if there is no step size */
    number scale;     /* exact for a constant; positive */
    double offset;    /* above -1 */
    number exponent;  /* exact; 0 for a constant, else positive */
} schedule;

static inline bool schedule_is_constant(const schedule *s) {
    return s->text && s->exponent.value == 0;
}

/* Reads any arithmetic that comes to this form: "1/10", "n^-0.6", "1/sqrt(n)", "1/(1+n/100)". */
schedule schedule_parse(job *job, const char *text);
