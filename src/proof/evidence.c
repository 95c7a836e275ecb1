#include "proof/evidence.h"

#include "algebra/dense.h"
#include "algebra/scalar.h"
#include "base/words.h"

#include <math.h>
#include <string.h>

enum { LEAST_PRECISION = 32, MOST_PRECISION = 65536 };

const value *member_of(const proof *p, const value *object, const char *key) {
    const value *member = rlstab_get(object, key);
    if (!member)
        place_fail(proof_place(p, rlstab_key(object)), object, "the key \"%s\" is missing", key);
    return member;
}

const value *list_of(const proof *p, const value *object, const char *key) {
    const value *list = member_of(p, object, key);
    if (rlstab_kind_of(list) != RLSTAB_LIST)
        place_fail(proof_place(p, key), list, "found %s in place of a list",
                   describe_value(p->job, list));
    return list;
}

size_t word_of(const proof *p, const value *object, const char *key, const char *const *words,
               size_t count) {
    const value *word = member_of(p, object, key);
    for (size_t i = 0; i < count && rlstab_text(word); i++)
        if (strcmp(rlstab_text(word), words[i]) == 0)
            return i;
    place_fail(proof_place(p, key), word, "must be %s, not %s", join_words(p->job, words, count),
               describe_value(p->job, word));
}

size_t kind_index(const proof *p, const value *object, const void *table, size_t count,
                  size_t row_size) {
    const char **names = NEW(p->job, const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = *(const char *const *)((const char *)table + i * row_size);
    return word_of(p, object, "kind", names, count);
}

void require_only_keys(const proof *p, const value *object, const char *keys) {
    for (size_t i = 0; rlstab_kind_of(object) == RLSTAB_OBJECT && i < rlstab_count(object); i++) {
        const char *key = rlstab_key(rlstab_item(object, i));
        require(p, !strchr(key, '|') && strstr(keys, job_format(p->job, "|%s|", key)),
                "nothing in the evidence supports the claim's `%.60s`", key);
    }
}

fmpq *rational_of(const proof *p, const value *item, const char *key) {
    fmpq *rational = new_fmpq(p->job, 1);
    rational_from_number(rational, read_number(proof_place(p, key), item));
    return rational;
}

algebra evidence_balls(const proof *p) {
    const value *bits = member_of(p, p->evidence, "precision");
    return (algebra){
        p->job, BALLS,
        (long)read_whole(proof_place(p, "precision"), bits, LEAST_PRECISION, MOST_PRECISION)};
}

matrix *evidence_matrix(const proof *p, const value *object, const char *key, algebra algebra,
                        size_t rows, size_t columns) {
    tensor t = read_tensor(proof_place(p, key), member_of(p, object, key));
    require(p, t.entries.count == rows * columns,
            "`%s` has %zu entries, and these dynamics need %zu x %zu", key, t.entries.count, rows,
            columns);
    matrix *m = matrix_zeros(algebra, rows, columns);
    arb_ptr binary = new_arb(p->job, 1);
    for (size_t k = 0; k < rows * columns; k++) {
        arb_set_d(algebra.field == BALLS ? matrix_entry(m, k) : binary, t.entries.value[k]);
        if (algebra.field == RATIONALS)
            arf_get_fmpq(matrix_entry(m, k), arb_midref(binary));
    }
    return m;
}

/* By Gershgorin's discs. */
static bool diagonal_dominates(job *job, const arb_mat_t a, slong precision) {
    arb_ptr slack = new_arb(job, 2);
    arb_ptr size = slack + 1;
    for (slong i = 0; i < a->r; i++) {
        arb_set(slack, arb_mat_entry(a, i, i));
        for (slong j = 0; j < a->c; j++) {
            arb_abs(size, arb_mat_entry(a, i, j));
            if (j != i)
                arb_sub(slack, slack, size, precision);
        }
        if (!arb_is_positive(slack))
            return false;
    }
    return true;
}

bool surely_positive_definite(const matrix *balls) {
    job *job = balls->algebra.job;
    slong precision = balls->algebra.precision;
    job_mark_t mark = job_mark(job);
    arb_mat_struct *a = matrix_to_arb(balls);
    bool is_definite = diagonal_dominates(job, a, precision);
    if (!is_definite) {
        job_charge(job, pow((double)balls->rows, 3) / 2 * ball_product_seconds(precision),
                   "a Cholesky factorisation in ball arithmetic");
        is_definite = arb_mat_cho(a, a, precision);
    }
    job_release(job, mark);
    return is_definite;
}
