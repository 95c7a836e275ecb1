/* The public functions that make models. */
#include "io/document.h"
#include "io/examples.h"
#include "io/json.h"
#include "model/model.h"

#include <string.h>

typedef struct request {
    const char *source, *json;
    const rlstab_array *arrays;
    size_t array_count;
    model *made;
} request;

static const char EXAMPLE_PREFIX[] = "example:";

static value *document_of_parts(job *job, const request *r, const char *name) {
    value *document =
        r->json ? json_parse(job, (bytes){(char *)r->json, strlen(r->json)}, name) : value_new(job);
    value_set_line(document, 0);
    for (size_t i = 0; r->arrays && i < r->array_count; i++) {
        const rlstab_array *array = r->arrays + i;
        double count = 1;
        for (size_t axis = 0; axis < array->rank && axis < 3; axis++)
            count *= (double)array->shape[axis];
        if (!array->key || array->rank > 3 || count > 1e10 || (count > 0 && !array->data) ||
            rlstab_get(document, array->key))
            job_fail(job, RLSTAB_BAD_INPUT,
                     "arrays: number %zu needs its own key, data, at most 3 dimensions and at most "
                     "1e10 entries",
                     i);
        put_view(document, array);
    }
    return document;
}

static value *read_document(job *job, const request *r, const char *name) {
    if (!r->source)
        return document_of_parts(job, r, name);
    if (strncmp(r->source, EXAMPLE_PREFIX, strlen(EXAMPLE_PREFIX)) == 0)
        return example_document(job, r->source + strlen(EXAMPLE_PREFIX));
    return document_read(job, r->source, (array_keys){.bare = "P", .mask = "terminal"}, true);
}

static void make_model(job *job, void *data) {
    request *r = data;
    if (!r->source && !r->json && !r->arrays)
        job_fail(job, RLSTAB_BAD_INPUT, "no model was given");
    const char *name = r->source ? file_label(r->source) : "model";
    const value *document = read_document(job, r, name);
    job_mark_t mark = job_mark(job);
    r->made = model_from_document(job, document, name);
    r->made->storage = job_detach(job, mark);
}

static rlstab_status make(rlstab_context *context, request r, rlstab_model **model) {
    rlstab_status status = job_run(context, make_model, &r);
    *model = r.made;
    return status;
}

rlstab_status rlstab_model_load(rlstab_context *context, const char *source, rlstab_model **model) {
    return make(context, (request){.source = source}, model);
}

rlstab_status rlstab_model_parse(rlstab_context *context, const char *json, rlstab_model **model) {
    return make(context, (request){.json = json}, model);
}

rlstab_status rlstab_model_from_arrays(rlstab_context *context, const rlstab_array *arrays,
                                       size_t count, const char *json, rlstab_model **model) {
    return make(context, (request){.json = json, .arrays = arrays, .array_count = count}, model);
}

void rlstab_model_free(rlstab_model *model) {
    if (model)
        storage_free(model->storage);
}
