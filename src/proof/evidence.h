/* What the kinds of evidence share: how to read it, and how to reject it. */
#pragma once

#include "base/exact.h"
#include "proof/proof.h"

/* Every test of the checker is one of these; `make mutants` takes each out in turn. */
#define require(p, holds, ...) ((holds) ? (void)0 : job_fail((p)->job, PROOF_REJECTED, __VA_ARGS__))

static inline place proof_place(const proof *p, const char *key) {
    return (place){p->job, p->source, key};
}

/* Refuses a member that is absent. */
const value *member_of(const proof *p, const value *object, const char *key);
const value *list_of(const proof *p, const value *object, const char *key);
/* Its index among the words. */
size_t word_of(const proof *p, const value *object, const char *key, const char *const *words,
               size_t count);
/* The row of a table that the object's `kind` names. Each row starts with its name. */
#define KIND_OF(p, object, table)                                                                  \
    ((table) + kind_index(p, object, table, sizeof(table) / sizeof *(table), sizeof *(table)))
size_t kind_index(const proof *p, const value *object, const void *table, size_t count,
                  size_t row_size);
/* In a claim, a key that no step looks at would pass for proved. `keys` is "|a|b|". */
void require_only_keys(const proof *p, const value *object, const char *keys);
fmpq *rational_of(const proof *p, const value *item, const char *key);

/* Balls at the evidence's `precision`. */
algebra evidence_balls(const proof *p);
/* rows x columns numbers, by rows in one list. Each stands for the double nearest to it. */
matrix *evidence_matrix(const proof *p, const value *object, const char *key, algebra algebra,
                        size_t rows, size_t columns);

/* Whether every symmetric matrix within the balls is positive definite. */
bool surely_positive_definite(const matrix *balls);
