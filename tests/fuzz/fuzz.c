#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/fs.h"

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

static struct fuzz_input take_until(struct fuzz_input *input, char separator)
{
    const char *end = memchr(input->bytes, separator, input->size);
    const struct fuzz_input part = {input->bytes, end ? (size_t)(end - input->bytes) : input->size};
    const size_t taken = part.size + (end != NULL);
    *input = (struct fuzz_input){input->bytes + taken, input->size - taken};
    return part;
}

struct fuzz_input fuzz_take_part(struct fuzz_input *input)
{
    return take_until(input, '\f');
}

const char *fuzz_take_line(struct arena *arena, struct fuzz_input *input)
{
    const struct fuzz_input line = take_until(input, '\n');
    return arena_strndup(arena, line.bytes, line.size);
}

bool fuzz_accepted(int rc, int code, const struct error *err)
{
    FUZZ_REQUIRE(rc == 0 || (rc == code && *err->what && *err->cause));
    return rc == 0;
}

static struct buffer folder;

static void remove_folder(void)
{
    struct error ignored;
    fs_remove(folder.data, &ignored);
}

const char *fuzz_folder(void)
{
    if (!folder.data) {
        const char *base = getenv("TMPDIR");
        buffer_printf(&folder, "%s/sweepdiff-fuzz-XXXXXX", base ? base : "/tmp");
        FUZZ_REQUIRE(mkdtemp(folder.data));
        atexit(remove_folder);
    }
    return folder.data;
}
