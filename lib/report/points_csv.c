#include "report/points_csv.h"

#include <math.h>

#include "base/fs.h"
#include "report/escape.h"

enum { FLUSH_SIZE = 1 << 20 };

static const double LARGEST_FIXED = 1e13;

/* Appends `hundredths` / 100 without printf, which would take most of a large report's time. */
static void put_fixed(struct buffer *out, long long hundredths, bool trim)
{
    char digits[32];
    char *const end = digits + sizeof digits;
    char *start = end;
    unsigned long long rest = (unsigned long long)(hundredths < 0 ? -hundredths : hundredths);
    for (int place = 0; rest || place < 3; place++, rest /= 10) {
        if (place == 2)
            *--start = '.';
        *--start = (char)('0' + rest % 10);
    }
    if (hundredths < 0)
        *--start = '-';
    size_t length = (size_t)(end - start);
    if (trim)
        length -= hundredths % 100 == 0 ? 3 : hundredths % 10 == 0;
    buffer_append(out, start, length);
}

/* Appends a comma, then the number unless it is NaN. */
static void put_number(struct buffer *out, double number)
{
    buffer_putc(out, ',');
    if (fabs(number) < LARGEST_FIXED && round(number * 100) / 100 == number)
        put_fixed(out, llround(number * 100), true);
    else if (!isnan(number))
        buffer_printf(out, "%.13g", number);
}

static void put_percent(struct buffer *out, double percent)
{
    buffer_putc(out, ',');
    if (fabs(percent) < LARGEST_FIXED)
        put_fixed(out, llrint(percent * 100), false);
    else if (isfinite(percent))
        buffer_printf(out, "%.2f", percent);
}

static void put_header(struct buffer *out, const struct pairing *pairing)
{
    buffer_puts(out, "marker,run_type,current,baseline,delta_pct,delta_cycles,test_module");
    for (size_t column = TABLE_FIRST_AXIS; pairing && column < pairing_columns(pairing); column++) {
        buffer_putc(out, ',');
        escape_csv_cell(out, pairing_column_name(pairing, column));
    }
    buffer_puts(out, ",sweepdiff.status,sweepdiff.unit,sweepdiff.better,sweepdiff.baseline_runs,"
                     "sweepdiff.current_runs\n");
}

static void put_point(struct buffer *out, const struct pairing *pairing, const struct point *point)
{
    const struct metric *metric = pairing_metric(pairing, point->id.metric);
    const double baseline = point->values[SIDE_BASELINE];
    const double change =
        point->status == POINT_FAILED ? NAN : point->values[SIDE_CURRENT] - baseline;
    escape_csv_cell(out, pairing_cell(pairing, point->id.row, TABLE_MARKER));
    buffer_putc(out, ',');
    escape_csv_cell(out, metric->name);
    put_number(out, point->values[SIDE_CURRENT]);
    put_number(out, baseline);
    put_percent(out, baseline == 0 ? NAN : 100 * change / fabs(baseline));
    put_number(out, change);
    for (size_t column = 0; column < pairing_columns(pairing); column++) {
        if (column == TABLE_MARKER)
            continue;
        buffer_putc(out, ',');
        escape_csv_cell(out, pairing_cell(pairing, point->id.row, column));
    }
    buffer_putc(out, ',');
    buffer_puts(out, verdict_status_name(point->status));
    buffer_putc(out, ',');
    escape_csv_cell(out, metric->unit);
    buffer_puts(out, metric->higher_is_better ? ",higher" : ",lower");
    put_number(out, point->runs[SIDE_BASELINE]);
    put_number(out, point->runs[SIDE_CURRENT]);
    buffer_putc(out, '\n');
}

int points_csv_write(const char *path, const struct verdict *verdict, bool regressions_only,
                     struct error *err)
{
    struct fs_pending file;
    struct buffer text = {0};
    int rc = fs_begin(&file, path, err);
    put_header(&text, verdict->pairing);
    for (size_t i = 0; rc == 0 && i < verdict->count; i++) {
        if (regressions_only && verdict->points[i].status > POINT_REGRESSION)
            break;
        put_point(&text, verdict->pairing, &verdict->points[i]);
        if (text.size >= FLUSH_SIZE) {
            rc = fs_append(&file, text.data, text.size, err);
            buffer_clear(&text);
        }
    }
    if (rc == 0)
        rc = fs_append(&file, text.data, text.size, err);
    if (rc == 0)
        rc = fs_commit(&file, 0, err);
    fs_abandon(&file);
    buffer_free(&text);
    return rc;
}
