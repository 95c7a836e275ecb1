/* JSON to values and back. Numbers stay exact both ways. */
#pragma once

#include "base/value.h"
#include "io/file.h"

enum { LARGEST_JSON = 256000000 }; /* bytes */

/* The top value must be an object. `source` names the text in messages. */
value *json_parse(job *job, bytes text, const char *source);
void json_write(FILE *stream, const value *item);
bytes json_text(job *job, const value *item);
