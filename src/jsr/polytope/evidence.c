/* A polytope as the checker reads it: see docs/jsr-polytopes.md. */
#include "jsr/methods.h"
#include "jsr/polytope/polytope.h"

#include <string.h>

static const double MOST_CHECKED_PRODUCTS = 4e8;

bool polytope_is_full(const polytope *p) {
    const hull *h = &p->hull;
    size_t matrices = p->frame->set.count, parts = h->width / h->size;
    /* With room for one more step, which adds at most a 64th of the vertices. */
    size_t more = h->count - p->expanded + h->count / 64 + 1, vertices = h->count + more;
    size_t terms =
        p->term_count + 2 * more * matrices * (h->width < vertices ? h->width : vertices);
    size_t numbers = vertices * (h->width + matrices) + terms * (1 + parts);
    double products = (double)h->width * (double)(vertices * matrices * h->size + terms * parts);
    return numbers + h->frame_count * h->size > EVIDENCE_NUMBERS ||
           products > MOST_CHECKED_PRODUCTS;
}

/* The vertices that the frame's images need, those that their images need, and so on. */
typedef struct needed {
    size_t count, term_count;
    uint32_t *vertices;
    uint32_t *places; /* of each vertex in that list, counted from 1 */
} needed;

static void need(needed *n, size_t vertex) {
    if (n->places[vertex])
        return;
    n->vertices[n->count++] = (uint32_t)vertex;
    n->places[vertex] = (uint32_t)n->count;
}

static needed needed_vertices(job *job, const polytope *p) {
    size_t matrices = p->frame->set.count;
    needed n = {0, 0, NEW(job, uint32_t, p->hull.count), NEW(job, uint32_t, p->hull.count)};
    for (size_t v = 0; v < p->hull.frame_count; v++)
        need(&n, v);
    for (size_t k = 0; k < n.count * matrices; k++) {
        const image *known = p->images + n.vertices[k / matrices] * matrices + k % matrices;
        for (size_t t = 0; t < known->term_count; t++)
            need(&n, p->terms[known->first_term + t].vertex);
        n.term_count += known->term_count;
    }
    return n;
}

static void write_combinations(const polytope *p, const needed *n, value *evidence) {
    size_t matrices = p->frame->set.count, parts = p->hull.width / p->hull.size;
    double *lengths = put_array(evidence, "lengths", nullptr, n->count * matrices);
    double *indices = put_array(evidence, "indices", nullptr, n->term_count);
    double *weights = put_array(evidence, "weights", nullptr, n->term_count * parts);
    for (size_t k = 0; k < n->count * matrices; k++) {
        const image *known = p->images + n->vertices[k / matrices] * matrices + k % matrices;
        lengths[k] = (double)known->term_count;
        for (size_t j = 0; j < known->term_count; j++) {
            term t = p->terms[known->first_term + j];
            *indices++ = (double)((n->places[t.vertex] - 1) * parts + t.is_conjugate);
            *weights++ = t.real * p->target;
            if (parts == 2)
                *weights++ = t.imaginary * p->target;
        }
    }
}

size_t polytope_write(job *job, const polytope *p, value *evidence) {
    static const char *const KINDS[] = {[REAL_HULL] = "polytope",
                                        [ELLIPTIC_HULL] = "elliptic-polytope",
                                        [MONOTONE_HULL] = "monotone-polytope"};
    const hull *h = &p->hull;
    job_mark_t mark = job_mark(job);
    needed n = needed_vertices(job, p);
    put_text(evidence, "kind", "%s", KINDS[h->kind]);
    if (p->frame->basis)
        put_array(evidence, "basis", p->frame->basis, h->size * h->size);
    double *vertices =
        put_array(evidence, "vertices", nullptr, (n.count - h->frame_count) * h->width);
    for (size_t k = h->frame_count; k < n.count; k++, vertices += h->width)
        memcpy(vertices, hull_vertex(h, n.vertices[k]), h->width * sizeof *vertices);
    write_combinations(p, &n, evidence);
    job_release(job, mark);
    return n.count;
}
