/* A family of matrices too large to list: a policy takes one row of `choices` from each group, and
 * its generator is
 *
 *     G = -base + gain (the rows taken).
 *
 * The modes are the ODEs x' = G x or, at a positive step, the matrices I + step G. */
#pragma once

#include "algebra/matrix.h"

/* The matrices hold finite doubles, and may be sparse. */
typedef struct family {
    size_t size, groups;
    const uint32_t *first_choice; /* group g has the rows first_choice[g] up to the next's first */
    const matrix *base, *gain, *choices;
} family;

/* The entries are themselves computed, so each may be off by this many roundings. */
enum { ENTRY_ROUNDINGS = 32 };

static inline algebra family_algebra(const family *f) { return f->base->algebra; }

/* A policy holds, for each group, its row of `choices`. This one takes each group's first. */
uint32_t *family_first_policy(job *job, const family *f);
/* Moves each group to its row of the highest score, unless that wins by no more than `tolerance`
 * times the present score's size. Says whether any moved. */
bool family_improve(const family *f, const double *scores, double tolerance, uint32_t *policy);
/* scores = choices x + offset, where `offset` may be nullptr. */
void family_scores(const family *f, const double *x, const double *offset, double *scores);
/* sum += gain (each group's score under the policy). */
void family_add_gain(job *job, const family *f, const double *scores, const uint32_t *policy,
                     double *sum);

matrix *family_generator(const family *f, const uint32_t *policy);
bool family_same_choice(const family *f, size_t row, size_t other_row);
bool *family_groups_with_gain(job *job, const family *f); /* the others' choices change nothing */
/* Whether two policies have different generators. */
bool family_switches(job *job, const family *f);
/* A dense bound on the rounding error in each entry of any generator. */
matrix *family_rounding(job *job, const family *f);

/* For vectors, and for the stored entries of a matrix. */
double largest_magnitude(const double *x, size_t count); /* NaN if an entry is */
double scattered(size_t k); /* evenly spread on (-1, 1) over k, and the same on every run */
matrix *absolute_entries(const matrix *m); /* dense */
matrix *column_of(algebra algebra, const double *x, size_t count);
