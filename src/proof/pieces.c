#include "proof/pieces.h"

#include "proof/kinds.h"

#include <math.h>

typedef struct piece_kind {
    const char *name;
    piece_test *test;
    bool is_of_run;
} piece_kind;

static const piece_kind KINDS[] = {
    {"lyapunov-form", piece_by_form},
    {"common-norm", piece_by_common_norm},
    {"witness", piece_by_witness},
    {"discounted-table", piece_by_discounted_table},
    {"key-matrix", piece_by_key_matrix},
    {"equal-weights", piece_by_equal_weights},
    {"convex-update", piece_by_convex_update, .is_of_run = true},
    {"second-moment-forms", piece_by_second_moments, .is_of_run = true},
};

proof proof_at(const proof *p, number value) {
    require(p, isfinite(value.value), "this kind of piece cannot reach to infinity");
    proof at = *p;
    at.problem = problem_at(p->job, p->problem, problem_varied(p->problem), value);
    return at;
}

proof proof_across(const proof *p, piece range) {
    proof across = proof_at(p, range.upper);
    across.problem =
        problem_across(p->job, p->problem, problem_varied(p->problem), range.lower, range.upper);
    return across;
}

static int compare_ends(number a, number b) {
    return isinf(a.value) || isinf(b.value) ? (a.value > b.value) - (a.value < b.value)
                                            : number_compare(a, b);
}

static number end_of(const proof *p, const value *end) {
    return is_infinite_end(end) ? (number){INFINITY, nullptr}
                                : read_number(proof_place(p, rlstab_key(end)), end);
}

static piece range_of(const proof *p, const value *item) {
    piece range = {end_of(p, member_of(p, item, "lower")), end_of(p, member_of(p, item, "upper"))};
    require(p,
            range.lower.value >= 0 && compare_ends(range.lower, range.upper) < 0 &&
                compare_ends(range.upper, (number){problem_range_top(p->problem), nullptr}) <= 0,
            "the piece from %.9g is empty, or leaves the parameter's range", range.lower.value);
    return range;
}

verdict check_piece(const proof *p, const value *item, bool is_of_run) {
    const piece_kind *kind = KIND_OF(p, item, KINDS);
    require(p, kind->is_of_run == is_of_run, "`%s` is not about the %s", kind->name,
            is_of_run ? "sampled run" : "mean dynamics");
    job_charge(p->job, 1e-4 + 2e-7 * (double)p->problem->model->probability.count, "the pieces");
    job_mark_t mark = job_mark(p->job);
    proof part = *p;
    part.evidence = item;
    verdict shown = kind->test(&part, range_of(p, item));
    job_release(p->job, mark);
    return shown;
}

/* Pieces are listed by rising lower end, so one pass finds how far they reach without a gap. */
static bool is_covered(const proof *p, const stretch *s, const piece *ranges, const verdict *shown,
                       size_t count) {
    job_charge(p->job, 1e-7 * (double)count, "joining the pieces");
    number reach = end_of(p, s->lower.printed);
    for (size_t i = 0; i < count; i++)
        if (shown[i] == s->verdict && compare_ends(ranges[i].lower, reach) <= 0 &&
            compare_ends(ranges[i].upper, reach) > 0)
            reach = ranges[i].upper;
    return !s->lower.exact && !s->upper.exact &&
           compare_ends(reach, end_of(p, s->lower.printed)) > 0 &&
           compare_ends(reach, end_of(p, s->upper.printed)) >= 0;
}

stretches left_by_pieces(const proof *p, const stretches *claimed, bool is_of_run) {
    const value *list = list_of(p, p->evidence, "pieces");
    size_t count = rlstab_count(list);
    piece *ranges = NEW(p->job, piece, count);
    verdict *shown = NEW(p->job, verdict, count);
    for (size_t i = 0; i < count; i++) {
        ranges[i] = range_of(p, rlstab_item(list, i));
        shown[i] = check_piece(p, rlstab_item(list, i), is_of_run);
    }
    stretches left = {job_copy(p->job, claimed->items, claimed->count, sizeof(stretch)),
                      claimed->count};
    for (stretch *s = left.items; s < left.items + left.count; s++)
        if (!(is_of_run && s->is_of_mean) && is_covered(p, s, ranges, shown, count))
            s->verdict = UNDECIDED;
    return left;
}

void by_pieces(const proof *p, const stretches *claimed) {
    stretches left = left_by_pieces(p, claimed, false);
    for (const stretch *s = left.items; s < left.items + left.count; s++)
        require(p, s->verdict == UNDECIDED && !s->upper.exact,
                "the pieces do not prove the stretch from %.9g", rational_nearest(s->lower.low));
}
