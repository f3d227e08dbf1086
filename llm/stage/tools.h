/* What every stage works with. */
#ifndef STAGE_TOOLS_H
#define STAGE_TOOLS_H

#include "engine/plan.h"
#include "model/model.h"
#include "spec/library.h"
#include "target/target.h"

/* The parts of the method that the paper's ablation switches: S, C and R. */
typedef struct {
    const char *name;
    bool by_section;
    bool constraints_first;
    bool with_references;
    bool goes_beyond; /* the paper: skips boilerplate, adds general rules, reads cases again */
} variant;

enum { VARIANT_COUNT = 6 };
extern const variant variants[VARIANT_COUNT];

/* NULL names the default, which is scr and more. */
MUST_CHECK bool variant_named(const char *name, variant *found, failure *why);

typedef struct {
    const driver *driver;
    const list *targets; /* the descriptions at hand */
    model *model;        /* NULL if none is configured */
    spec_library *library;
    const char *prompt_folder; /* a user's own prompts, or NULL */
    variant variant;
    bool small_batches;    /* none are joined */
    json_t *general_rules; /* of each specification that was searched; see governing.h */
    /* Adds a target's files and commands as they are for one case. */
    void (*write_set_up)(buffer *out, const target *described, const cc_plan *plan);
    size_t answered_batches;
    size_t failed_batches; /* that the model could not answer; each was reported */
    size_t pending_before; /* prompts that wait for other work on the same model */
} stage_tools;

/* Whether a stage has had all its replies, so that the next may start. */
static inline bool stage_is_complete(const stage_tools *tools)
{
    return !tools->model || tools->model->usage.pending == tools->pending_before;
}

/* Whether a campaign takes the steps that neither the paper nor version 0.1.0 has. */
static inline bool goes_beyond(const stage_tools *tools)
{
    return tools->variant.goes_beyond && !keeps_to_released(tools->model);
}

static inline bool is_dry_run(const stage_tools *tools)
{
    return tools->model && tools->model->settings.dry_run;
}

#endif
