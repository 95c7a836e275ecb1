/* The grid of a sweep. The last --sweep varies fastest, and without any there is one cell. */
#pragma once

#include "rules/rule.h"

size_t cell_count(job *job, const settings *s); /* refuses too many */
const problem *cell_problem(job *job, const problem *first, size_t cell);
void put_cell(job *job, value *object, const settings *s, size_t cell); /* its swept values */
const char *cell_label(job *job, const settings *s, size_t cell);       /* "eta=2, lambda=0.5" */

/* Puts `verdict` and `question` in each object of the list. */
void put_cell_verdicts(job *job, const problem *first, value *cells);
