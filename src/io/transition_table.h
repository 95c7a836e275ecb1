/* A CSV table of transitions as a model's document. */
#pragma once

#include "base/value.h"
#include "io/table.h"

value *transitions_document(const csv_table *t);
