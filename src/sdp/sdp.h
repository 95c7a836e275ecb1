/* Semidefinite programs of Lyapunov type. Over symmetric matrices X_j, maximise the margin t in
 *
 *     sum_k weight_k sym(left_k' X_(unknown k) right_k) + basis' N basis >= t I   (each constraint)
 *     X_j >= floor I, and the mean of all their eigenvalues is 1,
 *
 * where sym(M) = (M + M') / 2, and N is the constraint's own free matrix, if it has one. The work
 * is least when X_j = I is a fair guess. All matrices are dense doubles, by rows. */
#pragma once

#include "base/job.h"

/* Entries in the unknowns' lower triangles (one unknown of size 100), and bytes of workspace. */
enum { SDP_MOST_VARIABLES = 5050, SDP_MOST_BYTES = 450000000 };

typedef struct sdp_term {
    size_t unknown;
    double weight;
    const double *left, *right; /* the unknown's size x the constraint's */
} sdp_term;

/* E(plus) - E(minus), where E(i, j) = e_i e_j' + e_j e_i'. */
typedef struct sdp_swap {
    uint32_t plus[2], minus[2];
} sdp_swap;

typedef struct sdp_constraint {
    size_t size, term_count;
    const sdp_term *terms;
    /* N is any combination of these independent swaps. None may make basis' N basis definite. */
    size_t swap_count;
    const sdp_swap *swaps;
    const double *basis; /* square */
} sdp_constraint;

typedef struct sdp_problem {
    size_t unknown_count, constraint_count; /* at least one of each */
    const size_t *unknown_sizes;
    const sdp_constraint *constraints;
    double floor; /* in [0, 1) */
} sdp_problem;

/* When to stop. */
typedef struct sdp_goal {
    double absolute_gap, relative_gap; /* ceiling - margin is within either; relative to |margin| */
    bool only_sign;                    /* margin > 0 or ceiling < 0 */
    size_t most_iterations;            /* 0 for the default */
} sdp_goal;

/* Every iterate is feasible, so there is always an answer: the one with the greatest margin. */
typedef struct sdp_solution {
    bool reached_goal;
    double margin;
    double ceiling; /* an estimate from above of the greatest margin */
    double **unknowns;
    double **free_matrices; /* each constraint's N; nullptr if it has no swaps */
    size_t iterations;
} sdp_solution;

/* Refuses a problem that does not fit or is not finite. It returns within an iteration of a
 * cancel or of the time limit. */
sdp_solution sdp_solve(job *job, const sdp_problem *problem, sdp_goal goal);

/* These read only sizes and counts. */
double sdp_bytes(const sdp_problem *problem);
bool sdp_fits(const sdp_problem *problem);
double sdp_iteration_seconds(const sdp_problem *problem); /* on a typical core */
