/* The man page and the completions, which the build asks the binary for. Each is a file of
 * cmd/packaging in which the line that holds TABLES_MARK gives way to what the tables say. */
#include <string.h>

#include "base/embedded.h"
#include "base/fs.h"
#include "cmd/command.h"
#include "cmd/generate.h"

#define TABLES_MARK "@TABLES@"

static const struct product {
    const char *name;
    const char *heading;
    void (*put_tables)(struct buffer *out, struct arena *arena);
} products[] = {
    {"sweepdiff.1",
     ".TH SWEEPDIFF 1 " BUILD_DATE " \"sweepdiff " SWEEPDIFF_VERSION "\" \"User Commands\"\n",
     man_sections},
    {"sweepdiff.bash", "", completion_bash},
    {"sweepdiff.zsh", "", completion_zsh},
};

static int write_product(const struct product *product, const char *dir, struct arena *arena,
                         struct error *err)
{
    const char *frame = embedded_find(fs_join(arena, "cmd/packaging", product->name))->data;
    const char *mark = strstr(frame, TABLES_MARK);
    const char *line = (const char *)memrchr(frame, '\n', (size_t)(mark - frame)) + 1;
    SCOPED(buffer) text = {0};
    buffer_puts(&text, product->heading);
    buffer_append(&text, frame, (size_t)(line - frame));
    product->put_tables(&text, arena);
    buffer_puts(&text, strchr(mark, '\n') + 1);
    return fs_write(fs_join(arena, dir, product->name), text.data, text.size, 0, err);
}

static int run_generate(struct args *args, struct console *console, struct error *err)
{
    (void)console;
    if (args->words.count != 1)
        return usage_error(err, &cmd_generate, "generate takes one folder");
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < COUNT_OF(products); i++)
        rc = write_product(&products[i], args->words.items[0], &args->arena, err);
    return rc;
}

static const struct option_group *const groups[] = {NULL};

const struct command cmd_generate = {
    .name = "generate", .usage = "generate DIR", .groups = groups, .run = run_generate};
