/* What the C tests share. They run in the project's root. */
#pragma once

#include "base/job.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* Defines a test whose body has a `job`. The test fails if the job does. */
#define JOB_TEST(name)                                                                             \
    static void name##_body(job *job, void *unused);                                               \
    static void name(void **state) { run_in_job(name##_body, state); }                             \
    static void name##_body(job *job, [[maybe_unused]] void *unused)
void run_in_job(job_body *body, void *data);

/* cmocka's own comparison is in single precision. */
#define assert_close(actual, expected, tolerance)                                                  \
    check_close(actual, expected, tolerance, __FILE__, __LINE__)
void check_close(double actual, double expected, double tolerance, const char *file, int line);

/* Seeded draws: uniform on [0, 1), standard normal, and an integer below `limit`. */
double draw_uniform(uint64_t *seed);
double draw_normal(uint64_t *seed);
size_t draw_below(uint64_t *seed, size_t limit);
