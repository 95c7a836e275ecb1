/* The best few products that a search has met. */
#pragma once

#include "jsr/set.h"

enum { SHORTLIST_SIZE = 12, MOST_FACTORS = 4096 };

/* Best first, and the shorter of two that tie. No entry is a power or a rotation of another. */
typedef struct shortlist {
    size_t count;
    product items[SHORTLIST_SIZE]; /* their factors are in `storage`, and change with the list */
    uint32_t *storage;
} shortlist;

shortlist *shortlist_new(job *job);
/* Turns the factors into the least rotation of their shortest root, and returns its length. */
size_t canonical_factors(uint32_t *factors, size_t length);
bool same_factors(product a, product b);
/* Rates that differ by less than rounding tie. */
bool rate_beats(double rate, double other);

/* These take canonical products, of at most MOST_FACTORS. */
bool shortlist_has(const shortlist *list, product p);
void shortlist_offer(shortlist *list, product p);
void shortlist_drop_first(shortlist *list);
/* A product of this length needs a higher rate to be listed. */
double shortlist_threshold(const shortlist *list, size_t length);
