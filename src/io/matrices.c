#include "io/matrices.h"

enum { MOST_MATRICES = 65536, MOST_ENTRIES = 4500000 };

void require_set_within_limits(job *job, const char *source, size_t count, size_t size) {
    if (count > MOST_MATRICES || (double)count * (double)size * (double)size > MOST_ENTRIES)
        job_fail(job, RLSTAB_TOO_LARGE,
                 "%s: matrices: %zu x %zu x %zu is past the limit of %d matrices and %d entries",
                 source, count, size, size, MOST_MATRICES, MOST_ENTRIES);
}

tensor read_matrices(job *job, const value *document, const char *source) {
    place where = {job, source, "matrices"};
    const value *listed = rlstab_get(document, where.key);
    if (!listed)
        place_fail((place){job, source}, nullptr,
                   "the key \"matrices\" is missing; it holds a list of square matrices");
    tensor t = read_tensor(where, listed);
    if (t.rank && !t.shape[0])
        place_fail(where, listed, "the set is empty; give at least one matrix");
    if (t.rank != 3)
        place_fail(where, listed,
                   "found %s in place of a list of square matrices, such as [[[1, 1], [0, 1]]]",
                   describe_shape(job, &t));
    if (t.shape[1] != t.shape[2] || !t.shape[1])
        place_fail((place){job, source, "matrices[0]"}, listed,
                   "is %zu x %zu, and must be square with at least one row", t.shape[1],
                   t.shape[2]);
    require_set_within_limits(job, source, t.shape[0], t.shape[1]);
    return t;
}
