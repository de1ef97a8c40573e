/* The fuzz targets, and what they share. A target takes any bytes at all, returns whether the
 * reader accepted them, and aborts when a promise of that reader is broken. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "config/settings.h"

struct fuzz_input {
    const char *bytes;
    size_t size;
};

/* The target need not free what it puts in `arena`. */
typedef bool fuzz_target(struct arena *arena, struct fuzz_input input);

fuzz_target fuzz_csv, fuzz_json, fuzz_text, fuzz_codec, fuzz_stored, fuzz_config, fuzz_sweep,
    fuzz_elf, fuzz_harness;

#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* Takes what stands before the next form feed off `input`; all of it when there is none. */
struct fuzz_input fuzz_take_part(struct fuzz_input *input);
/* Takes the first line off `input`. */
const char *fuzz_take_line(struct arena *arena, struct fuzz_input *input);

/* True when `rc` is 0. Any other must be `code`, with a report that says what failed and why. */
bool fuzz_accepted(int rc, int code, const struct error *err);

/* A folder of this process's own, which is removed when it exits. */
const char *fuzz_folder(void);

/* The table must survive the store unchanged, and show no change against itself. */
void fuzz_check_table(const struct table *table);
/* Pairs and judges two tables, and words the verdict. */
void fuzz_compare(struct table *baseline, struct table *current, const struct settings *settings);

#endif
