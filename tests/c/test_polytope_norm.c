/* The polytope norms against GLPK's exact simplex method. */
#include "jsr/polytope/hull.h"
#include "support.h"

#include <glpk.h>
#include <math.h>
#include <string.h>

enum { PHASES = 64 }; /* of the polygons that stand for circles in GLPK */
static const double TURN = 6.283185307179586;

typedef enum shape { GENERIC, LATTICE, CROWDED, FLAT, SHAPE_COUNT } shape;

/* Lattice points repeat and tie; crowded ones differ from an earlier vertex by 1e-9. */
static void draw_point(const hull *h, shape kind, uint64_t *seed, double *point) {
    bool is_copy = kind == CROWDED && h->count > h->frame_count + 3 && draw_below(seed, 4) > 0;
    const double *earlier = hull_vertex(h, draw_below(seed, h->count));
    for (size_t i = 0; i < h->width; i++) {
        point[i] = kind == LATTICE ? 8 * ((double)draw_below(seed, 3) - 1)
                   : is_copy       ? earlier[i] + 1e-9 * draw_normal(seed)
                   : kind == FLAT  ? 1e3 * pow(0.1, (double)(i % h->size)) * draw_normal(seed)
                                   : 10 * draw_normal(seed);
        if (h->kind == MONOTONE_HULL)
            point[i] = fabs(point[i]);
    }
}

static hull draw_hull(job *job, hull_kind kind, shape form, size_t size, size_t count,
                      uint64_t *seed) {
    hull h = hull_new(job, kind, size);
    double *vertex = NEW(job, double, h.width);
    while (h.count < count) {
        draw_point(&h, form, seed, vertex);
        hull_add(job, &h, vertex);
    }
    return h;
}

static double term_entry(const hull *h, term t, size_t i) {
    const double *vertex = hull_vertex(h, t.vertex);
    if (h->kind != ELLIPTIC_HULL)
        return t.real * vertex[i];
    double a = vertex[i % h->size], b = (t.is_conjugate ? -1 : 1) * vertex[h->size + i % h->size];
    return i < h->size ? t.real * a - t.imaginary * b : t.imaginary * a + t.real * b;
}

static void add_column(job *job, glp_prob *lp, const hull *h, term t) {
    int *rows = NEW(job, int, h->width + 1), column = glp_add_cols(lp, 1);
    double *entries = NEW(job, double, h->width + 1);
    for (size_t i = 0; i < h->width; i++) {
        rows[i + 1] = (int)i + 1;
        entries[i + 1] = term_entry(h, t, i);
    }
    glp_set_mat_col(lp, column, (int)h->width, rows, entries);
    glp_set_col_bnds(lp, column, GLP_LO, 0, 0);
    glp_set_obj_coef(lp, column, 1);
    job_free(job, rows);
    job_free(job, entries);
}

static double reference_norm(job *job, const hull *h, const double *point) {
    glp_prob *lp = glp_create_prob();
    glp_add_rows(lp, (int)h->width);
    for (size_t i = 0; i < h->width; i++)
        glp_set_row_bnds(lp, (int)i + 1, h->kind == MONOTONE_HULL ? GLP_LO : GLP_FX, point[i],
                         point[i]);
    bool is_elliptic = h->kind == ELLIPTIC_HULL;
    size_t columns = is_elliptic ? 2 * PHASES : h->kind == REAL_HULL ? 2 : 1;
    for (uint32_t v = 0; v < h->count; v++)
        for (size_t k = 0; k < columns; k++) {
            double angle = TURN * (double)k / (is_elliptic ? PHASES : 2);
            add_column(job, lp, h, (term){v, k >= PHASES, cos(angle), sin(angle)});
        }
    glp_smcp options;
    glp_init_smcp(&options);
    options.msg_lev = GLP_MSG_OFF;
    options.it_lim = 5000;
    glp_simplex(lp, &options);
    if (!is_elliptic)
        assert_int_equal(glp_exact(lp, &options), 0);
    assert_int_equal(glp_get_status(lp), GLP_OPT);
    double norm = glp_get_obj_val(lp);
    glp_delete_prob(lp);
    return norm;
}

/* The terms must bear out the norm that is claimed for them. */
static void check_combination(const hull *h, const double *point, const combination *found) {
    double moduli = 0, residual = 0;
    for (size_t k = 0; k < found->count; k++)
        moduli += hypot(found->terms[k].real, found->terms[k].imaginary);
    for (size_t i = 0; i < h->width; i++) {
        double left = point[i];
        for (size_t k = 0; k < found->count; k++)
            left -= term_entry(h, found->terms[k], i);
        residual = h->kind == MONOTONE_HULL ? fmax(residual, left) : residual + fabs(left);
    }
    assert_true(moduli + residual <= found->norm + 1e-11 * (1 + found->norm));
}

/* `slack` is how far the reference may be above the true norm. */
static void check_point(job *job, const hull *h, const double *point, double slack) {
    double expected = reference_norm(job, h, point), rounding = 2e-9 * (1 + expected);
    double least = expected * (1 - slack) - rounding;
    norm_solver solver = norm_solver_new(job, h);
    combination found = {NEW(job, term, h->width)};
    for (int warm = 0; warm < 2; warm++) {
        hull_norm(job, h, &solver, (norm_question){point, 0, slack / 10}, &found);
        check_combination(h, point, &found);
        assert_true(found.norm >= least);
        assert_true(found.norm <= expected * (1 + slack / 5) + rounding);
    }
    const double thresholds[] = {expected * (1 + slack) + rounding, 2 * expected + rounding,
                                 0.99 * least};
    for (size_t k = 0; k < 3; k++) {
        found.count = 0;
        hull_norm(job, h, &solver, (norm_question){point, thresholds[k], 0.5}, &found);
        check_combination(h, point, &found);
        assert_int_equal(found.norm <= thresholds[k], k < 2);
    }
}

static void compare(job *job, hull_kind kind, size_t most_size, size_t most_count, size_t hulls) {
    uint64_t seed = kind + 1;
    double slack = kind == ELLIPTIC_HULL ? 1 - cos(TURN / PHASES / 2) + 1e-6 : 0;
    for (size_t trial = 0; trial < hulls; trial++) {
        job_mark_t mark = job_mark(job);
        shape form = trial % SHAPE_COUNT;
        size_t size = 1 + draw_below(&seed, most_size);
        hull h = draw_hull(job, kind, form, size, 1 + draw_below(&seed, most_count), &seed);
        double *point = NEW(job, double, h.width);
        draw_point(&h, form, &seed, point);
        check_point(job, &h, point, slack);
        /* A vertex, and then the middle of an edge or chord: degenerate optima. */
        memcpy(point, hull_vertex(&h, h.count - 1), h.width * sizeof *point);
        check_point(job, &h, point, slack);
        for (size_t i = 0; i < h.width; i++)
            point[i] = (point[i] + hull_vertex(&h, h.count / 2)[i]) / 2;
        check_point(job, &h, point, slack);
        job_release(job, mark);
    }
    glp_free_env();
}

JOB_TEST(real_norms_match) { compare(job, REAL_HULL, 8, 160, 40); }
JOB_TEST(monotone_norms_match) { compare(job, MONOTONE_HULL, 8, 200, 32); }
JOB_TEST(monotone_norms_match_with_few_vertices) { compare(job, MONOTONE_HULL, 100, 12, 12); }
JOB_TEST(elliptic_norms_match_polygons) { compare(job, ELLIPTIC_HULL, 3, 60, 12); }

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_norms_match),
        cmocka_unit_test(monotone_norms_match),
        cmocka_unit_test(monotone_norms_match_with_few_vertices),
        cmocka_unit_test(elliptic_norms_match_polygons),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
