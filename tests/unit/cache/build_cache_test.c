#include "base/fs.h"
#include "cache/build_cache.h"
#include "support/check.h"

static const struct digest key = {1, 2};
static const struct digest other_key = {3, 4};

static const char *path_of(const char *home, struct digest of)
{
    return arena_printf(&test_arena, "%s/builds/v1/00/%s", home, digest_hex(of).text);
}

/* NULL for a miss. */
static const char *get(const char *home, struct digest of)
{
    struct buffer bytes = {0};

    return build_cache_get(&bytes, home, of) ? buffer_finish(&bytes, &test_arena) : NULL;
}

static void an_entry_is_found_under_its_key_alone(void **state)
{
    const char *home = test_dir();

    (void)state;
    assert_null(get(home, key));
    assert_ok(build_cache_put(home, key, "a\0b", 3, &test_error));
    assert_memory_equal(get(home, key), "a\0b", 4);
    assert_null(get(home, other_key));
    test_shell(home, "cp '%s' '%s'", path_of(home, key), path_of(home, other_key));
    assert_null(get(home, other_key));
}

static void any_damage_is_a_miss_until_the_entry_is_put_again(void **state)
{
    const char *home = test_dir();
    const char *path = path_of(home, key);
    struct buffer entry = {0};

    (void)state;
    assert_ok(build_cache_put(home, key, "program", 7, &test_error));
    assert_ok(fs_read(&entry, path, &test_error));
    for (size_t i = 0; i < entry.size; i++) {
        assert_ok(fs_write(path, entry.data, i, 0, &test_error));
        assert_null(get(home, key));
        entry.data[i] ^= 1;
        assert_ok(fs_write(path, entry.data, entry.size, 0, &test_error));
        assert_null(get(home, key));
        entry.data[i] ^= 1;
    }
    assert_ok(build_cache_put(home, key, "program", 7, &test_error));
    assert_string_equal(get(home, key), "program");
    buffer_free(&entry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_is_found_under_its_key_alone),
        cmocka_unit_test(any_damage_is_a_miss_until_the_entry_is_put_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
