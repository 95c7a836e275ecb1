/* Telling models apart. */
#pragma once

#include "model/model.h"

/* A checksum, in hexadecimal, of everything but the names. It guards against mistakes only. */
const char *model_fingerprint(job *job, const model *m);
