/* A float32 or float16 means its own shortest decimal: 0.1f is one tenth. Each function gives the
 * double nearest to that decimal, whose shortest decimal is then the same one. */
#pragma once

#include <stdint.h>

double decimal_of_float32(uint32_t bits);
double decimal_of_float16(uint16_t bits);
