/* The most that sweepdiff takes of each kind of input; docs/reference/limits.md lists the same
 * figures. An input at a limit is accepted. One past it is refused before the work that it would
 * cause, with a report that gives the limit and the next step. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include <stddef.h>

#define MEBIBYTES(count) ((size_t)(count) << 20)

enum {
    /* Any file or pipe that is read whole, and all that one command prints. */
    LIMIT_FILE_MIB = 2048,
    LIMIT_OUTPUT_MIB = 2048,

    /* One file of a shared store. Git's hosts refuse files that are not much larger. */
    LIMIT_SHARED_MIB = 64,

    /* A line of a format that is read by lines: CSV, Go, and text under `parse`. */
    LIMIT_LINE_MIB = 16,
    /* Of a CSV file: as many as a spreadsheet has. Also a result's settings in other formats. */
    LIMIT_COLUMNS = 16384,
    /* Of a format that names them row by row, where each then takes room in every row. */
    LIMIT_METRICS = 1000,

    /* The work of one search by `parse`, beyond a share for each byte: a few seconds. And the
     * backtracking from any one place in the text, which is PCRE2's own limit. */
    LIMIT_PARSE_MILLION_STEPS = 200,
    LIMIT_PARSE_MILLION_STEPS_A_PLACE = 10,

    /* A text that holds JSON results. Its tree takes about ten times the size in memory. */
    LIMIT_JSON_MIB = 1024,
    LIMIT_JSON_DEPTH = 2048,
    /* What a jq program yields for one document. */
    LIMIT_JQ_RESULTS = 1000000,
    /* Its CPU time for that, beyond a second for each MiB of the text and for so many results. */
    LIMIT_JQ_SECONDS = 5,
    LIMIT_JQ_RESULTS_A_SECOND = 10000,
    LIMIT_XML_DEPTH = 256,

    LIMIT_YAML_MIB = 4,
    LIMIT_YAML_DEPTH = 32,
    /* Both count what an alias stands for each time that it is used. */
    LIMIT_YAML_VALUES = 200000,
    LIMIT_YAML_EXPANDED_MIB = 64,
    /* Of one list in .sweepdiff.yml. */
    LIMIT_SETTING_ITEMS = 10000,

    /* Of a sweep.yml: its axes, their values together, the variants that are measured, and the
     * combinations that are looked at to find those. */
    LIMIT_AXES = 32,
    LIMIT_AXIS_VALUES = 4096,
    LIMIT_VARIANTS = 20000,
    LIMIT_COMBINATIONS = 1000000,
    /* Each combination is held against each entry of `exclude`. */
    LIMIT_EXCLUSIONS = 1000,
};

#endif
