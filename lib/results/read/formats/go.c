/* The text of `go test -bench`. */
#include <ctype.h>
#include <string.h>

#include "base/dictionary.h"
#include "base/limits.h"
#include "base/text.h"
#include "results/read/reader.h"

static const char PREFIX[] = "Benchmark";
static const char SPACES[] = " \t";

struct go_log {
    struct reader *reader;
    const char *package;
    /* go prints a name, runs the benchmark, then prints the numbers; what the benchmark itself
     * prints comes between. */
    const char *pending;
    size_t pending_line;
    size_t open_line;         /* of a package's header, until its PASS */
    struct dictionary higher; /* units whose direction a "Unit" line states */
    struct dictionary lower;
};

static bool is_name(const char *word)
{
    const size_t length = strlen(PREFIX);
    return text_starts_with(word, PREFIX) && word[length] && !islower((unsigned char)word[length]);
}

static bool is_count(const char *word)
{
    return !word[strspn(word, "0123456789")];
}

static bool is_value(const char *word)
{
    struct value value;
    const char *rest = NULL;
    return number_read(&value, &rest, word, MARK_POINT) == NUMBER_OK && !*rest &&
           value.state != VALUE_ABSENT;
}

/* From `first` on: a count, then pairs of a value and a unit. */
static bool is_result(const struct strlist *words, size_t first)
{
    if (words->count < first + 3 || (words->count - first) % 2 == 0 ||
        !is_count(words->items[first]))
        return false;
    for (size_t i = first + 1; i < words->count; i += 2)
        if (!is_value(words->items[i]) || is_value(words->items[i + 1]))
            return false;
    return true;
}

static struct strlist split_line(struct arena *arena, const struct lines *line)
{
    struct strlist words = {0};
    strlist_split(&words, arena, arena_strndup(arena, line->start, line->length), SPACES);
    return words;
}

/* Notes the "Unit" lines on the way, as they hold for the whole file. */
static bool recognise(struct go_log *log)
{
    struct arena *arena = &log->reader->arena;
    bool is_go = false;
    for (struct lines line = {.next = log->reader->text}; lines_advance(&line);) {
        const char *start = line.start + strspn(line.start, SPACES);
        if (line.length > MEBIBYTES(LIMIT_LINE_MIB))
            continue;
        if (!is_go && text_starts_with(start, PREFIX)) {
            const struct strlist words = split_line(arena, &line);
            is_go = is_name(words.items[0]) && is_result(&words, 1);
        } else if (text_starts_with(start, "Unit ")) {
            const struct strlist words = split_line(arena, &line);
            if (strlist_has(&words, "better=higher"))
                dictionary_add(&log->higher, arena, words.items[1]);
            else if (strlist_has(&words, "better=lower"))
                dictionary_add(&log->lower, arena, words.items[1]);
        }
        is_go = is_go || text_starts_with(start, "goos: ") ||
                text_starts_with(start, "--- FAIL: Benchmark");
    }
    return is_go;
}

/* A name such as "p99-ns" or "gc-ns/op" ends in its unit. */
static struct unit unit_of(const char *name)
{
    const struct unit whole = unit_lookup(name);
    const char *dash = strrchr(name, '-');
    if (whole.known || !dash || !unit_lookup(dash + 1).known)
        return whole;
    return unit_lookup(dash + 1);
}

static int put_result(struct go_log *log, const char *name, const struct strlist *words,
                      size_t first, size_t line)
{
    struct reader *reader = log->reader;
    const size_t row = reader_add_row(reader, line, log->package, name);
    log->pending = NULL;
    int rc = 0;
    for (size_t i = first + 1; rc == 0 && i < words->count; i += 2) {
        const char *metric = words->items[i + 1];
        struct unit unit = unit_of(metric);
        const bool stated =
            dictionary_has(&log->higher, metric) || dictionary_has(&log->lower, metric);
        if (stated) {
            unit.higher_is_better = dictionary_has(&log->higher, metric);
            if (!strlist_has(&reader->directed, metric))
                strlist_push(&reader->directed, &reader->arena,
                             arena_strdup(&reader->arena, metric));
        }
        struct value value;
        rc = reader_number(&value, NULL, reader, line, metric, words->items[i], MARK_POINT);
        if (rc == 0)
            rc = reader_put(reader, row, metric, unit,
                            stated || unit.known ? READER_COMPARED : READER_UNDIRECTED, value);
    }
    return rc;
}

static int check_finished(const struct go_log *log, bool whole_package)
{
    if (log->pending)
        return reader_fail(log->reader, log->pending_line, "the run was cut off; measure again",
                           "'%s' has no result", log->pending);
    if (whole_package && log->open_line)
        return reader_fail(log->reader, log->open_line,
                           "measure again, and keep the last lines of the output",
                           "the Go run that starts here is cut off: no PASS or ok line ends it");
    return 0;
}

static bool reports_failure(const struct lines *line, const char *first_word)
{
    static const char *const starts[] = {"panic: ", "fatal error: ", "exit status ",
                                         "signal: ", "*** Test killed"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(line->start, starts[i]))
            return true;
    return text_equal(first_word, "FAIL") || memmem(line->start, line->length, "--- FAIL: ", 10) ||
           memmem(line->start, line->length, "\tpanic: ", 8);
}

static int read_named_line(struct go_log *log, const struct strlist *words,
                           const struct lines *line)
{
    const char *name = words->items[0];
    const char *last = words->items[words->count - 1];
    /* With no line end, "48 B/o" could be what is left of "48 B/op 2 allocs/op". */
    const bool is_whole =
        line->start[line->length] || text_ends_with(last, "/op") || text_ends_with(last, "/s");
    const bool has_tab = memchr(line->start, '\t', line->length);
    const int rc = has_tab || is_result(words, 1) ? check_finished(log, false) : 0;
    if (rc < 0)
        return rc;
    if (is_result(words, 1) && is_whole)
        return put_result(log, name, words, 1, line->number);
    /* Under -v a name also stands alone on a line, and a parent's never gets numbers. */
    if (has_tab || (words->count > 1 && is_count(words->items[1]))) {
        log->pending = arena_strdup(&log->reader->arena, name);
        log->pending_line = line->number;
    }
    return 0;
}

static int read_line(struct go_log *log, const struct strlist *words, const struct lines *line)
{
    const char *first = words->items[0];
    if (reports_failure(line, first))
        return reader_fail(log->reader, line->number,
                           "its results are not complete; fix the failure and measure again",
                           "the Go run failed: %.*s",
                           (int)(line->length < 200 ? line->length : 200), line->start);
    if (memmem(line->start, line->length, "--- SKIP: ", 10)) {
        log->pending = NULL;
        return 0;
    }
    if (is_name(first))
        return read_named_line(log, words, line);
    if (log->pending && is_result(words, 0) && strchr(words->items[2], '/'))
        return put_result(log, log->pending, words, 0, line->number);

    const bool is_end =
        (text_equal(first, "PASS") && words->count == 1) ||
        (text_starts_with(line->start, "ok  ") || text_starts_with(line->start, "ok\t"));
    const bool is_start = text_equal(first, "goos:");
    const int rc = is_end || is_start ? check_finished(log, is_start) : 0;
    if (is_end || is_start)
        log->open_line = is_start ? line->number : 0;
    if (is_start)
        log->package = "";
    if (text_equal(first, "pkg:") && words->count == 2)
        log->package = arena_strdup(&log->reader->arena, words->items[1]);
    return rc;
}

static int read_log(struct reader *reader)
{
    struct go_log log = {.reader = reader, .package = ""};
    if (!recognise(&log))
        return ERR_NOT_FOUND;
    reader->repeats_expected = true;
    int rc = 0;
    for (struct lines line = {.next = reader->text}; rc == 0 && lines_advance(&line);) {
        if (reader_check_line(reader, &line) < 0)
            return ERR_INPUT;
        SCOPED(arena) scratch = {0};
        const struct strlist words = split_line(&scratch, &line);
        if (words.count)
            rc = read_line(&log, &words, &line);
    }
    if (rc == 0 && log.open_line && !log.pending && !table_rows(reader->table))
        return ERR_NOT_FOUND;
    return rc < 0 ? rc : check_finished(&log, true);
}

const struct format format_go = {
    .name = "Go",
    .console_sign = "\"Action\":",
    .console_hint = "run go test without -json",
    .read_text = read_log,
};
