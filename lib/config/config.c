#include "config/config.h"

#include "base/fs.h"
#include "base/text.h"
#include "config/node.h"

struct config config_default(void)
{
    return (struct config){.shared = settings_default()};
}

static int read_entries(struct settings *settings, struct arena *arena, const struct node *map,
                        const char *except, struct error *err)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct node *entry = &map->children[i];
        if (!(except && node_has_key(entry, except)) &&
            settings_set_node(settings, arena, entry, except, err) < 0)
            return ERR_INPUT;
    }
    return 0;
}

static int read_tests(struct config *config, struct arena *arena, const struct node *tests,
                      struct error *err)
{
    if (tests->kind != NODE_MAP && tests->kind != NODE_EMPTY)
        return node_error(err, tests, "write each test as 'name:' with its settings indented below",
                          "'tests' takes a mapping from names to settings");
    for (size_t i = 0; i < tests->count; i++) {
        const struct node *entry = &tests->children[i];
        if (entry->kind != NODE_MAP && entry->kind != NODE_EMPTY)
            return node_error(err, entry, "indent them below it, such as 'run: ./bench'",
                              "the test '%s' takes settings", entry->key);
        struct settings *test = ARENA_PUSH(arena, config->tests, config->count);
        *test = config->shared;
        test->name = entry->key;
        if (read_entries(test, arena, entry, NULL, err) < 0)
            return ERR_INPUT;
    }
    return 0;
}

int config_parse(struct config *out, struct arena *arena, const char *bytes, size_t size,
                 const char *source, struct error *err)
{
    struct node root;
    if (yaml_read(&root, arena, bytes, size, source, err) < 0)
        return ERR_INPUT;
    if (root.kind != NODE_MAP && root.kind != NODE_EMPTY)
        return node_error(err, &root, "write one 'key: value' a line, with a space after the colon",
                          "the file does not hold settings");

    struct config config = config_default();
    config.source = root.file;
    const struct node *tests = node_find(&root, "tests");
    if (read_entries(&config.shared, arena, &root, "tests", err) < 0 ||
        (tests && read_tests(&config, arena, tests, err) < 0))
        return ERR_INPUT;
    *out = config;
    return 0;
}

int config_read(struct config *out, struct arena *arena, const char *path, struct error *err)
{
    struct buffer bytes = {0};
    int rc = fs_read(&bytes, path, err);
    if (rc == 0)
        rc = config_parse(out, arena, bytes.data, bytes.size, path, err);
    buffer_free(&bytes);
    return rc;
}

const struct settings *config_find(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->count; i++)
        if (text_equal(config->tests[i].name, name))
            return &config->tests[i];
    return NULL;
}
