/* A polytope that grows until the matrices, divided by a target, map it into itself. */
#pragma once

#include "base/value.h"
#include "jsr/polytope/frame.h"

/* Image v * (number of matrices) + a is that of vertex v under matrix a. */
typedef struct image {
    size_t first_term, term_count;
    double norm;
    size_t vertices_then; /* when the norm was found */
} image;

enum { NO_SOURCE = UINT32_MAX };

typedef struct polytope {
    const frame *frame;
    double target, inside; /* an image whose norm is at most `inside` is done with */
    hull hull;
    size_t capacity;   /* in vertices, of the arrays below */
    uint32_t *sources; /* the image that each vertex is or stands in for, or NO_SOURCE */
    size_t expanded;   /* the vertices before this one have their images */
    image *images;
    term *terms;
    size_t term_count, term_capacity;
    uint32_t *outside; /* a heap of images, the furthest first */
    size_t outside_count;
    double rate_to_beat;        /* a better product is reported only once */
    size_t next_review;         /* the count of vertices at which to look for a better product */
    double levels[MOST_CYCLES]; /* the multiple of each eigenvector that is a vertex */
    size_t plantings, balanced; /* how often one was added, and the vertices compared with them */
    size_t linear_programs;
    double work, review_work; /* so far, in seconds; the first includes the second */
} polytope;

typedef enum polytope_status { GROWING, CLOSED, TOO_LARGE, BEATEN } polytope_status;

/* The target must be above the rate of the frame's product. */
polytope *polytope_new(job *job, const frame *f, double target);
void polytope_free(job *job, const polytope *p); /* accepts nullptr */

/* Sets `better` if it returns BEATEN; it may then be called again. */
polytope_status polytope_grow(job *job, polytope *p, double work, product *better);
/* The bound on the JSR that it gives as it stands; may be infinite. */
double polytope_bound(const polytope *p);

/* The evidence for that bound. Returns its count of vertices. */
size_t polytope_write(job *job, const polytope *p, value *evidence);
/* Whether more vertices would make the evidence too long, or too slow to check. */
bool polytope_is_full(const polytope *p);

/* The best product on the paths to some telling vertices; of length 0 if none is better. */
product polytope_review(job *job, polytope *p);
