/* The modes of a small problem, one by one, as sets for the checker of joint spectral radii. */
#pragma once

#include "proof/ball_set.h"
#include "proof/switching.h"

enum { MOST_LISTED_MODES = 4096, MOST_LISTED_ENTRIES = 200000 };

/* The policies that take no repeated choice, with the first group's choice changing fastest. */
typedef struct policy_list {
    size_t count; /* 0 if they are past the limits */
    uint32_t *rows;
} policy_list;
policy_list list_policies(const ball_family *f);

/* I + step G for each listed policy. The part's `arithmetic` says whether the set is exact too. */
ball_set listed_modes(const proof *p, const ball_family *f, const value *part);
/* G for each listed policy of each of the families in turn. */
ball_set listed_generator_set(const proof *p, const ball_family *f, size_t families,
                              const value *part);

/* The finest diagonal blocks of a lower block triangular set, in the part's `basis` if it has one.
 * An exact block lists each matrix once. Returns their number. */
size_t diagonal_blocks(const proof *p, ball_set set, const value *part, ball_set **blocks);

/* The bound of `common-forms` for all convex combinations of the families, at the largest step. */
double common_forms_rate(const proof *p, const ball_family *f, size_t families, const value *part);
