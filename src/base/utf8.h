/* Text that is cut short, or comes from a file's bytes, may not be the UTF-8 that JSON needs. */
#pragma once

#include <stddef.h>

bool is_utf8(const char *text, size_t size);
void mend_utf8(char *text); /* puts '?' for each byte that is no part of a character */
