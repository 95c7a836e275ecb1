/* A finished figure as a gnuplot script. */
#pragma once

#include "base/value.h"

#include <stdio.h>

/* The script names no file: gnuplot writes the picture to its standard output. */
void gnuplot_write(FILE *script, const value *figure, rlstab_format format);
