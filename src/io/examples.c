#include "io/examples.h"

#include "base/words.h"
#include "io/families.h"
#include "io/json.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *prefix;
    long least;
    value *(*make)(job *job, long states);
} FAMILIES[] = {{"clock-", 25, clock_family}, {"baird-td-", 2, baird_family}};

static const struct {
    const char *name, *description;
    const char *json; /* unless it is in a family */
} EXAMPLES[] = {
    {"clock-25",
     "differential TD diverges under a global clock (Antrobius and Zhang); clock-N is the same "
     "family with N states, from 25 to 1000"},
    {"narrow-window", "an unstable window of eta so narrow that a grid misses it",
     (const char[]){
#embed "narrow-window.json" suffix(, 0)
     }},
    {"cycle-8", "differential TD diverges with only 8 states",
     (const char[]){
#embed "cycle-8.json" suffix(, 0)
     }},
    {"local-clock-43", "differential TD diverges under a local clock, with steps like n^-0.6",
     (const char[]){
#embed "local-clock-43.json" suffix(, 0)
     }},
    {"scalar-q", "linear Q-learning with one weight and two modes (Lee and Lim)",
     (const char[]){
#embed "scalar-q.json" suffix(, 0)
     }},
    {"skewed-q",
     "linear Q-learning whose mean is stable at step 0.5, though every mode has a norm above 1",
     (const char[]){
#embed "skewed-q.json" suffix(, 0)
     }},
    {"baird-q", "Baird's star for Q-learning, with 14 features",
     (const char[]){
#embed "baird-q.json" suffix(, 0)
     }},
    {"baird-td", "Baird's star for off-policy TD, with 8 features of rank 7; baird-td-N has N "
                 "states, up to 1000"},
    {"boyan", "Boyan's chain, with 4 features that can hold the true values",
     (const char[]){
#embed "boyan.json" suffix(, 0)
     }},
    {"random-walk", "the five-state walk of Sutton and Barto, between two terminal states",
     (const char[]){
#embed "random-walk.json" suffix(, 0)
     }},
    {"two-loops", "two loops of five steps (Wan, Naik and Sutton), for average reward",
     (const char[]){
#embed "two-loops.json" suffix(, 0)
     }},
    {"access-control", "Sutton and Barto's queue for 10 servers, for average reward",
     (const char[]){
#embed "access-control.json" suffix(, 0)
     }},
    {"riverswim", "RiverSwim (Strehl and Littman), whose best reward takes exploration to find",
     (const char[]){
#embed "riverswim.json" suffix(, 0)
     }},
    {"frozenlake-8x8", "Gymnasium's slippery FrozenLake, at discount 0.99",
     (const char[]){
#embed "frozenlake-8x8.json" suffix(, 0)
     }},
    {"taxi", "Gymnasium's Taxi, at discount 0.99",
     (const char[]){
#embed "taxi.json" suffix(, 0)
     }},
};
enum { EXAMPLE_COUNT = sizeof EXAMPLES / sizeof *EXAMPLES, LARGEST_MEMBER = 1000 };

static value *family_member(job *job, const char *name) {
    for (size_t i = 0; i < sizeof FAMILIES / sizeof *FAMILIES; i++) {
        const char *prefix = FAMILIES[i].prefix;
        if (strncasecmp(name, prefix, strlen(prefix)) != 0)
            continue;
        char *end = nullptr;
        long states = strtol(name + strlen(prefix), &end, 10);
        if (*end || states < FAMILIES[i].least || states > LARGEST_MEMBER)
            job_fail(job, RLSTAB_BAD_INPUT, "example '%.60s': %sN takes from %ld to %d states",
                     name, prefix, FAMILIES[i].least, LARGEST_MEMBER);
        return FAMILIES[i].make(job, states);
    }
    return nullptr;
}

value *example_document(job *job, const char *name) {
    value *member = family_member(job, strcasecmp(name, "baird-td") == 0 ? "baird-td-7" : name);
    if (member)
        return member;
    for (size_t i = 0; i < EXAMPLE_COUNT; i++)
        if (EXAMPLES[i].json && word_index(name, &EXAMPLES[i].name, 1) == 0)
            return json_parse(job, (bytes){(char *)EXAMPLES[i].json, strlen(EXAMPLES[i].json)},
                              name);
    const char *names[EXAMPLE_COUNT];
    for (size_t i = 0; i < EXAMPLE_COUNT; i++)
        names[i] = EXAMPLES[i].name;
    job_fail(job, RLSTAB_BAD_INPUT,
             "there is no example '%.60s'; the nearest is '%s', and `rlstab example` lists them",
             name, nearest_word(name, names, EXAMPLE_COUNT));
}

void list_examples(value *result) {
    for (size_t i = 0; i < EXAMPLE_COUNT; i++)
        put_text(result, EXAMPLES[i].name, "%s", EXAMPLES[i].description);
}
