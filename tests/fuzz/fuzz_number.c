/* A number, against the C library's reading and writing. */
#include "harness.h"

#include "base/exact.h"

#include <stdlib.h>
#include <string.h>

static void read_number_text(job *job, bytes input) {
    number found;
    if (number_parse(input.data, &found))
        return;
    char *end = nullptr;
    double plain = strtod(input.data, &end);
    demand(strchr(end, '/') || (found.value == plain && !end[strspn(end, " ")]));

    /* Leaving out the text must lose nothing. */
    fmpq *exact = new_fmpq(job, 2), *as_written = exact + 1;
    rational_from_number(exact, found);
    rational_from_number(as_written, (number){0, found.value != 0 ? input.data : "0"});
    demand(fmpq_equal(exact, as_written));
    demand(rational_nearest(exact) == found.value);

    number again;
    const char *shortest = shortest_decimal(found.value, (char[SHORTEST_SIZE]){0});
    demand(strtod(shortest, nullptr) == found.value);
    demand(!number_parse(number_text(job, found), &again) && number_compare(found, again) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return run_reader(read_number_text, data, size);
}
