/* The options that take lists: --measure and --sweep. */
#pragma once

#include "rules/settings.h"

void add_measures(job *job, settings *s, const char *text);
void add_axis(job *job, settings *s, const char *text);
bool is_swept(const settings *s, option_id id);

/* Each fills a list. */
void put_measures(value *list, const settings *s);
void put_axes(job *job, value *list, const settings *s);
void put_swept_values(job *job, value *list, const settings *s, option_id id);
