/* The text of `go test -bench`, and the same inside the events of `go test -json`. */
#include <ctype.h>
#include <jansson.h>
#include <string.h>

#include "base/dictionary.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"
#include "results/heading.h"
#include "results/read/reader.h"

static const char PREFIX[] = "Benchmark";
static const char SPACES[] = " \t";
static const char DIGITS[] = "0123456789";

struct go_log {
    struct reader *reader;
    const char *package;
    /* go prints a name, runs the benchmark, then prints the numbers; what the benchmark itself
     * prints comes between. */
    const char *pending;
    size_t pending_line;
    bool may_be_bare;     /* a count came after it, which is all for one that reports no metric */
    bool verbose;         /* under -v, what a benchmark prints comes before its name */
    size_t open_line;     /* of a package's header, until its PASS */
    struct lines suspect; /* tells of a failure, unless a PASS shows that a test printed it */
    struct dictionary higher; /* units whose direction a "Unit" line states */
    struct dictionary lower;
    size_t results;
};

static bool is_name(const char *word)
{
    const size_t length = strlen(PREFIX);
    return text_starts_with(word, PREFIX) && word[length] && !islower((unsigned char)word[length]);
}

static bool is_count(const char *word)
{
    return !word[strspn(word, DIGITS)];
}

static bool is_value(const char *word)
{
    struct value value;
    const char *rest = NULL;
    return number_read(&value, &rest, word, MARK_POINT) == NUMBER_OK && !*rest &&
           value.state != VALUE_ABSENT;
}

/* Where the pairs of a value and a unit start that end the line, after a count; or 0. The count
 * may follow what the benchmark printed without a line's end. */
static size_t find_pairs(const struct strlist *words)
{
    size_t first = words->count;
    while (first > 2 && is_value(words->items[first - 2]) && !is_value(words->items[first - 1]))
        first -= 2;
    const char *count = words->items[first - 1];
    return first < words->count && isdigit((unsigned char)count[strlen(count) - 1]) ? first : 0;
}

/* A name, a count and the pairs, with nothing between. */
static bool is_plain_result(const struct strlist *words)
{
    return find_pairs(words) == 2 && is_count(words->items[1]);
}

static struct strlist split_line(struct arena *arena, const struct lines *line)
{
    struct strlist words = {0};
    strlist_split(&words, arena, arena_strndup(arena, line->start, line->length), SPACES);
    return words;
}

/* Notes the "Unit" lines on the way, as they hold for the whole file. */
static bool recognise(struct go_log *log, const char *text)
{
    struct arena *arena = &log->reader->arena;
    bool is_go = false;
    for (struct lines line = {.next = text}; lines_advance(&line);) {
        const char *start = line.start + strspn(line.start, SPACES);
        if (line.length > MEBIBYTES(LIMIT_LINE_MIB))
            continue;
        if (!is_go && text_starts_with(start, PREFIX)) {
            const struct strlist words = split_line(arena, &line);
            is_go = is_name(words.items[0]) && is_plain_result(&words);
        } else if (text_starts_with(start, "Unit ")) {
            const struct strlist words = split_line(arena, &line);
            if (strlist_has(&words, "better=higher"))
                dictionary_add(&log->higher, arena, words.items[1]);
            else if (strlist_has(&words, "better=lower"))
                dictionary_add(&log->lower, arena, words.items[1]);
        }
        is_go = is_go || text_starts_with(start, "goos: ") || text_starts_with(start, "goarch: ") ||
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
                      size_t line)
{
    struct reader *reader = log->reader;
    const size_t row = reader_add_row(reader, line, log->package, name);
    origins_last(&reader->origins)->family = ORIGIN_REPEATS;
    log->pending = NULL;
    log->results++;
    int rc = 0;
    for (size_t i = find_pairs(words); rc == 0 && i < words->count; i += 2) {
        const char *metric = words->items[i + 1];
        struct unit unit = unit_of(metric);
        const bool stated =
            dictionary_has(&log->higher, metric) || dictionary_has(&log->lower, metric);
        if (stated) {
            unit.higher_is_better = dictionary_has(&log->higher, metric);
            reader_note_directed(reader, metric);
        }
        const bool directed = stated || unit.known || unit.higher_is_better;
        struct value value;
        rc = reader_number(&value, NULL, reader, line, metric, words->items[i], MARK_POINT);
        if (rc == 0)
            rc = reader_put(reader, row, metric, unit,
                            directed ? READER_COMPARED : READER_UNDIRECTED, value);
    }
    return rc;
}

static int refuse_failure(const struct go_log *log, const struct lines *line)
{
    return reader_fail(log->reader, line->number,
                       "its results are not complete; fix the failure and measure again",
                       "the Go run failed: %.*s",
                       UTF8_CUT(line->start, line->length < 200 ? line->length : 200));
}

static int check_finished(struct go_log *log, bool whole_package)
{
    struct reader *reader = log->reader;
    if (log->suspect.start && (whole_package || log->pending))
        return refuse_failure(log, &log->suspect);
    if (log->pending && !log->may_be_bare)
        return reader_fail(reader, log->pending_line, "the run was cut off; measure again",
                           "'%s' has no result", log->pending);
    if (log->pending)
        table_add_note(reader->table, "%s: '%s' reports no metric", table_source(reader->table),
                       log->pending);
    log->pending = NULL;
    if (whole_package && log->open_line && !reader->options->lenient)
        return reader_fail(reader, log->open_line,
                           "measure again, and keep the last lines of the output; if it is whole, "
                           "give --lenient",
                           "the Go run that starts here is cut off: no PASS or ok line ends it");
    return 0;
}

static bool suggests_failure(const struct lines *line)
{
    static const char *const starts[] = {"panic: ", "fatal error: ", "exit status ",
                                         "signal: ", "*** Test killed"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(line->start, starts[i]))
            return true;
    return memmem(line->start, line->length, "\tpanic: ", 8);
}

/* The name that starts the line, or that go printed after text without a line's end. */
static const char *find_name(struct arena *arena, const struct strlist *words,
                             const struct lines *line)
{
    if (is_name(words->items[0]))
        return words->items[0];
    const char *tab = memchr(line->start, '\t', line->length);
    if (!tab || isspace((unsigned char)*line->start))
        return NULL;
    const char *before = text_trim(arena_strndup(arena, line->start, (size_t)(tab - line->start)));
    const char *name = strstr(strrchr(before, ' ') ? strrchr(before, ' ') : before, PREFIX);
    return name && is_name(name) && find_pairs(words) ? name : NULL;
}

static bool has_unit_of_go(const struct strlist *words)
{
    const size_t first = find_pairs(words);
    return first && strchr(words->items[first + 1], '/');
}

static int read_named_line(struct go_log *log, const char *name, const struct strlist *words,
                           const struct lines *line)
{
    const char *last = words->items[words->count - 1];
    const bool has_end = line->start[line->length];
    /* With no line end, "48 B/o" could be what is left of "48 B/op 2 allocs/op". */
    const bool is_whole = has_end || text_ends_with(last, "/op") || text_ends_with(last, "/s");
    const bool has_tab = memchr(line->start, '\t', line->length);
    const bool is_result =
        is_plain_result(words) || (has_tab && has_unit_of_go(words) && find_pairs(words) > 1);
    const int rc = has_tab || is_result ? check_finished(log, false) : 0;
    if (rc < 0)
        return rc;
    if (is_result && is_whole)
        return put_result(log, name, words, line->number);
    /* Under -v a name also stands alone on a line, and a parent's never gets numbers. */
    log->verbose = log->verbose || (words->count == 1 && !has_tab);
    if (has_tab || (words->count > 1 && is_count(words->items[1]))) {
        log->pending = arena_strdup(&log->reader->arena, name);
        log->pending_line = line->number;
        log->may_be_bare = has_end && words->count == 2 && is_count(last);
    } else if (strlist_has(words, "ns/op")) {
        reader_note_unread(log->reader, line->number, line->start, line->length);
    }
    return 0;
}

/* "key: value" holds for the results below it. Some keys differ from one repeat to the next. */
static void read_configuration(struct go_log *log, struct arena *scratch, const struct lines *line)
{
    const size_t length = strcspn(line->start, ": \t\nABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const char *after = line->start + length;
    if (!islower((unsigned char)*line->start) || *after != ':' || !strchr(" \t\n", after[1]))
        return;
    const char *key = arena_strndup(scratch, line->start, length);
    const char *value = text_trim(arena_strndup(scratch, after + 1, line->length - length - 1));
    const enum heading_guess guess = heading_guess(scratch, key);
    if (text_equal(key, "goos") || text_equal(key, "goarch") || text_equal(key, "cpu"))
        table_add_machine(log->reader->table, value);
    if (text_equal(key, "pkg") && !strpbrk(value, SPACES))
        log->package = arena_strdup(&log->reader->arena, value);
    else if (!log->pending && !log->verbose && !strstr(key, "seed") &&
             (guess == HEADING_SETTING || guess == HEADING_EITHER))
        origins_set_trait(&log->reader->origins, &log->reader->arena, key, value);
}

static int read_line(struct go_log *log, struct arena *scratch, const struct strlist *words,
                     const struct lines *line)
{
    const char *first = words->items[0];
    if (!log->suspect.start && suggests_failure(line))
        log->suspect = *line;
    if (text_equal(first, "FAIL") || memmem(line->start, line->length, "--- FAIL: ", 10))
        return refuse_failure(log, log->suspect.start ? &log->suspect : line);
    if (memmem(line->start, line->length, "--- SKIP: ", 10)) {
        log->pending = NULL;
        return 0;
    }
    const char *name = find_name(scratch, words, line);
    if (name)
        return read_named_line(log, name, words, line);
    if (log->pending && has_unit_of_go(words) &&
        (memchr(line->start, '\t', line->length) || (find_pairs(words) == 1 && is_count(first))))
        return put_result(log, log->pending, words, line->number);
    if (strlist_has(words, "ns/op") && has_unit_of_go(words))
        reader_note_unread(log->reader, line->number, line->start, line->length);

    const bool is_end =
        (text_equal(first, "PASS") && words->count == 1) ||
        (text_starts_with(line->start, "ok  ") || text_starts_with(line->start, "ok\t"));
    const bool is_start = text_equal(first, "goos:");
    if (is_end)
        log->suspect = (struct lines){0};
    const int rc = is_end || (is_start && log->open_line) ? check_finished(log, is_start) : 0;
    if (is_end || is_start) {
        log->open_line = is_start ? line->number : 0;
        log->verbose = false;
    }
    if (is_start)
        log->package = "";
    read_configuration(log, scratch, line);
    return rc;
}

static int read_output(struct reader *reader, const char *text)
{
    struct go_log log = {.reader = reader, .package = ""};
    if (!recognise(&log, text))
        return ERR_NOT_FOUND;
    int rc = 0;
    for (struct lines line = {.next = text}; rc == 0 && lines_advance(&line);) {
        if (reader_check_line(reader, &line) < 0)
            return ERR_INPUT;
        SCOPED(arena) scratch = {0};
        const struct strlist words = split_line(&scratch, &line);
        if (words.count)
            rc = read_line(&log, &scratch, &words, &line);
    }
    if (rc == 0 && log.open_line && !log.pending && !log.suspect.start && !log.results)
        return ERR_NOT_FOUND;
    return rc < 0 ? rc : check_finished(&log, true);
}

static int read_log(struct reader *reader)
{
    return read_output(reader, reader->text);
}

const struct format format_go = {
    .name = "Go",
    .text_signs = {PREFIX, "goos: "},
    .read_text = read_log,
};

/* An event may hold a part of a line, and those of several packages may alternate. */
struct packages {
    struct dictionary names;
    struct buffer *outputs;
    size_t count;
};

static int gather_event(struct packages *packages, struct reader *reader, const struct lines *line)
{
    json_error_t problem;
    json_t *event = json_loadb(line->start, line->length, JSON_ALLOW_NUL, &problem);
    if (!event)
        return reader_fail(reader, line->number, "measure again, and keep all of the output",
                           "this event of go test is broken or cut off: %s", problem.text);
    const char *name = json_string_value(json_object_get(event, "Package"));
    const char *output = json_string_value(json_object_get(event, "Output"));
    if (output) {
        const size_t index = dictionary_add(&packages->names, &reader->arena,
                                            arena_strdup(&reader->arena, name ? name : ""));
        if (index == packages->count)
            *ARENA_PUSH(&reader->arena, packages->outputs, packages->count) = (struct buffer){0};
        buffer_puts(&packages->outputs[index], output);
    }
    json_decref(event);
    return 0;
}

/* Lines in messages are those of the packages' outputs, one after the other. */
static int read_events(struct reader *reader)
{
    struct packages packages = {0};
    int rc = 0;
    for (struct lines line = {.next = reader->text}; rc == 0 && lines_advance(&line);)
        if (line.start[strspn(line.start, SPACES)] == '{' &&
            memmem(line.start, line.length, "\"Action\":", 9))
            rc = gather_event(&packages, reader, &line);
    SCOPED(buffer) text = {0};
    for (size_t i = 0; i < packages.count; i++) {
        buffer_puts(&text, buffer_text(&packages.outputs[i]));
        buffer_free(&packages.outputs[i]);
    }
    return rc < 0 ? rc : read_output(reader, buffer_text(&text));
}

const struct format format_go_json = {
    .name = "Go",
    .text_signs = {"\"Action\":"},
    .read_text = read_events,
};
