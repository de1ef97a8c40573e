#include "drivers/model/build.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "cache/build_cache.h"
#include "drivers/model/compiler.h"
#include "drivers/model/sources.h"

/* A .c file, with all that it can include, in a folder of its own. */
struct unit {
    const char *path;
    struct model_sources sources;
    const char *dir;
    /* The firmware knows no sweep and no axis, so all programs of a run type share its object. */
    bool is_firmware;
    bool provided[RUN_TYPE_COUNT];
};

struct queue {
    struct compilation *items;
    size_t count;
};

struct builder {
    struct model_programs *built;
    const struct job *job;
    struct arena arena;
    const char *dir;
    struct unit *units; /* the first is the firmware's */
    size_t unit_count;
    struct queue objects, links; /* what the cache lacks */
    size_t *linked;              /* the index of each link's program */
    size_t linked_count;
};

const struct program *model_program(const struct model_programs *built, size_t variant,
                                    size_t run_type)
{
    return built
        ->programs[(built->speed_of_light ? variant : 0) * built->sweep.run_type_count + run_type];
}

struct machine *model_machine(struct machine *used, const struct arch *arch,
                              const struct model_programs *built, size_t variant, size_t run_type)
{
    const struct program *program = model_program(built, variant, run_type);
    const size_t axes = built->sweep.axis_count;
    uint32_t parameters[1 + LIMIT_AXES] = {built->sweep.loop_factor};

    for (size_t i = 0; i < axes; i++) {
        const size_t serial = sweep_value(&built->sweep, variant, i)->serial;

        parameters[1 + i] = bytes_get(program->axis_values.bytes + 4 * serial, 4);
    }
    if (!used)
        return machine_new(arch, program, parameters, 1 + axes);
    machine_reload(used, program, parameters, 1 + axes);
    return used;
}

const char *model_variant_words(struct arena *arena, const struct sweep *sweep, size_t variant,
                                size_t run_type)
{
    struct buffer words = {0};

    buffer_puts(&words, sweep_run_type_name(sweep->run_types[run_type]));
    for (size_t i = 0; i < sweep->axis_count; i++)
        buffer_printf(&words, "%s%s=%s", i == 0 ? ", " : ",", sweep->axes[i].name,
                      sweep_value(sweep, variant, i)->text);
    return buffer_finish(&words, arena);
}

static void push_axes(struct strlist *argv, struct arena *arena, const struct model_programs *built,
                      size_t variant)
{
    const struct sweep *sweep = &built->sweep;

    if (built->speed_of_light)
        strlist_pushf(argv, arena, "-DLOOP_FACTOR=%uu", sweep->loop_factor);
    else
        strlist_push(argv, arena, "-DLOOP_FACTOR=perf_parameters[0]");
    for (size_t i = 0; i < sweep->axis_count; i++) {
        if (built->speed_of_light)
            strlist_pushf(argv, arena, "-D%s=(0u+%s)", sweep->axes[i].macro,
                          sweep_value(sweep, variant, i)->c_text);
        else
            strlist_pushf(argv, arena, "-D%s=perf_parameters[%zu]", sweep->axes[i].macro, 1 + i);
    }
}

/* `index` is the program's, here and below. */
static const char *purpose_of(struct builder *builder, size_t index)
{
    const struct sweep *sweep = &builder->built->sweep;
    const size_t run_type = index % sweep->run_type_count;

    return builder->built->speed_of_light
               ? model_variant_words(&builder->arena, sweep, index / sweep->run_type_count,
                                     run_type)
               : sweep_run_type_name(sweep->run_types[run_type]);
}

/* Takes the key from the command so far, and then names its product after the key. */
static struct compilation finish_command(struct builder *builder, const struct unit *unit,
                                         struct digest sources, struct strlist argv)
{
    const struct model_plan *plan = builder->job->recipe.state;
    struct compilation command = {plan->tools, argv, .dir = unit->dir};

    digest_add_digest(&command.key, sources);
    digest_add_list(&command.key, &argv);
    command.product = fs_join(&builder->arena, builder->dir, digest_hex(command.key).text);
    strlist_pushf(&command.argv, &builder->arena, "-o../%s", fs_base_name(command.product));
    return command;
}

static struct compilation compile_command(struct builder *builder, const struct unit *unit,
                                          size_t index)
{
    const struct model_plan *plan = builder->job->recipe.state;
    const struct model_programs *built = builder->built;
    const size_t run_types = built->sweep.run_type_count;
    struct arena *arena = &builder->arena;
    struct strlist argv = model_compiler_command(arena);

    strlist_pushf(&argv, arena, "-DPERF_ARCH=%s", plan->arch->macro);
    strlist_pushf(&argv, arena, "-DPERF_RUN_TYPE=%s",
                  sweep_run_type_name(built->sweep.run_types[index % run_types]));
    strlist_pushf(&argv, arena, "-DPERF_SPEED_OF_LIGHT=%d", built->speed_of_light);
    if (builder->job->test->counters)
        strlist_push(&argv, arena, "-DPERF_COUNTERS_COMPILED");
    strlist_extend(&argv, arena, &plan->switches);
    if (!unit->is_firmware) {
        strlist_pushf(&argv, arena, "-I%s", plan->folder);
        push_axes(&argv, arena, built, index / run_types);
    }
    strlist_pushv(&argv, arena, "-c", unit->path, NULL);
    return finish_command(builder, unit, unit->sources.digest, argv);
}

/* The objects' names are their keys, and so stand for their content. */
static struct compilation link_command(struct builder *builder, const struct compilation *objects)
{
    struct strlist argv = model_compiler_command(&builder->arena);

    for (size_t i = 0; i < builder->unit_count; i++)
        strlist_pushf(&argv, &builder->arena, "../%s", fs_base_name(objects[i].product));
    strlist_push(&argv, &builder->arena, "-lgcc");
    return finish_command(builder, &builder->units[0], (struct digest){0}, argv);
}

static int load(struct builder *builder, size_t index, const struct buffer *elf, struct error *err)
{
    struct model_programs *built = builder->built;

    if (program_load(&built->programs[index], buffer_text(elf), elf->size, err) < 0)
        return ERR_BUILD;
    if (built->programs[index]->axis_values.size != 4 * (built->sweep.value_count + 1))
        return error_set(err, ERR_BUILD, "its .axis_values section does not match sweep.yml",
                         "leave that section to the build", "cannot load the kernel's ELF file");
    return 0;
}

static void enqueue(struct builder *builder, struct queue *queue, struct compilation command,
                    size_t index)
{
    command.purpose = purpose_of(builder, index);
    *ARENA_PUSH(&builder->arena, queue->items, queue->count) = command;
}

/* Takes it from the cache, or else queues its compilation. */
static int provide_object(struct builder *builder, struct unit *unit, struct compilation object,
                          size_t index, struct error *err)
{
    bool *provided = &unit->provided[index % builder->built->sweep.run_type_count];
    SCOPED(buffer) bytes = {0};
    int rc = 0;

    if (unit->is_firmware && *provided)
        return 0;
    *provided = true;
    if (build_cache_get(&bytes, builder->job->home, object.key))
        rc = fs_write(object.product, bytes.data, bytes.size, 0, err);
    else
        enqueue(builder, &builder->objects, object, index);
    return rc;
}

static int load_or_queue(struct builder *builder, size_t index, struct error *err)
{
    struct compilation *objects =
        arena_alloc(&builder->arena, builder->unit_count, sizeof *objects);
    SCOPED(buffer) elf = {0};
    int rc = 0;

    for (size_t i = 0; i < builder->unit_count; i++)
        objects[i] = compile_command(builder, &builder->units[i], index);

    const struct compilation link = link_command(builder, objects);
    if (build_cache_get(&elf, builder->job->home, link.key)) {
        rc = load(builder, index, &elf, err);
    } else {
        for (size_t i = 0; rc == 0 && i < builder->unit_count; i++)
            rc = provide_object(builder, &builder->units[i], objects[i], index, err);
        enqueue(builder, &builder->links, link, index);
        *ARENA_PUSH(&builder->arena, builder->linked, builder->linked_count) = index;
    }
    return rc;
}

static int make_missing(struct builder *builder, struct model_compiler *compiler, struct error *err)
{
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < builder->unit_count; i++)
        rc = model_sources_write(&builder->units[i].sources, builder->units[i].dir, err);
    if (rc == 0)
        rc = model_compile(compiler, builder->objects.items, builder->objects.count, err);
    if (rc == 0)
        rc = model_compile(compiler, builder->links.items, builder->links.count, err);
    for (size_t i = 0; rc == 0 && i < builder->links.count; i++) {
        SCOPED(buffer) elf = {0};

        rc = fs_read(&elf, builder->links.items[i].product, err);
        if (rc == 0)
            rc = load(builder, builder->linked[i], &elf, err);
    }
    return rc;
}

static int find_units(struct builder *builder, const char *tree, struct error *err)
{
    const struct model_plan *plan = builder->job->recipe.state;
    const struct sweep *sweep = &builder->built->sweep;
    struct arena *arena = &builder->arena;
    struct model_sources all = {0};

    model_sources_add_firmware(&all, arena);

    const int rc = model_sources_add_sweep(&all, arena, tree, plan->folder, sweep, err);
    for (size_t i = 0; rc == 0 && i < all.count; i++) {
        if (!text_ends_with(all.files[i].path, ".c"))
            continue;

        const struct unit unit = {
            .path = all.files[i].path,
            .sources = model_sources_seen_by(&all, arena, i, sweep->file),
            .dir = arena_printf(arena, "%s/%zu", builder->dir, builder->unit_count),
            .is_firmware = model_sources_is_firmware(&all.files[i]),
        };
        *ARENA_PUSH(arena, builder->units, builder->unit_count) = unit;
    }
    return rc;
}

int model_build(struct model_programs *built, const struct job *job, const struct driver_side *side,
                struct error *err)
{
    struct model_compiler compiler = {job, side->log, .started = clock_steady()};
    struct builder builder = {.built = built, .job = job};

    builder.dir = fs_join(&builder.arena, side->scratch, "sources");
    built->program_count =
        (built->speed_of_light ? built->sweep.variant_count : 1) * built->sweep.run_type_count;
    built->programs = arena_alloc(side->arena, built->program_count, sizeof *built->programs);

    int rc = find_units(&builder, side->tree, err);
    for (size_t i = 0; rc == 0 && i < built->program_count; i++)
        rc = load_or_queue(&builder, i, err);
    if (rc == 0 && builder.links.count > 0)
        rc = make_missing(&builder, &compiler, err);
    buffer_free(&compiler.said);
    arena_free(&builder.arena);
    return rc;
}

void model_programs_release(struct model_programs *built)
{
    for (size_t i = 0; i < built->program_count; i++)
        program_free(built->programs[i]);
    built->program_count = 0;
}
