/* Each command's picture, made from its finished result. */
#pragma once

#include "analysis/material.h"
#include "base/reader.h"
#include "figure/figure.h"
#include "io/file.h"
#include "rules/rule.h"

/* What a picture may read. Whatever its command lacks is nullptr. */
typedef struct scene {
    job *job;
    const value *result;
    const model *model;
    const problem *problem;
    const tensor *matrices;
    const struct experiment *experiment;
    const value *material; /* see figure_material */
    value *figure;         /* to add panels to */
} scene;

typedef void picture(const scene *s);
picture picture_of_spectrum, picture_of_orbits, picture_of_comparison, picture_of_region,
    picture_of_map, picture_of_runs, picture_of_bound, picture_of_jsr, picture_of_transitions;

/* Before the work: the file that is to hold the figure, or nullptr. */
output *figure_open(job *job, const settings *s);
/* After the work. A picture that fails must not cost the answer, so it leaves a figure with only a
 * `reason`. `file` may be nullptr. */
void add_figure(picture *draw, scene s, value *result, output *file);

/* ---- Shared by several pictures ---- */

pen verdict_pen(value *panel, const char *verdict);
/* Appends a region's stretches, each with the members of `leading` (which may be nullptr),
 * `verdict`, `question`, its ends and `proved`. The next two take them in that form. */
void list_stretches(const value *result, const value *leading, value *list);
figure_axis parameter_axis(const problem *p, const value *stretches); /* that shows every end */
pen stretch_pen(value *panel, const value *stretch);
