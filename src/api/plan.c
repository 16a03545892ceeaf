/* Computing several arrays together, and asking what that would take. */
#include "api/outputs.h"
#include "api/pyramid.h"
#include "base/memory.h"
#include "convention/convention.h"
#include "format/saving.h"
#include "plan/explain.h"

static bale_status explain_outputs(bale_explanation *explanation, const bale_output *outputs,
                                   int count, bale_error *error) {
    bale_context *context = outputs->state.version->context;
    bale_saving *savings;
    BALE_TRY(BALE_NEW(savings, context, count, error));
    bale_status status = BALE_OK;
    int started = 0;
    for (; status == BALE_OK && started < count; status = savings[started++].in.status) {
        bale_saving *saving = &savings[started];
        bale_saving_start(saving, context, outputs[started].storage, error);
        if (bale_build_ok(&saving->in) && bale_saves_pyramid(saving)) {
            bale_add_pyramid(saving, &outputs[started]);
            continue;
        }
        const bale_state state = bale_build_ok(&saving->in) && saving->driver->images
                                     ? bale_output_as_image(&saving->in, saving, &outputs[started])
                                     : outputs[started].state;
        bale_saving_add(saving, NULL, state, &saving->storage);
    }
    if (status == BALE_OK)
        status = bale_saving_explain(explanation, savings, count);
    bale_settings settings;
    bale_context_settings(&settings, context);
    bale_explanation_end(explanation, settings.memory);
    while (started > 0)
        (void)bale_saving_finish(NULL, &savings[--started]);
    bale_free(savings);
    return status;
}

static bale_status compute_all(bale_array **results, bale_explanation *explanation,
                               bale_array *const *arrays, const bale_storage *storages, int count,
                               bale_error *error) {
    for (int i = 0; i < count; i++) {
        BALE_REQUIRE(arrays[i], error);
        if (arrays[i]->context != arrays[0]->context)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "the arrays belong to different contexts");
    }
    /* For each: its output, its result, and whether those lie beneath physical values. */
    bale_output *outputs;
    BALE_TRY(BALE_NEW(outputs, arrays[0]->context, 2L * count, error));
    bale_array **made = (bale_array **)(outputs + count);
    bool *stored = (bool *)(made + count);
    bale_builder in = {arrays[0]->context, .error = error};
    for (int i = 0; bale_build_ok(&in) && i < count; i++) {
        bale_moment *moment = count > 1 || bale_may_have_labels(arrays[i]) ? &in.moment : NULL;
        outputs[i].storage = storages ? &storages[i] : NULL;
        if (bale_build_note(&in, bale_state_to_copy(&outputs[i].state, &stored[i], arrays[i],
                                                    outputs[i].storage, false, moment, error)) &&
            storages && storages[i].path)
            outputs[i].labels = bale_labels_to_save(&in, arrays[i]);
    }
    bale_status status = in.status;
    if (status == BALE_OK)
        status = explanation ? explain_outputs(explanation, outputs, count, error)
                             : bale_save_outputs(results ? made : NULL, outputs, count, error);
    for (int i = 0; status == BALE_OK && i < count; i++)
        status = stored[i] && made[i] ? bale_show_physical(&made[i], error) : BALE_OK;
    bale_build_note(&in, status);
    for (int i = 0; results && i < count; i++)
        if (!storages || !storages[i].path)
            bale_pass_labels(&in, made[i], arrays[i], true);
    status = bale_build_finish(NULL, &in, NULL);
    for (int i = 0; i < count; i++) {
        if (results && status == BALE_OK)
            results[i] = bale_retain(made[i]);
        bale_release(made[i]);
        bale_state_release(outputs[i].state);
    }
    bale_free(outputs);
    return status;
}

bale_status bale_compute_all(bale_array **results, bale_array *const *arrays,
                             const bale_storage *storages, int count, bale_error *error) {
    if (count < 1)
        return BALE_OK;
    BALE_REQUIRE(results, error);
    memset(results, 0, (size_t)count * sizeof *results);
    BALE_REQUIRE(arrays, error);
    BALE_TRY(bale_check_storages(storages, count, error));
    return compute_all(results, NULL, arrays, storages, count, error);
}

bale_status bale_save(bale_array *array, const char *path, const bale_storage *storage,
                      bale_error *error) {
    BALE_REQUIRE(path, error);
    BALE_REQUIRE(array, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    bale_storage in_file = storage ? *storage : (bale_storage){0};
    in_file.path = path;
    return compute_all(NULL, NULL, &array, &in_file, 1, error);
}

bale_status bale_explain(bale_plan *plan, bale_array *const *arrays, const bale_storage *storages,
                         int count, bale_error *error) {
    BALE_REQUIRE(plan, error);
    BALE_REQUIRE(arrays, error);
    *plan = (bale_plan){0};
    BALE_TRY(bale_check_storages(storages, count, error));
    if (count < 1)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "explain: it needs at least one array");
    return compute_all(NULL, &(bale_explanation){plan}, arrays, storages, count, error);
}

bale_status bale_count_work(int64_t *elements, bale_array *array, bale_error *error) {
    BALE_REQUIRE(elements, error);
    bale_explanation explanation = {&(bale_plan){0}};
    const bale_status status = compute_all(NULL, &explanation, &array, NULL, 1, error);
    *elements = explanation.elements;
    return status;
}
