#include "jsr/polytope/panels.h"
#include "jsr/polytope/programs.h"

#include <math.h>
#include <string.h>

hull hull_new(job *job, hull_kind kind, size_t size) {
    hull h = {kind, size, kind == ELLIPTIC_HULL ? 2 * size : size,
              kind == MONOTONE_HULL ? 1 : size};
    double *vertex = NEW(job, double, h.width);
    for (size_t j = 0; j < h.frame_count; j++) {
        for (size_t i = 0; i < size; i++)
            vertex[i] = kind == MONOTONE_HULL || i == j;
        hull_add(job, &h, vertex);
    }
    job_free(job, vertex);
    return h;
}

void hull_add(job *job, hull *h, const double *vertex) {
    size_t width = h->width;
    if (h->count == h->capacity) {
        h->capacity = h->capacity ? 2 * h->capacity : PANEL;
        h->vertices = job_resize(job, h->vertices, h->capacity * width, sizeof(double));
        h->panels = job_resize(job, h->panels, h->capacity * width, sizeof(double));
        h->inverse_lengths = job_resize(job, h->inverse_lengths, h->capacity, sizeof(double));
    }
    memcpy(h->vertices + h->count * width, vertex, width * sizeof *vertex);
    panels_append(h->panels, width, h->count, vertex);
    h->inverse_lengths[h->count++] = 1 / sqrt(dot(width, vertex, vertex));
}

void hull_free(job *job, const hull *h) {
    job_free(job, h->vertices);
    job_free(job, h->panels);
    job_free(job, h->inverse_lengths);
}

norm_solver norm_solver_new(job *job, const hull *h) {
    return (norm_solver){h->kind == MONOTONE_HULL ? nullptr : simplex_new(job, h)};
}

void hull_norm(job *job, const hull *h, norm_solver *solver, norm_question asked,
               combination *found) {
    solver->operations += h->kind == MONOTONE_HULL
                              ? monotone_norm(job, h, asked, found)
                              : symmetric_norm(h, solver->simplex, asked, found);
}
