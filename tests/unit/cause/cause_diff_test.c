/* The profile diff on drawn samples, where the truth is known. */
#include "cause/diff.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "support/check.h"

enum { FUNCTIONS = 40, RUNS = 3, SAMPLES_A_RUN = 2500, TRIALS = 50 };

struct truth {
    double weights[SIDE_COUNT][FUNCTIONS];
    bool fixed_time; /* so both sides get as many samples */
    double scatter;  /* by which a function's cost differs from run to run */
};

static struct truth flat(size_t functions)
{
    struct truth truth = {0};
    for (size_t i = 0; i < functions; i++)
        truth.weights[SIDE_BASELINE][i] = truth.weights[SIDE_CURRENT][i] = 1 / (double)functions;
    return truth;
}

static void draw_run(struct stacks *stacks, const struct truth *truth, enum side side)
{
    double whole = 0;
    for (size_t i = 0; i < FUNCTIONS; i++)
        whole += truth->weights[side][i];
    for (size_t i = 0; i < FUNCTIONS && truth->weights[side][i] > 0; i++) {
        const double weight = truth->weights[side][i] / (truth->fixed_time ? whole : 1) *
                              (1 + truth->scatter * (2 * drand48() - 1));
        const double normal = sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
        const double samples = rint(weight * SAMPLES_A_RUN + normal * sqrt(weight * SAMPLES_A_RUN));
        struct frames frames = {0};
        *ARENA_PUSH(&stacks->arena, frames.items, frames.count) =
            (struct frame){.function = arena_printf(&stacks->arena, "f%zu", i), .is_own = true};
        stacks_add(stacks, frames, samples);
    }
    stacks_end_run(stacks);
}

/* In how many trials `first` is the first cause; for NULL, there is none. */
static size_t times_named(const struct truth *truth, double worse, const char *first)
{
    size_t times = 0;
    srand48(1);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        SCOPED(arena) arena = {0};
        struct stacks sides[SIDE_COUNT] = {0};
        for (size_t run = 0; run < (size_t)SIDE_COUNT * RUNS; run++)
            draw_run(&sides[run % SIDE_COUNT], truth, run % SIDE_COUNT);
        const struct measured_slowdown slowdown = {worse, worse / 2, worse * 2, .amount = 0};
        const struct causes causes = cause_diff(&arena, sides, &slowdown).causes;
        times += text_equal(causes.count ? causes.items[0].site.function : NULL, first);
        for (enum side side = 0; side < SIDE_COUNT; side++)
            stacks_free(&sides[side]);
    }
    return times;
}

static void a_small_slowdown_in_a_flat_profile_is_named(void **state)
{
    (void)state;
    struct truth truth = flat(FUNCTIONS);
    truth.weights[SIDE_CURRENT][7] += 0.05;
    truth.fixed_time = true;
    assert_int_equal(times_named(&truth, 0.05, "f7"), TRIALS);
}

static void an_overstated_slowdown_is_not_laid_on_the_largest_function(void **state)
{
    (void)state;
    struct truth truth = flat(10);
    truth.weights[SIDE_BASELINE][0] = truth.weights[SIDE_CURRENT][0] = 1;
    truth.weights[SIDE_CURRENT][3] += 0.1;
    assert_int_equal(times_named(&truth, 0.15, "f3"), TRIALS);
}

static void a_new_wait_names_no_function(void **state)
{
    (void)state;
    for (size_t functions = 1; functions < FUNCTIONS; functions *= 5) {
        const struct truth truth = flat(functions);
        assert_true(times_named(&truth, 0.2, NULL) >= TRIALS - 1);
    }
}

static void scatter_between_runs_names_no_function(void **state)
{
    (void)state;
    struct truth truth = flat(8);
    truth.scatter = 0.3;
    assert_true(times_named(&truth, 0.1, NULL) >= TRIALS - 2);
}

static void the_only_function_is_named_when_its_runs_take_more_samples(void **state)
{
    (void)state;
    struct truth truth = flat(1);
    truth.weights[SIDE_CURRENT][0] = 1.2;
    assert_int_equal(times_named(&truth, 0.2, "f0"), TRIALS);
}

static size_t causes_in_an_edited_function(double current_samples, double amount)
{
    SCOPED(arena) arena = {0};
    struct stacks sides[SIDE_COUNT] = {{.tree = test_dir()}, {.tree = test_dir()}};
    struct frame frame = {"hot", "hot.c", 2, .is_own = true};
    test_write(sides[SIDE_BASELINE].tree, "hot.c", "/* sums */\nsum();\n");
    test_write(sides[SIDE_CURRENT].tree, "hot.c", "/* adds */\nsum();\n");
    for (size_t run = 0; run < (size_t)SIDE_COUNT * RUNS; run++) {
        struct stacks *stacks = &sides[run % SIDE_COUNT];
        stacks_add(stacks, (struct frames){&frame, 1},
                   run % SIDE_COUNT == SIDE_CURRENT ? current_samples : SAMPLES_A_RUN);
        stacks_end_run(stacks);
    }
    const struct measured_slowdown slowdown = {1, 0.5, 2, .amount = amount};
    const size_t count = cause_diff(&arena, sides, &slowdown).causes.count;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        stacks_free(&sides[side]);
    return count;
}

static void a_new_wait_in_equal_work_is_not_laid_on_an_edited_function(void **state)
{
    (void)state;
    assert_int_equal(causes_in_an_edited_function(SAMPLES_A_RUN, 1), 0);
    assert_int_equal(causes_in_an_edited_function(2 * SAMPLES_A_RUN, 1), 1);
    assert_int_equal(causes_in_an_edited_function(SAMPLES_A_RUN, 0), 1);
}

static void a_stored_diagnosis_of_another_shape_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"", "[]", "[9,1,[],[],[]]", "[0,1,[[]],[],[]]",
                                        "[0,1,[],[],[[1]]]"};
    struct diagnosis diagnosis;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(diagnosis_decode(&diagnosis, &test_arena, texts[i]));
    assert_true(diagnosis_decode(&diagnosis, &test_arena, "[0,1,[],[],[]]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_slowdown_in_a_flat_profile_is_named),
        cmocka_unit_test(an_overstated_slowdown_is_not_laid_on_the_largest_function),
        cmocka_unit_test(a_new_wait_names_no_function),
        cmocka_unit_test(scatter_between_runs_names_no_function),
        cmocka_unit_test(the_only_function_is_named_when_its_runs_take_more_samples),
        cmocka_unit_test(a_new_wait_in_equal_work_is_not_laid_on_an_edited_function),
        cmocka_unit_test(a_stored_diagnosis_of_another_shape_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
