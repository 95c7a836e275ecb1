/* FLINT and Arb under one include for FLINT 2.9 and 3, and their objects as a job's memory.
 * Objects from `*_init` on the stack leak if the job fails, so use these around calls that can. */
#pragma once

#include "base/number.h"

#include <flint/flint.h>
#include <flint/fmpq.h>
#include <flint/fmpq_mat.h>
#include <flint/fmpq_poly.h>
#include <flint/fmpq_vec.h>
#include <flint/fmpz.h>
#include <flint/fmpz_mat.h>
#include <flint/fmpz_poly.h>
#if __FLINT_VERSION >= 3
#include <flint/acb.h>
#include <flint/acb_mat.h>
#include <flint/arb.h>
#include <flint/arb_fmpz_poly.h>
#include <flint/arb_mat.h>
#include <flint/arb_poly.h>
#else
#include <acb.h>
#include <acb_mat.h>
#include <arb.h>
#include <arb_fmpz_poly.h>
#include <arb_mat.h>
#include <arb_poly.h>
#endif

/* Each is zero at first. */
fmpz *new_fmpz(job *job, size_t count);
fmpq *new_fmpq(job *job, size_t count);
arb_ptr new_arb(job *job, size_t count);
acb_ptr new_acb(job *job, size_t count);
fmpz_poly_struct *new_fmpz_poly(job *job, size_t count);
fmpq_poly_struct *new_fmpq_poly(job *job, size_t count);
arb_poly_struct *new_arb_poly(job *job, size_t count);
fmpz_mat_struct *new_fmpz_mat(job *job, size_t rows, size_t columns);
fmpq_mat_struct *new_fmpq_mat(job *job, size_t rows, size_t columns);
arb_mat_struct *new_arb_mat(job *job, size_t rows, size_t columns);
acb_mat_struct *new_acb_mat(job *job, size_t rows, size_t columns);

void rational_from_number(fmpq_t rational, number exact);
double rational_nearest(const fmpq_t rational);
/* The nearest double whose shortest decimal is not above (ARF_RND_FLOOR) or not below
 * (ARF_RND_CEIL) the number: a bound that stays true when printed. It may be infinite. */
double rational_bound(const fmpq_t rational, arf_rnd_t side);
char *integer_text(job *job, const fmpz_t integer);
char *rational_text(job *job, const fmpq_t rational); /* "1/550" */
number number_from_rational(job *job, const fmpq_t rational);

enum { LONGEST_NUMBER = 4000 }; /* characters, for number_parse */
