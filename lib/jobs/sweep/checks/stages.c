/* What the run types of one variant say of each other: a pipeline costs at least its slowest
 * stage and at most about all of them, and a stage costs about the same beside another. */
#include <math.h>

#include "base/text.h"
#include "jobs/sweep/checks/parts.h"

/* Mock handshakes and a contested L1 can double a stage's cost, but not triple it. */
static const double MOST_MOCK_FACTOR = 3;
static const double USUAL_MOCK_FACTOR = 1.5;
/* Contention and the latency of handshakes add less than this. */
static const double MOST_SHARING_FACTOR = 5;
/* Opening and closing a zone costs tens of cycles, so short loops have large ratios. */
static const double LEAST_EXCESS_CYCLES = 200;

#define WHOLE "L1_TO_L1"

static const struct {
    const char *isolate;
    const char *congested; /* or NULL */
} stages[] = {{"UNPACK_ISOLATE", "L1_CONGESTION[UNPACK]"},
              {"MATH_ISOLATE", NULL},
              {"PACK_ISOLATE", "L1_CONGESTION[PACK]"},
              {"SFPU_ISOLATE", NULL}};

static bool exceeds(const struct loops *loops, size_t n, double cycles, double limit, double factor)
{
    return cycles > limit * factor && (cycles - limit) * loops->tiles[n] > LEAST_EXCESS_CYCLES;
}

/* Reports the rows in which `name` is over `factor` times `bound_name`, but not over `most`. */
static void check_bound(const struct loops *loops, const char *name, const char *bound_name,
                        double factor, double most, struct flaw flaw)
{
    const size_t metric = loops_metric(loops, name);
    const size_t bound = loops_metric(loops, bound_name);
    /* A pipeline of no cycles has a finding of its own. */
    const bool zero_counts = !text_equal(bound_name, WHOLE);
    struct rows rows = {0};
    size_t first = 0;
    for (size_t n = 0; n < loops->rows.count; n++) {
        const double cycles = loops_cost(loops, n, metric);
        const double limit = loops_cost(loops, n, bound);
        if ((limit > 0 || zero_counts) && exceeds(loops, n, cycles, limit, factor) &&
            (isinf(most) || cycles <= limit * most)) {
            first = rows.count ? first : n;
            exam_pick(loops->exam, &rows, loops->rows.items[n]);
        }
    }
    exam_report_rows(loops->exam, &rows, flaw,
                     "mean(%s) is %.1f cycles a tile, %s above the %.1f of mean(%s),", name,
                     loops_cost(loops, first, metric), isinf(most) ? "far" : "well",
                     loops_cost(loops, first, bound), bound_name);
}

static void check_isolate(const struct loops *loops, const char *isolate, const char *congested)
{
    struct flaw flaw = exam_implausible("the isolate waits for a handshake that its mock does not "
                                        "give, or the other run stops its clock too early",
                                        MOCK_COUNTS "; end each zone with a sync");
    check_bound(loops, isolate, WHOLE, MOST_MOCK_FACTOR, INFINITY, flaw);
    if (congested) {
        check_bound(loops, isolate, congested, MOST_MOCK_FACTOR, INFINITY, flaw);
        check_bound(loops, congested, loops_metric(loops, isolate) != TABLE_NONE ? isolate : WHOLE,
                    MOST_SHARING_FACTOR, INFINITY,
                    exam_implausible("unpack and pack are not independent: a dvalid, section-done "
                                     "or wait mask is left on",
                                     MOCK_COUNTS));
    }
    flaw.severity = SEVERITY_WARNING;
    check_bound(loops, isolate, WHOLE, USUAL_MOCK_FACTOR, MOST_MOCK_FACTOR, flaw);
}

static bool is_bypassed(const struct loops *loops, size_t n, const char *isolate)
{
    return text_equal(isolate, "MATH_ISOLATE") &&
           text_equal(exam_cell(loops->exam, loops->rows.items[n], "unpack_to_dest"), "True");
}

/* A stage that is idle on purpose still takes the cycles that open and close its zone. */
static void check_timed(const struct loops *loops, const char *isolate)
{
    const size_t metric = loops_metric(loops, isolate);
    struct rows rows = {0};
    bool ever_works = false;
    for (size_t n = 0; n < loops->rows.count; n++) {
        const double cycles = loops_cost(loops, n, metric);
        ever_works = ever_works || cycles > 0;
        if (cycles == 0 && !is_bypassed(loops, n, isolate))
            exam_pick(loops->exam, &rows, loops->rows.items[n]);
    }
    struct flaw flaw = exam_implausible(
        ever_works ? "the zone was not timed"
                   : "the zone was not timed, unless the kernel has no use for that stage",
        "check that the core opens TILE_LOOP under that run type, or drop the run type");
    flaw.severity = ever_works ? SEVERITY_ERROR : SEVERITY_WARNING;
    exam_report_rows(loops->exam, &rows, flaw, "mean(%s) is zero", isolate);
}

/* Stages that never overlap cost their sum. It is unknown where one of them was not measured. */
static void check_sum(const struct loops *loops)
{
    const size_t whole = loops_metric(loops, WHOLE);
    const bool operates = loops_have_operation(loops);
    size_t metrics[COUNT_OF(stages)];
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        metrics[i] = loops_metric(loops, stages[i].isolate);
    struct rows rows = {0};
    double first[2] = {0};
    for (size_t n = 0; n < loops->rows.count; n++) {
        double sum = 0;
        for (size_t i = 0; i < COUNT_OF(stages); i++) {
            const double cycles = loops_cost(loops, n, metrics[i]);
            if (!isnan(cycles) || !(text_equal(stages[i].isolate, "SFPU_ISOLATE") ||
                                    (!operates && is_bypassed(loops, n, stages[i].isolate))))
                sum += cycles;
        }
        if (!exceeds(loops, n, loops_cost(loops, n, whole), sum, MOST_SHARING_FACTOR))
            continue;
        if (!rows.count) {
            first[0] = loops_cost(loops, n, whole);
            first[1] = sum;
        }
        exam_pick(loops->exam, &rows, loops->rows.items[n]);
    }
    exam_report_rows(loops->exam, &rows,
                     exam_implausible("the stages wait for each other on each tile, or the "
                                      "isolates leave out some of the work",
                                      MOCK_COUNTS),
                     "mean(" WHOLE ") is %.1f cycles a tile, far above the %.1f of all its "
                     "isolates together,",
                     first[0], first[1]);
}

void loops_check_stages(const struct loops *loops)
{
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        check_isolate(loops, stages[i].isolate, stages[i].congested);
        check_timed(loops, stages[i].isolate);
    }
    check_sum(loops);
}
