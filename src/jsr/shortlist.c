#include "jsr/shortlist.h"

#include <math.h>
#include <string.h>

/* A listed product has at least this part of the growth that the best gives in as many steps. */
static const double LEAST_SHARE = 0.9;

shortlist *shortlist_new(job *job) {
    shortlist *list = NEW(job, shortlist, 1);
    list->storage = NEW(job, uint32_t, (size_t)SHORTLIST_SIZE *MOST_FACTORS);
    for (size_t i = 0; i < SHORTLIST_SIZE; i++)
        list->items[i].factors = list->storage + i * MOST_FACTORS;
    return list;
}

static void reverse(uint32_t *factors, size_t length) {
    for (size_t i = 0; i < length / 2; i++) {
        uint32_t kept = factors[i];
        factors[i] = factors[length - 1 - i];
        factors[length - 1 - i] = kept;
    }
}

/* Two starts race; the loser of a comparison skips all that it matched. */
static size_t least_rotation(const uint32_t *factors, size_t length) {
    size_t starts[] = {0, 1};
    for (size_t matched = 0; starts[0] < length && starts[1] < length && matched < length;) {
        uint32_t first = factors[(starts[0] + matched) % length];
        uint32_t second = factors[(starts[1] + matched) % length];
        matched++;
        if (first == second)
            continue;
        size_t loser = first < second;
        starts[loser] += matched;
        starts[loser] += starts[0] == starts[1];
        matched = 0;
    }
    return starts[0] < starts[1] ? starts[0] : starts[1];
}

size_t canonical_factors(uint32_t *factors, size_t length) {
    size_t period = 1;
    while (period < length && (length % period || memcmp(factors, factors + period,
                                                         (length - period) * sizeof *factors) != 0))
        period++;
    size_t start = least_rotation(factors, period);
    reverse(factors, start);
    reverse(factors + start, period - start);
    reverse(factors, period);
    return period;
}

bool same_factors(product a, product b) {
    return a.length == b.length && memcmp(a.factors, b.factors, a.length * sizeof *a.factors) == 0;
}

bool rate_beats(double rate, double other) { return rate > other * (1 + 2e-14); }

bool shortlist_has(const shortlist *list, product p) {
    for (size_t i = 0; i < list->count; i++)
        if (same_factors(list->items[i], p))
            return true;
    return false;
}

static double share_threshold(const shortlist *list, size_t length) {
    return list->count ? list->items[0].rate * pow(LEAST_SHARE, 1 / (double)length) : 0;
}

double shortlist_threshold(const shortlist *list, size_t length) {
    double last = list->count == SHORTLIST_SIZE ? list->items[SHORTLIST_SIZE - 1].rate : 0;
    return fmax(last, share_threshold(list, length));
}

/* Moves an item, and with it its part of the storage. */
static void move_item(shortlist *list, size_t from, size_t to) {
    product moved = list->items[from];
    if (from < to)
        memmove(list->items + from, list->items + from + 1, (to - from) * sizeof moved);
    else
        memmove(list->items + to + 1, list->items + to, (from - to) * sizeof moved);
    list->items[to] = moved;
}

static bool goes_before(product a, product b) {
    return rate_beats(a.rate, b.rate) || (!rate_beats(b.rate, a.rate) && a.length < b.length);
}

void shortlist_offer(shortlist *list, product p) {
    size_t place = 0;
    while (place < list->count && !goes_before(p, list->items[place]))
        place++;
    if (place == SHORTLIST_SIZE || p.rate < share_threshold(list, p.length) ||
        shortlist_has(list, p))
        return;
    list->count += list->count < SHORTLIST_SIZE;
    product *last = list->items + list->count - 1;
    memmove((uint32_t *)last->factors, p.factors, p.length * sizeof *p.factors);
    *last = (product){p.length, last->factors, p.rate};
    move_item(list, list->count - 1, place);
    for (size_t i = list->count - 1; i > 0 && place == 0; i--)
        if (list->items[i].rate < share_threshold(list, list->items[i].length))
            move_item(list, i, --list->count);
}

void shortlist_drop_first(shortlist *list) { move_item(list, 0, --list->count); }
