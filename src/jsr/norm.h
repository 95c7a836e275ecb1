/* Weighted row sums: the bound that every block starts with, and NORM_METHOD improves. */
#pragma once

#include "jsr/methods.h"

/* Fills the evidence for equal weights, and returns its bound. */
double plain_row_sums(job *job, const matrix_set *set, value *evidence);
