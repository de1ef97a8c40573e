#include "support/plant.h"

#include "base/text.h"

struct kernel_bench *plant_bench(struct target target, const char *arch, const char *run_types)
{
    struct kernel_bench *bench = kernel_bench_bundled(target.test);

    bench->test.arch = arch;
    bench->test.filter = target.filter;
    strlist_split(&bench->test.rule.run_types, &test_arena, run_types, ",");
    bench->test.check = strlist_has(&bench->test.rule.run_types, "L1_TO_L1");
    return bench;
}

struct kernel_bench *plant_edit(struct kernel_bench *bench, const char *script)
{
    test_shell(bench->tree,
               "files=$(echo sweeps/kernels/*.h sweeps/%s/*); before=$(cat $files); "
               "sed -i %s $files; [[ $(cat $files) != \"$before\" ]]",
               bench->test.name, text_shell_word(&test_arena, script));
    return bench;
}

int plant_run(struct target target, const char *arch, const char *run_types, const char *script)
{
    struct table *table;

    return kernel_bench_run(&table, plant_edit(plant_bench(target, arch, run_types), script));
}
