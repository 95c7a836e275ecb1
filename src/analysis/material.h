/* What a command leaves for its picture. */
#pragma once

#include "rules/settings.h"

bool output_is_figure(const settings *s); /* --output is to hold the picture's data */
/* Whether --figure asks for one, or --output does. */
bool figure_is_wanted(const settings *s);
/* An object in which a command leaves what its picture needs and its result lacks, or nullptr if no
 * figure is wanted. */
value *figure_material(const settings *s, value *result);
