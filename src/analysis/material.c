#include "analysis/material.h"

#include <string.h>

bool output_is_figure(const settings *s) {
    return s->output && strstr("inspect check region jsr", s->command);
}

bool figure_is_wanted(const settings *s) { return s->figure || output_is_figure(s); }

value *figure_material(const settings *s, value *result) {
    return figure_is_wanted(s) ? put_object(result, "figure") : nullptr;
}
