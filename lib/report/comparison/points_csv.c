#include "report/comparison/points_csv.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/groups.h"
#include "base/parallel.h"
#include "report/comparison/certainty.h"
#include "report/draw/escape.h"
#include "results/pairing/stable_id.h"

enum {
    SLICE_SIZE = 1 << 20,    /* about so many bytes of lines are made in one go */
    SLICES = 4,              /* in a batch */
    NAMED_AT_ONCE = 1 << 15, /* points whose ids one thread makes */
    LOOK_AHEAD = 8,
    CACHE_LINE = 64,
    USUAL_NUMBERS_SIZE = 64,
    NUMBER_SIZE = 320,             /* a comma and the largest double in full */
    FIXED_ROOM = 10 * NUMBER_SIZE, /* for a line's numbers and status */
};

static const double LARGEST_FIXED = 1e13;

/* Where the text for a row or a metric lies: some before the numbers, and the rest after them. */
struct piece {
    size_t start;
    uint32_t before;
    uint32_t after;
};

/* Many points share a row or a metric, so the cells of each are escaped and joined only once. */
struct pieces {
    struct buffer text;
    struct piece *rows;
    struct piece *metrics;
    size_t longest; /* of the rows */
};

/* The cell that a column had last, which is mostly the next one too. */
struct recent {
    const char *cell;
    struct buffer escaped;
};

static void add_cell(struct buffer *out, struct recent *recent, const char *cell)
{
    if (cell != recent->cell) {
        recent->cell = cell;
        buffer_clear(&recent->escaped);
        escape_csv_cell(&recent->escaped, cell);
        buffer_putc(&recent->escaped, ',');
    }
    buffer_append(out, recent->escaped.data, recent->escaped.size);
}

static struct piece piece_of(size_t start, size_t middle, size_t end)
{
    return (struct piece){start, (uint32_t)(middle - start), (uint32_t)(end - middle)};
}

static struct piece add_row(struct buffer *text, struct recent *recent, const char *const *cells,
                            size_t columns)
{
    const size_t start = text->size;
    add_cell(text, &recent[TABLE_MARKER], cells[TABLE_MARKER]);
    const size_t middle = text->size;
    for (size_t column = 0; column < columns; column++)
        if (column != TABLE_MARKER)
            add_cell(text, &recent[column], cells[column]);
    return piece_of(start, middle, text->size);
}

static struct piece add_metric(struct buffer *text, const struct metric *metric)
{
    const size_t start = text->size;
    escape_csv_cell(text, metric->name);
    const size_t middle = text->size;
    buffer_putc(text, ',');
    escape_csv_cell(text, metric->unit);
    buffer_puts(text, metric->higher_is_better ? ",higher" : ",lower");
    return piece_of(start, middle, text->size);
}

/* For the first `count` points. */
static struct pieces pieces_of(const struct verdict *verdict, size_t count)
{
    const struct pairing *pairing = verdict->pairing;
    const size_t rows = pairing_rows(pairing);
    struct pieces pieces = {.rows = heap_alloc(rows, sizeof *pieces.rows),
                            .metrics =
                                heap_alloc(pairing_metrics(pairing), sizeof *pieces.metrics)};
    bool *needed = heap_alloc(rows, sizeof *needed);
    struct recent *recent = heap_alloc(pairing_columns(pairing), sizeof *recent);
    const char **cells = heap_alloc(pairing_columns(pairing), sizeof *cells);
    for (size_t i = 0; i < count; i++)
        needed[verdict->points[i].id.row] = true;
    for (size_t row = 0; row < rows; row++) {
        if (!needed[row])
            continue;
        pairing_cells(cells, pairing, row);
        pieces.rows[row] = add_row(&pieces.text, recent, cells, pairing_columns(pairing));
        const size_t size = pieces.text.size - pieces.rows[row].start;
        pieces.longest = size > pieces.longest ? size : pieces.longest;
    }
    for (size_t metric = 0; metric < pairing_metrics(pairing); metric++)
        pieces.metrics[metric] = add_metric(&pieces.text, pairing_metric(pairing, metric));
    for (size_t column = 0; column < pairing_columns(pairing); column++)
        buffer_free(&recent[column].escaped);
    free(cells);
    free(recent);
    free(needed);
    return pieces;
}

/* Each put_ function writes at `out`, where there is room, and returns the end. */
static char *put_whole(char *out, unsigned long long number)
{
    char *end = out + 1;
    for (unsigned long long power = 10; power <= number; power *= 10)
        end++;
    for (char *digit = end; digit > out; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

/* `hundredths` / 100 without printf, which would take most of a large report's time. */
static char *put_fixed(char *out, long long hundredths, bool trim)
{
    const unsigned long long size = (unsigned long long)llabs(hundredths);
    *out = '-';
    out = put_whole(out + (hundredths < 0), size / 100);
    out[0] = '.';
    out[1] = (char)('0' + size / 10 % 10);
    out[2] = (char)('0' + size % 10);
    return out + (trim ? 2 * (size % 100 != 0) + (size % 10 != 0) : 3);
}

/* A comma, then the number unless it is NaN. */
static char *put_number(char *out, double number)
{
    *out++ = ',';
    const long long hundredths = fabs(number) < LARGEST_FIXED ? llrint(number * 100) : 0;
    if ((double)hundredths / 100 == number)
        return put_fixed(out, hundredths, true);
    return isnan(number) ? out : out + snprintf(out, NUMBER_SIZE, "%.13g", number);
}

static char *put_percent(char *out, double percent)
{
    *out++ = ',';
    if (fabs(percent) < LARGEST_FIXED)
        return put_fixed(out, llrint(percent * 100), false);
    return isfinite(percent) ? out + snprintf(out, NUMBER_SIZE, "%.2f", percent) : out;
}

static void add_point(struct buffer *text, const struct pieces *pieces,
                      const struct pairing *pairing, const struct point *point, struct stable_id id)
{
    const struct piece row = pieces->rows[point->id.row];
    const struct piece metric = pieces->metrics[point->id.metric];
    const char *cells = pieces->text.data;
    const double baseline = point->values[SIDE_BASELINE];
    const double change =
        point->status == POINT_FAILED ? NAN : point->values[SIDE_CURRENT] - baseline;
    char *out = buffer_reserve(text, (size_t)FIXED_ROOM + row.before + row.after + metric.before +
                                         metric.after);
    out = mempcpy(out, cells + row.start, row.before);
    out = mempcpy(out, cells + metric.start, metric.before);
    out = put_number(out, point->values[SIDE_CURRENT]);
    out = put_number(out, baseline);
    out = put_percent(out, baseline == 0 ? NAN : 100 * change / fabs(baseline));
    out = put_number(out, change);
    *out++ = ',';
    out = mempcpy(out, cells + row.start + row.before, row.after);
    out = stpcpy(out, verdict_status_field(point->status));
    out = mempcpy(out, cells + metric.start + metric.before, metric.after);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        *out++ = ',';
        out = put_whole(out, point->runs[side]);
    }
    const struct interval interval = certainty_percents(pairing, point);
    out = stpcpy(out, verdict_is_decided(point) ? ",true" : ",false");
    out = put_percent(put_percent(out, interval.low), interval.high);
    *out++ = ',';
    out = stpcpy(stable_id_put(out, id), "\n");
    text->size = (size_t)(out - text->data);
}

static void add_header(struct buffer *out, const struct pairing *pairing)
{
    buffer_puts(out, "marker,run_type,current,baseline,delta_pct,delta_cycles,test_module");
    for (size_t column = TABLE_FIRST_AXIS; pairing && column < pairing_columns(pairing); column++) {
        buffer_putc(out, ',');
        escape_csv_cell(out, pairing_column_name(pairing, column));
    }
    buffer_puts(out,
                ",sweepdiff.status,sweepdiff.unit,sweepdiff.better,sweepdiff.baseline_runs,"
                "sweepdiff.current_runs,sweepdiff.decided,sweepdiff.low_pct,sweepdiff.high_pct,"
                "sweepdiff.point_id\n");
}

/* While one batch of lines is written, the slices of the next are made. */
struct writer {
    struct fs_pending file;
    struct pieces pieces;
    const struct pairing *pairing;
    const struct point *points;
    struct stable_id *ids; /* of each point */
    size_t count;
    size_t slice_points;
    size_t batch; /* the one being made */
    struct buffer slices[2][SLICES];
};

struct naming {
    struct writer *writer;
    struct groups rows; /* the points of each */
};

static int name_slice(void *context, size_t slice, struct error *err)
{
    (void)err;
    const struct naming *naming = context;
    struct writer *writer = naming->writer;
    struct stable_ids *ids = stable_ids_new(writer->pairing);
    for (size_t i = slice * NAMED_AT_ONCE; i < (slice + 1) * NAMED_AT_ONCE && i < writer->count;
         i++) {
        const uint32_t point = naming->rows.items[i];
        const uint32_t later =
            naming->rows.items[i + LOOK_AHEAD < writer->count ? i + LOOK_AHEAD : i];
        __builtin_prefetch(&writer->points[later]);
        __builtin_prefetch(&writer->ids[later], 1);
        writer->ids[point] = stable_ids_next(ids, writer->points[point].id);
    }
    stable_ids_free(ids);
    return 0;
}

/* In the order of the rows, in which one configuration serves several points. */
static int name_points(struct writer *writer, struct error *err)
{
    uint32_t *rows = heap_alloc(writer->count, sizeof *rows);
    for (size_t i = 0; i < writer->count; i++)
        rows[i] = writer->points[i].id.row;
    struct naming naming = {writer,
                            groups_gather(rows, writer->count, pairing_rows(writer->pairing))};
    free(rows);
    writer->ids = heap_alloc(writer->count, sizeof *writer->ids);
    const int rc = parallel_finish((writer->count + NAMED_AT_ONCE - 1) / NAMED_AT_ONCE, 0,
                                   name_slice, &naming, err);
    groups_free(&naming.rows);
    return rc;
}

/* The points are in the order of their change, so their rows lie all over the memory. */
static void look_ahead(const struct writer *writer, size_t point)
{
    if (point + (size_t)2 * LOOK_AHEAD >= writer->count)
        return;
    const struct pieces *pieces = &writer->pieces;
    __builtin_prefetch(&pieces->rows[writer->points[point + (size_t)2 * LOOK_AHEAD].id.row]);
    const struct piece *row = &pieces->rows[writer->points[point + LOOK_AHEAD].id.row];
    for (size_t at = 0; at < (size_t)row->before + row->after + CACHE_LINE; at += CACHE_LINE)
        __builtin_prefetch(pieces->text.data + row->start + (at < row->after ? at : row->after));
}

static int write_or_make(void *context, size_t task, struct error *err)
{
    struct writer *writer = context;
    if (task == 0) {
        const struct buffer *made = writer->slices[(writer->batch + 1) % 2];
        int rc = 0;
        for (size_t i = 0; rc == 0 && i < SLICES; i++)
            rc = fs_append(&writer->file, made[i].data, made[i].size, err);
        return rc;
    }
    /* A copy, so that threads do not write to one line of the cache. */
    struct buffer text = writer->slices[writer->batch % 2][task - 1];
    buffer_clear(&text);
    const size_t first = (writer->batch * SLICES + task - 1) * writer->slice_points;
    for (size_t i = first; i < first + writer->slice_points && i < writer->count; i++) {
        look_ahead(writer, i);
        add_point(&text, &writer->pieces, writer->pairing, &writer->points[i], writer->ids[i]);
    }
    writer->slices[writer->batch % 2][task - 1] = text;
    return 0;
}

static int write_points(struct writer *writer, struct error *err)
{
    writer->slice_points = SLICE_SIZE / (writer->pieces.longest + USUAL_NUMBERS_SIZE) + 1;
    const size_t workers = writer->count > writer->slice_points ? 0 : 1;
    const size_t batch_points = SLICES * writer->slice_points;
    const size_t batches = (writer->count + batch_points - 1) / batch_points;
    int rc = 0;
    for (; rc == 0 && writer->batch <= batches; writer->batch++)
        rc = parallel_finish(1 + SLICES, workers, write_or_make, writer, err);
    return rc;
}

int points_csv_write(const char *path, const struct verdict *verdict, bool regressions_only,
                     struct error *err)
{
    const size_t gating = verdict->counts[POINT_FAILED] + verdict->counts[POINT_REGRESSION];
    struct writer writer = {.pairing = verdict->pairing,
                            .points = verdict->points,
                            .count = regressions_only ? gating : verdict->count};
    if (writer.count)
        writer.pieces = pieces_of(verdict, writer.count);
    add_header(&writer.slices[1][0], verdict->pairing);
    int rc = fs_begin(&writer.file, path, err);
    if (rc == 0 && writer.count)
        rc = name_points(&writer, err);
    if (rc == 0)
        rc = write_points(&writer, err);
    if (rc == 0)
        rc = fs_commit(&writer.file, 0, err);
    fs_abandon(&writer.file);
    for (size_t i = 0; i < (size_t)2 * SLICES; i++)
        buffer_free(&writer.slices[i / SLICES][i % SLICES]);
    buffer_free(&writer.pieces.text);
    free(writer.ids);
    free(writer.pieces.rows);
    free(writer.pieces.metrics);
    return rc;
}
