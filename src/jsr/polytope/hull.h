/* The hull of a growing list of vertices, and the norm that has it as its unit ball. */
#pragma once

#include "base/job.h"

typedef enum hull_kind {
    REAL_HULL,     /* of the vertices and their negatives */
    ELLIPTIC_HULL, /* of complex vertices and their conjugates, at every phase */
    MONOTONE_HULL, /* of nonnegative vertices, and all that lies below them */
} hull_kind;

/* A point is `width` numbers: its real parts, then any imaginary ones. A hull has an interior from
 * the start, for its first vertices are the unit vectors or, if it is monotone, a vector of ones.
 * These are its frame. */
typedef struct hull {
    hull_kind kind;
    size_t size, width, frame_count, count, capacity;
    double *vertices;
    double *panels;          /* the same again, as panels.h lays them out */
    double *inverse_lengths; /* Euclidean */
} hull;

hull hull_new(job *job, hull_kind kind, size_t size);
void hull_add(job *job, hull *h, const double *vertex);
void hull_free(job *job, const hull *h);

static inline const double *hull_vertex(const hull *h, size_t index) {
    return h->vertices + index * h->width;
}

/* (real + i imaginary) times a vertex or its conjugate. */
typedef struct term {
    uint32_t vertex;
    bool is_conjugate;
    double real, imaginary;
} term;

/* A point as a sum of at most `width` terms, but for a residual. */
typedef struct combination {
    term *terms;
    size_t count;
    double norm; /* an upper bound: the terms' moduli, and the residual by way of the frame */
} combination;

/* Scratch for one thread's linear programs. It lasts while the hull grows. */
typedef struct norm_solver {
    struct simplex *simplex;
    double operations; /* so far: multiplications, roughly */
} norm_solver;

norm_solver norm_solver_new(job *job, const hull *h);

typedef struct norm_question {
    const double *point;
    double inside;   /* any combination with at most this norm will do */
    double accuracy; /* otherwise, the error allowed, as a share of the excess over `inside` */
} norm_question;

/* Replaces `found`, whose vertices are tried first. Its norm is a bound even if rounding or
 * degeneracy has stopped the search short of the least. */
void hull_norm(job *job, const hull *h, norm_solver *solver, norm_question asked,
               combination *found);
