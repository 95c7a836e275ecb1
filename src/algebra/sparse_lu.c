#include "algebra/sparse_lu.h"

#include <klu.h>

/* KLU reads our rows as columns, so it factors the transpose. */
struct sparse_lu {
    int size;
    klu_common common;
    klu_symbolic *symbolic;
    klu_numeric *numeric;
};

static void clear_factors(void *block, size_t) {
    sparse_lu *factors = block;
    klu_free_numeric(&factors->numeric, &factors->common);
    klu_free_symbolic(&factors->symbolic, &factors->common);
}

sparse_lu *sparse_lu_new(const matrix *m, double most_operations) {
    job *job = m->algebra.job;
    sparse_lu *factors = job_alloc_cleared_by(job, 1, sizeof *factors, clear_factors);
    factors->size = (int)m->rows;
    klu_defaults(&factors->common);
    job_mark_t mark = job_mark(job);
    const matrix *sparse = m->column ? m : matrix_compress(m);
    int *starts = NEW(job, int, m->rows + 1);
    for (size_t i = 0; i <= m->rows; i++)
        starts[i] = (int)sparse->row_start[i];
    int *indices = (int *)sparse->column;
    factors->symbolic = klu_analyze(factors->size, starts, indices, &factors->common);
    if (factors->symbolic && factors->symbolic->est_flops <= most_operations)
        factors->numeric =
            klu_factor(starts, indices, sparse->entries, factors->symbolic, &factors->common);
    job_release(job, mark);
    if (factors->common.status == KLU_OUT_OF_MEMORY)
        job_fail(job, RLSTAB_NO_MEMORY, "out of memory for the factors of a sparse matrix");
    if (factors->numeric)
        return factors;
    job_free(job, factors);
    return nullptr;
}

void sparse_lu_solve(sparse_lu *factors, double *x) {
    klu_tsolve(factors->symbolic, factors->numeric, factors->size, 1, x, &factors->common);
}
