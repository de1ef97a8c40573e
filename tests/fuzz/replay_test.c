/* Gives each fuzz target its seeds, which it must accept, and the inputs that once broke it. */
#include "base/fs.h"
#include "fuzz.h"
#include "support/check.h"

static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {{"csv", fuzz_csv},     {"json", fuzz_json},     {"text", fuzz_text},
               {"codec", fuzz_codec}, {"stored", fuzz_stored}, {"config", fuzz_config},
               {"sweep", fuzz_sweep}, {"elf", fuzz_elf},       {"harness", fuzz_harness}};

/* Returns how many files there were. */
static size_t replay(const char *root, size_t target, bool must_accept)
{
    const char *folder = fs_join(&test_arena, root, targets[target].name);
    struct strlist names = {0};
    if (fs_is_dir(folder))
        assert_ok(fs_list(&names, &test_arena, folder, &test_error));
    for (size_t i = 0; i < names.count; i++) {
        const char *path = fs_join(&test_arena, folder, names.items[i]);
        struct buffer bytes = {0};
        print_message("%s\n", path);
        assert_ok(fs_read(&bytes, path, &test_error));
        const bool accepted =
            targets[target].run(&test_arena, (struct fuzz_input){buffer_text(&bytes), bytes.size});
        buffer_free(&bytes);
        assert_true(accepted || !must_accept);
    }
    return names.count;
}

static void each_target_accepts_its_seeds_and_survives_past_findings(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        assert_true(replay(SOURCE_DIR "/tests/fuzz/seeds", i, true) + replay(BUILT_SEEDS, i, true));
        replay(SOURCE_DIR "/tests/fuzz/findings", i, false);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_target_accepts_its_seeds_and_survives_past_findings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
