/* The answers to a question of stability. */
#pragma once

typedef enum verdict { STABLE, UNSTABLE, MARGINAL, UNDECIDED } verdict;
