/* The order of a verdict's points, and the medians that it rests on. */
#include "support/check.h"

#include <math.h>
#include <stdlib.h>

#include "stats/median.h"
#include "stats/order.h"

/* Each kind of point, in the order that reports promise; those of one group are tied. */
static const struct {
    unsigned group;
    enum point_status status;
    double worse;
} kinds[] = {
    {0, POINT_FAILED, NAN},
    {0, POINT_FAILED, 3},
    {1, POINT_REGRESSION, INFINITY},
    {2, POINT_REGRESSION, 0.2000000000000001},
    {3, POINT_REGRESSION, 0.2},
    {4, POINT_ACCEPTED, 9},
    {5, POINT_NOISY, 0.5},
    {6, POINT_IGNORED, 0.3},
    {7, POINT_UNCHANGED, 1e-300},
    {8, POINT_UNCHANGED, 0.0},
    {8, POINT_UNCHANGED, -0.0},
    {9, POINT_UNCHANGED, -1e-300},
    {10, POINT_IMPROVEMENT, -0.2},
    {11, POINT_UNCHANGED, -0.3},
    {12, POINT_IMPROVEMENT, -INFINITY},
    {13, POINT_NEW, NAN},
    {14, POINT_MISSING, NAN},
    {15, POINT_INVALID, NAN},
    {16, POINT_IGNORED, NAN},
};

static void points_go_by_status_change_row_and_metric(void **state)
{
    (void)state;
    enum { COUNT = 5000, STRIDE = 1237 /* shares no factor with COUNT */ };
    struct point *points = heap_alloc(COUNT, sizeof *points);
    for (uint32_t i = 0; i < COUNT; i++) {
        const size_t kind = i % COUNT_OF(kinds);
        points[i * STRIDE % COUNT] = (struct point){.id = {i / 40 * 70000, i % 40 * 90},
                                                    .status = (uint8_t)kinds[kind].status,
                                                    .worse = kinds[kind].worse,
                                                    .first_run = (uint16_t)kinds[kind].group,
                                                    .end_run = (uint16_t)i};
    }
    order_points(&points, COUNT);
    for (size_t i = 1; i < COUNT; i++)
        assert_true(points[i - 1].first_run < points[i].first_run ||
                    (points[i - 1].first_run == points[i].first_run &&
                     points[i - 1].end_run < points[i].end_run));
    free(points);
}

static void a_median_is_of_the_numbers_in_its_runs(void **state)
{
    (void)state;
    enum { COUNT = 101 };
    struct sample samples[COUNT];
    for (size_t run = 0; run < COUNT; run++)
        samples[run] = (struct sample){{VALUE_NUMBER, (double)(run * 37 % COUNT)}, run};
    assert_true(median_of_samples(samples, COUNT, 0, SIZE_MAX).value == 50);

    samples[2].value.state = VALUE_FAILED;
    const struct median some = median_of_samples(samples, 5, 1, 4);
    assert_true(some.value == (37 + 10) / 2.0);
    assert_int_equal(some.numbers, 2);
    assert_int_equal(some.samples, 3);
    assert_true(isnan(median_of_samples(samples, 5, 2, 3).value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_go_by_status_change_row_and_metric),
        cmocka_unit_test(a_median_is_of_the_numbers_in_its_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
