#include "experiment/summary.h"

#include "base/reader.h"
#include "base/verdict.h"
#include "experiment/measures.h"
#include "io/json.h"

#include <stdlib.h>

typedef struct part {
    value *result;
    const char *name;
    size_t first_seed, seeds, cells;
} part;

static int by_first_seed(const void *a, const void *b) {
    size_t first = ((const part *)a)->first_seed, second = ((const part *)b)->first_seed;
    return (first > second) - (first < second);
}

static bool holds_only_objects(const value *list) {
    for (size_t i = 0; i < rlstab_count(list); i++)
        if (rlstab_kind_of(rlstab_item(list, i)) != RLSTAB_OBJECT)
            return false;
    return rlstab_kind_of(list) == RLSTAB_LIST && rlstab_count(list);
}

static part read_part(job *job, const char *json, size_t index) {
    part p = {.name = job_format(job, "part %zu", index)};
    if (!json)
        job_fail(job, RLSTAB_BAD_INPUT, "%s is missing", p.name);
    p.result = json_parse(job, (bytes){(char *)json, strlen(json)}, p.name);
    value *parameters = value_member(p.result, "parameters");
    const value *runs = rlstab_get(p.result, "runs"), *cells = rlstab_get(p.result, "cells");
    const value *first = rlstab_get(parameters, "first_seed"),
                *seeds = rlstab_get(parameters, "seeds");
    if (!first || !seeds || !holds_only_objects(runs) || !holds_only_objects(cells) ||
        !rlstab_get(p.result, "model_fingerprint"))
        job_fail(job, RLSTAB_BAD_INPUT, "%s is not a result of simulate with --seeds", p.name);
    p.first_seed = read_whole((place){job, p.name, "first_seed"}, first, 0, (size_t)1e15);
    p.seeds = read_whole((place){job, p.name, "seeds"}, seeds, 1, rlstab_count(runs));
    p.cells = rlstab_count(cells);
    if (rlstab_count(runs) != p.cells * p.seeds)
        job_fail(job, RLSTAB_BAD_INPUT, "%s does not have a run for each seed in each cell",
                 p.name);
    put_null(parameters, "first_seed");
    put_null(parameters, "seeds");
    return p;
}

static void require_continuation(job *job, const part *before, const part *p) {
    const char *const shared[] = {"model_fingerprint", "parameters"};
    for (size_t k = 0; k < 2; k++)
        if (!value_equal(rlstab_get(before->result, shared[k]), rlstab_get(p->result, shared[k])) ||
            before->cells != p->cells)
            job_fail(job, RLSTAB_BAD_INPUT, "%s and %s differ in their %s", before->name, p->name,
                     k ? "parameters" : "models");
    if (before->first_seed + before->seeds != p->first_seed)
        job_fail(job, RLSTAB_BAD_INPUT,
                 "%s ends at seed %zu, and %s starts at %zu; the seeds must follow one another",
                 before->name, before->first_seed + before->seeds - 1, p->name, p->first_seed);
}

/* A result's numbers are doubles, whereas the reader keeps long decimals exact. */
static void put_rounded(value *parent, const char *key, const value *item) {
    rlstab_kind kind = rlstab_kind_of(item);
    if (kind == RLSTAB_NUMBER) {
        put_number(parent, key, rlstab_number(item));
    } else if (kind == RLSTAB_LIST || kind == RLSTAB_OBJECT) {
        value *copy = (kind == RLSTAB_LIST ? put_list : put_object)(parent, key);
        for (size_t i = 0; i < rlstab_count(item); i++)
            put_rounded(copy, rlstab_key(rlstab_item(item, i)), rlstab_item(item, i));
    } else {
        put_copy(parent, key, item);
    }
}

/* JSON has lists for arrays, and null for every number that is not finite. */
static void put_run(value *runs, const value *run) {
    value *copy = put_object(runs, nullptr);
    for (size_t i = 0; i < rlstab_count(run); i++) {
        const value *member = rlstab_item(run, i);
        if (rlstab_kind_of(member) == RLSTAB_LIST) {
            double *array = put_array(copy, rlstab_key(member), nullptr, rlstab_count(member));
            for (size_t k = 0; k < rlstab_count(member); k++)
                array[k] = rlstab_number(rlstab_item(member, k));
        } else if (rlstab_kind_of(member) == RLSTAB_NULL) {
            put_number(copy, rlstab_key(member), NAN);
        } else {
            put_rounded(copy, rlstab_key(member), member);
        }
    }
}

/* A busy process may have run out of time for a verdict that another reached. */
static const value *most_decided(const part *parts, size_t count, size_t cell) {
    for (size_t i = count; i-- > 0;) {
        const value *found = rlstab_item(rlstab_get(parts[i].result, "cells"), cell);
        const char *name = rlstab_text(rlstab_get(found, "verdict"));
        if (i == 0 || (name && strcmp(name, verdict_name(UNDECIDED)) != 0))
            return found;
    }
    return nullptr;
}

void merge_results(job *job, const char *const *texts, size_t count, value *result) {
    if (!texts || !count)
        job_fail(job, RLSTAB_BAD_INPUT, "there is nothing to merge");
    part *parts = NEW(job, part, count);
    for (size_t i = 0; i < count; i++)
        parts[i] = read_part(job, texts[i], i);
    qsort(parts, count, sizeof *parts, by_first_seed);
    for (size_t i = 1; i < count; i++)
        require_continuation(job, &parts[i - 1], &parts[i]);

    for (size_t k = 0; k < rlstab_count(parts->result); k++) {
        const value *member = rlstab_item(parts->result, k);
        put_rounded(result, rlstab_key(member),
                    strcmp(rlstab_key(member), "runs") ? member : nullptr);
    }
    value *parameters = value_member(result, "parameters");
    const part *last = &parts[count - 1];
    put_number(parameters, "first_seed", (double)parts->first_seed);
    put_number(parameters, "seeds", (double)(last->first_seed + last->seeds - parts->first_seed));
    value *cells = put_list(result, "cells"), *runs = put_list(result, "runs");
    for (size_t cell = 0; cell < parts->cells; cell++) {
        put_rounded(cells, nullptr, most_decided(parts, count, cell));
        for (const part *p = parts; p <= last; p++)
            for (size_t i = 0; i < p->seeds; i++)
                put_run(runs, rlstab_item(rlstab_get(p->result, "runs"), cell * p->seeds + i));
    }
    put_summaries(job, result);
}
