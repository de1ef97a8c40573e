#include "results/read/parquet.h"

#include <string.h>

#include "base/limits.h"
#include "base/process.h"
#include "base/text.h"

#define MAGIC "PAR1"
enum { MAGIC_SIZE = sizeof MAGIC - 1, SMALLEST_FILE = 3 * MAGIC_SIZE };

/* The file is duckdb's stdin, so that its name is never read as SQL, a glob or a URL. */
#define INPUT "/proc/self/fd/0"
static const char QUERY[] = "SET autoinstall_known_extensions = false; "
                            "COPY (FROM read_parquet('" INPUT "')) "
                            "TO '/dev/stdout' (FORMAT csv, HEADER)";

static const char COPY_AGAIN[] = "download or write the file again";

bool parquet_starts(const struct buffer *start)
{
    /* A text that starts with these letters goes on with something printable. */
    const char *text = buffer_text(start);
    return text_starts_with(text, MAGIC) && (unsigned char)text[MAGIC_SIZE] < ' ' &&
           !strspn(text + MAGIC_SIZE, "\t\r\n");
}

static int explain(const struct process_result *result, const struct buffer *errors,
                   const char *source, struct error *err)
{
    if (result->flooded) {
        error_set(err, ERR_INPUT, NULL, "split it into several files", "cannot read '%s'", source);
        error_cause(err, "as CSV it is larger than the limit of %d MiB", LIMIT_FILE_MIB);
        return ERR_INPUT;
    }
    const char *said = strstr(buffer_text(errors), "Error: ");
    if (!said) {
        error_set(err, ERR_NO_PROGRAM, NULL, "check that 'duckdb -c \"select 1\"' works",
                  "cannot read the Parquet file '%s'", source);
        error_cause(err, "duckdb ended with status %d%s%.*s", result->status,
                    errors->size ? ": " : "", (int)strcspn(buffer_text(errors), "\n"),
                    buffer_text(errors));
        return ERR_NO_PROGRAM;
    }
    said += strlen("Error: ");
    error_set(err, ERR_INPUT, NULL, COPY_AGAIN, "cannot read '%s'", source);
    error_cause(err, "it is a damaged Parquet file (duckdb: %.*s)", (int)strcspn(said, "\n"), said);
    return ERR_INPUT;
}

int parquet_to_csv(struct buffer *bytes, const char *source, struct error *err)
{
    if (bytes->size < SMALLEST_FILE ||
        memcmp(bytes->data + bytes->size - MAGIC_SIZE, MAGIC, MAGIC_SIZE) != 0)
        return error_set(err, ERR_INPUT, "it is a Parquet file that is cut off", COPY_AGAIN,
                         "cannot read '%s'", source);
    SCOPED(buffer) csv = {0};
    SCOPED(buffer) errors = {0};
    const struct process process = {
        .argv = (const char *const[]){"duckdb", "-init", "/dev/null", "-bail", "-c", QUERY, NULL},
        .input = bytes->data,
        .input_size = bytes->size,
        .output = &csv,
        .errors = &errors,
        .most_output = MEBIBYTES(LIMIT_FILE_MIB)};
    struct process_result result;
    const int rc = process_run(&result, &process, err);
    if (rc == ERR_NOT_FOUND)
        return error_set(err, ERR_NO_PROGRAM, "that takes the duckdb program, which is not on PATH",
                         "install it from duckdb.org, or conda-forge's package duckdb-cli",
                         "cannot read the Parquet file '%s'", source);
    if (rc < 0)
        return rc;
    if (result.status || result.flooded)
        return explain(&result, &errors, source, err);
    const struct buffer parquet = *bytes;
    *bytes = csv;
    csv = parquet;
    return 0;
}
