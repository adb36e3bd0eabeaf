#include "view/survey.h"

#include "analysis/histogram.h"
#include "analysis/tree_builder.h"
#include "view/drafter.h"

/* However many workers there are, each has room for this many spans. */
enum { MIN_WORKER_SPANS = 300000 };

/* By whether the call is recursive, and then by kind of time. */
typedef struct histogram durations[2][2];

struct surveyor {
    struct drafter drafter;
    durations *durations;        /* by function */
    struct tree_builder builder; /* last, for its padding */
};

static void survey_enter(void *context, struct call *call)
{
    struct surveyor *surveyor = context;
    drafter_enter(&surveyor->drafter, call, tree_builder_enter(&surveyor->builder, call));
}

static void survey_leave(void *context, struct call *call)
{
    struct surveyor *surveyor = context;
    tree_builder_leave(&surveyor->builder, call);
    if (call->flags & CALL_WHOLE) {
        struct histogram *histograms =
            surveyor->durations[call->function][(call->flags & CALL_RECURSIVE) != 0];
        histogram_add(&histograms[TIME_WALL], call->whole.wall);
        histogram_add(&histograms[TIME_CPU], call->whole.cpu);
    }
    drafter_leave(&surveyor->drafter, call);
}

/* Frees the workers' histograms. */
static struct spread spread_of(struct surveyor *surveyors, size_t workers, size_t function,
                               enum time_kind time)
{
    struct histogram all = {0};
    for (size_t i = 0; i < workers; i++)
        histogram_merge(&all, &surveyors[i].durations[function][false][time]);
    uint64_t usual = histogram_percentile(&all, 50);
    for (size_t i = 0; i < workers; i++)
        histogram_merge(&all, &surveyors[i].durations[function][true][time]);
    struct spread spread = {all.count, histogram_percentile(&all, 50),
                            histogram_percentile(&all, 99), all.max, usual};
    histogram_free(&all);
    return spread;
}

/* Frees what the workers hold, but for the first one's builder, which then has all stacks. */
static void gather(struct survey *survey, struct surveyor *surveyors, size_t workers)
{
    struct drafter *first = &surveyors->drafter;
    for (size_t i = 0; i < workers; i++) {
        numbering_gather(&survey->stretches, &surveyors[i].drafter.numbering);
        if (i) {
            tree_builder_merge(&surveyors->builder, &surveyors[i].builder);
            contest_merge(&first->contest, &surveyors[i].drafter.contest);
            timeline_gather(&first->timeline, &surveyors[i].drafter.timeline);
        }
    }
    survey->timeline = first->timeline;
    survey->highlights = contest_winners(&first->contest);
    contest_free(&first->contest);
}

struct survey survey_build(const struct selection *selection, size_t max_spans)
{
    static const struct replay_consumer consumer = {.enter = survey_enter, .leave = survey_leave};
    size_t workers = selection_workers(selection), functions = selection->trace->functions.count;
    struct surveyor *surveyors = memory_new(workers, sizeof *surveyors);
    for (size_t i = 0; i < workers; i++)
        surveyors[i] = (struct surveyor){
            .drafter =
                drafter_begin(selection->trace, MAX(max_spans / workers, MIN_WORKER_SPANS), true),
            .builder = tree_builder_begin(false),
            .durations = memory_new(functions, sizeof(durations))};
    selection_replay_parallel(selection, &consumer, surveyors, sizeof *surveyors, workers);

    struct survey survey = {.functions = memory_new(functions, sizeof *survey.functions)};
    gather(&survey, surveyors, workers);
    survey.tree = tree_builder_finish(&surveyors->builder, selection);
    survey.edges = sums_find(selection, &survey.tree, survey.functions);
    for (size_t i = 0; i < functions; i++)
        for (int time = TIME_WALL; time <= TIME_CPU; time++)
            survey.functions[i].spread[time] = spread_of(surveyors, workers, i, time);
    for (size_t i = 0; i < workers; i++)
        free(surveyors[i].durations);
    free(surveyors);

    timeline_join(&survey.timeline);
    timeline_keep(&survey.timeline, &survey.highlights, MIN_WORKER_SPANS / 4);
    timeline_shrink(&survey.timeline, max_spans);
    if (!numbering_is_possible(selection))
        survey.stretches.count = 0;
    numbering_finish(&survey.stretches);
    numbering_apply(&survey.stretches, &survey.timeline);
    return survey;
}

void survey_free(struct survey *survey)
{
    free(survey->functions);
    free(survey->tree.items);
    free(survey->edges.items);
    free(survey->highlights.items);
}
