/* The profile diff on drawn samples, where the truth is known. */
#include "cause/diff.h"

#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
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

/* What a run of each side has in `function`, at that line of "hot.c", below `caller`. */
struct spot {
    const char *caller, *function;
    unsigned line;
    double costs[SIDE_COUNT];
};

struct scene {
    struct spot spots[4];
    double wait; /* in a run of the current side */
    enum method method;
    struct measured_slowdown slowdown;
};

/* Lines 1 and 11 are edited, and line 21 is far from both. */
static void write_sources(const struct stacks sides[SIDE_COUNT])
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        SCOPED(buffer) text = {0};
        for (unsigned line = 1; line <= 21; line++)
            buffer_printf(&text, "step(%u);%s\n", line,
                          side == SIDE_CURRENT && (line == 1 || line == 11) ? " /* new */" : "");
        test_write(sides[side].tree, "hot.c", buffer_text(&text));
    }
}

/* The causes of a slowdown of 100%, with spaces between, and "+" if the profile is mixed. */
static const char *named_in(struct scene scene)
{
    struct stacks sides[SIDE_COUNT] = {
        {.tree = test_dir(), .method = scene.method},
        {.tree = test_dir(), .method = scene.method, .unseen = RUNS * scene.wait}};
    write_sources(sides);
    for (size_t run = 0; run < (size_t)SIDE_COUNT * RUNS; run++) {
        struct stacks *stacks = &sides[run % SIDE_COUNT];
        for (const struct spot *spot = scene.spots; spot->function; spot++) {
            struct frame *frames = arena_alloc(&stacks->arena, 2, sizeof *frames);
            frames[0] = (struct frame){.function = spot->caller, .is_own = true};
            frames[1] = (struct frame){spot->function, "hot.c", spot->line, .is_own = true};
            stacks_add(stacks, (struct frames){frames, 2}, spot->costs[run % SIDE_COUNT]);
        }
        stacks_end_run(stacks);
    }
    scene.slowdown.worse = 1;
    scene.slowdown.low = 0.5;
    scene.slowdown.high = 2;
    const struct diagnosis diagnosis = cause_diff(&test_arena, sides, &scene.slowdown);
    struct strlist names = {0};
    for (size_t i = 0; i < diagnosis.causes.count; i++)
        strlist_push(&names, &test_arena, diagnosis.causes.items[i].site.function);
    if (diagnosis.is_mixed)
        strlist_push(&names, &test_arena, "+");
    const char *text = strlist_join(&names, &test_arena, " ");
    for (enum side side = 0; side < SIDE_COUNT; side++)
        stacks_free(&sides[side]);
    return text;
}

static void a_new_wait_in_equal_work_is_not_laid_on_an_edited_function(void **state)
{
    (void)state;
    struct scene scene = {{{"main", "hot", 2, {2000, 2000}}}, .slowdown.amount = 1};
    assert_string_equal(named_in(scene), "");
    scene.spots[0].costs[SIDE_CURRENT] = 4000;
    assert_string_equal(named_in(scene), "hot");
}

static void under_a_harness_an_edited_function_is_named_only_if_nothing_waits(void **state)
{
    (void)state;
    struct scene scene = {.spots = {{"main", "hot", 2, {2000, 2000}}}};
    assert_string_equal(named_in(scene), "hot");
    scene.slowdown.may_be_no_time = true;
    assert_string_equal(named_in(scene), "");
    scene.slowdown.may_be_no_time = false;
    scene.wait = 2000;
    assert_string_equal(named_in(scene), "");
    /* In a fixed time, the wait also raises the share of what is done once. */
    scene = (struct scene){{{"main", "hot", 2, {2000, 1000}}, {"main", "load", 21, {900, 900}}},
                           .wait = 1000};
    assert_string_equal(named_in(scene), "");
}

static void a_benchmark_does_not_get_the_cause_of_a_neighbour(void **state)
{
    (void)state;
    static const char *const functions[][2] = {{"ns::copy", "ns::copy_large"},
                                               {"bench_copy", "bench_copy_large"}};
    struct neighbour neighbour = {"copy_large", true};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        struct scene scene = {{{functions[i][0], "near", 21, {2000, 2000}},
                               {functions[i][1], "far", 11, {2000, 6000}}},
                              .slowdown.benchmark = {"copy", &neighbour, 1}};
        assert_string_equal(named_in(scene), "");
        scene.spots[2] = (struct spot){"thread", "helper", 1, {100, 3000}};
        assert_string_equal(named_in(scene), "helper");
    }
}

static void among_benchmarks_that_look_alike_an_edit_alone_names_nothing(void **state)
{
    (void)state;
    struct neighbour neighbour = {"b", false};
    for (enum method method = METHOD_SAMPLING; method <= METHOD_COUNTING; method++) {
        struct scene scene = {{{"main", "one", 21, {2000, 2000}}, {"main", "two", 2, {2000, 2000}}},
                              .method = method,
                              .slowdown.benchmark = {"a", &neighbour, 1}};
        assert_string_equal(named_in(scene), "+");
        /* The harness gave the slower one less time. */
        scene.spots[0].costs[SIDE_CURRENT] = 500;
        assert_string_equal(named_in(scene), "+");
        scene.spots[0].costs[SIDE_CURRENT] = 2000;
        scene.spots[1].costs[SIDE_CURRENT] = 1000;
        scene.spots[2] = (struct spot){"main", "two", 1, {0, 1000}};
        assert_string_equal(named_in(scene), "two +");
    }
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
        cmocka_unit_test(under_a_harness_an_edited_function_is_named_only_if_nothing_waits),
        cmocka_unit_test(a_benchmark_does_not_get_the_cause_of_a_neighbour),
        cmocka_unit_test(among_benchmarks_that_look_alike_an_edit_alone_names_nothing),
        cmocka_unit_test(a_stored_diagnosis_of_another_shape_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
