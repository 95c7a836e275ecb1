/* What a problem will cost, from its sizes alone. */
#include "sdp/map.h"

static double variable_count(const sdp_problem *problem) {
    double count = 0;
    for (size_t j = 0; j < problem->unknown_count; j++)
        count += (double)triangle(problem->unknown_sizes[j]);
    return count;
}

/* Of the rows of all its terms. */
static double term_rows(const sdp_problem *problem, const sdp_constraint *c) {
    double rows = 0;
    for (size_t k = 0; k < c->term_count; k++)
        rows += (double)problem->unknown_sizes[c->terms[k].unknown];
    return rows;
}

double sdp_bytes(const sdp_problem *problem) {
    double m = variable_count(problem), doubles = 2 * m * m;
    for (size_t i = 0; i < problem->constraint_count; i++) {
        const sdp_constraint *c = problem->constraints + i;
        double n = (double)c->size, swaps = (double)c->swap_count;
        doubles += 200 + n * (10 * n + 2 * term_rows(problem, c)) + swaps * (2 * swaps + m);
    }
    return doubles * sizeof(double);
}

bool sdp_fits(const sdp_problem *problem) {
    return variable_count(problem) <= SDP_MOST_VARIABLES && sdp_bytes(problem) <= SDP_MOST_BYTES;
}

double sdp_iteration_seconds(const sdp_problem *problem) {
    const double FLOP = 4e-11, CALL = 1.5e-7;
    double m = variable_count(problem), seconds = FLOP * m * m * (m / 3 + 150) + 30 * CALL;
    for (size_t i = 0; i < problem->constraint_count; i++) {
        const sdp_constraint *c = problem->constraints + i;
        double n = (double)c->size, swaps = (double)c->swap_count, rows = term_rows(problem, c);
        seconds += CALL * (60 + 2 * n * n + 8 * swaps);
        seconds += FLOP * (rows * rows * n * (n + 20) + 100 * n * n * n);
        seconds += FLOP * swaps * ((m + swaps) * (m + swaps) + 6 * n * n * (rows + n));
    }
    return seconds;
}
