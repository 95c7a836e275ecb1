/* Each command's picture, made from its finished result. */
#pragma once

#include "figure/figure.h"
#include "io/file.h"
#include "rules/rule.h"

/* What a picture may read. Whatever its command lacks is NULL. */
typedef struct scene {
    job *job;
    const value *result;
    const model *model;
    const problem *problem;
    value *figure; /* to add panels to */
} scene;

typedef void picture(const scene *s);
picture picture_of_spectrum;

/* Whether --figure asks for one, or --output does. */
bool figure_is_wanted(const settings *s);
/* Before the work: the file that is to hold the figure, or NULL. */
output *figure_open(job *job, const settings *s);
/* After the work. A picture that fails must not cost the answer, so it leaves a figure with only a
 * `reason`. `file` may be NULL. */
void add_figure(picture *draw, scene s, value *result, output *file);
