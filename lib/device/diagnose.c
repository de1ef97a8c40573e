/* Why a machine stopped, in a kernel engineer's words. */
#include <inttypes.h>
#include <stdarg.h>

#include "base/buffer.h"
#include "device/mistake.h"
#include "device/wormhole/opcodes.h"
#include "device/wormhole/tile.h"

/* Takes over `cause`. */
static void fail(struct machine *machine, const char *what, struct buffer *cause, const char *hint)
{
    error_set(machine->err, ERR_RUN, buffer_text(cause), hint, "%s", what);
    machine->failed = true;
    buffer_free(cause);
}

static void start_clause(struct buffer *text)
{
    if (text->size > 0)
        buffer_puts(text, "; ");
}

/* Starts a clause: "the math core, in math_main at sweeps/perf_x/kernel.c:12, ". */
static void put_subject(struct buffer *text, const struct machine *machine, unsigned core,
                        uint32_t pc)
{
    const struct program *program = machine->cores[core].program;
    /* The names in a program for the chip are C++'s, and mangled. */
    const struct program_function *function =
        machine->tile ? NULL : program_function_at(program, pc);

    start_clause(text);
    buffer_printf(text, "the %s core, ",
                  machine->tile && machine->tile->boots ? "boot" : arch_core_name(core));
    if (function)
        buffer_printf(text, "in %s ", function->name);
    buffer_puts(text, "at ");
    if (!program_put_lines(text, program, pc))
        buffer_printf(text, "0x%x", pc);
    buffer_puts(text, ", ");
}

void diagnose_core(struct machine *machine, const struct core *core, const char *what,
                   const char *hint, const char *fmt, ...)
{
    SCOPED(arena) arena = {0};
    struct buffer cause = {0};
    va_list args;

    put_subject(&cause, machine, core->id, core->pc);
    va_start(args, fmt);
    buffer_puts(&cause, arena_vprintf(&arena, fmt, args));
    va_end(args);
    fail(machine, what, &cause, hint);
}

/* What lies behind an instruction that could not be carried out. */
static struct mistake fault_mistake(const struct coprocessor *cop)
{
    const uint32_t word = cop->fault.instruction.word;
    const uint32_t index = instruction_semaphore(word);
    const bool is_set_up = cop->semaphores[index].max > 0;

    if (cop->wormhole)
        return (struct mistake){"an instruction that the model cannot time", TILE_HINT};
    if (cop->fault.forbidden)
        return (struct mistake){activity_rule(cop->fault.forbidden)->name,
                                activity_rule(cop->fault.forbidden)->hint};
    if (word >> 24 == TENSIX_OP_CLEARDVALID)
        return (struct mistake){"a flush of the pipeline",
                                "remove both halves of the pair: under MATH_ISOLATE, mock only the "
                                "dvalids that math really uses, and do not mock math"};
    if (is_set_up && word == TENSIX_SEMPOST(TENSIX_DST_SEMAPHORE))
        return (struct mistake){"a missing wait for a free section of Dst",
                                "call dst_wait_free() before filling each section, and hand the "
                                "section on once"};
    if (is_set_up && word == TENSIX_SEMGET(TENSIX_DST_SEMAPHORE))
        return (struct mistake){"a missing wait for a filled section of Dst",
                                "call dst_wait_filled() before packing each section, and give the "
                                "section back once"};
    if (is_set_up && (word == TENSIX_SEMPOST(index) || word == TENSIX_SEMGET(index)))
        return (struct mistake){"a missing wait on a semaphore",
                                "push TENSIX_SEMWAIT first: TENSIX_NOT_FULL before a post, and "
                                "TENSIX_NOT_EMPTY before a take"};
    return (struct mistake){"bad coprocessor instruction",
                            "check its operands, and what was pushed before it to set up its unit"};
}

void diagnose_coprocessor_fault(struct machine *machine)
{
    const struct coprocessor *cop = &machine->coprocessor;
    const struct mistake mistake = fault_mistake(cop);
    const uint32_t word = cop->fault.instruction.word;
    struct buffer cause = {0};

    put_subject(&cause, machine, cop->fault.thread, cop->fault.instruction.pc);
    if (cop->wormhole && wormhole_opcodes[word >> 24].name)
        buffer_printf(&cause, "pushed %s (0x%08x)", wormhole_opcodes[word >> 24].name, word);
    else
        buffer_printf(&cause, "pushed 0x%08x", word);
    buffer_printf(&cause, ", which %s", cop->fault.problem);
    fail(machine, mistake.name, &cause, mistake.hint);
}

const char *diagnose_awaited(enum stall stall)
{
    static const char *const awaited[] = {
        [STALL_NONE] = "its turn",
        [STALL_SRC_A_FREE] = "a free SrcA bank",
        [STALL_SRC_B_FREE] = "a free SrcB bank",
        [STALL_SRC_A_VALID] = "SrcA dvalid",
        [STALL_SRC_B_VALID] = "SrcB dvalid",
        [STALL_UNPACKER] = "an unpacker",
        [STALL_FPU] = "the FPU",
        [STALL_SFPU] = "the SFPU",
        [STALL_PACKER] = "the packer",
        [STALL_DST_FREE] = "a free section of Dst",
        [STALL_DST_VALID] = "the destination dvalid",
        [STALL_SYNC_UNIT] = "the sync unit",
        [STALL_SEMAPHORE_EMPTY] = "a post to semaphore",
        [STALL_SEMAPHORE_FULL] = "room in semaphore",
        [STALL_SCALAR_UNIT] = "the scalar unit",
        [STALL_CONFIG_UNIT] = "the configuration unit",
        [STALL_MUTEX] = "a mutex",
    };

    return awaited[stall];
}

void diagnose_put_stall(struct buffer *text, const struct coprocessor *cop, enum stall stall,
                        unsigned semaphore)
{
    buffer_printf(text, "waits for %s", diagnose_awaited(stall));
    if (stall == STALL_SEMAPHORE_EMPTY || stall == STALL_SEMAPHORE_FULL)
        buffer_printf(text, " %u (value %u, maximum %u)", semaphore,
                      cop->semaphores[semaphore].value, cop->semaphores[semaphore].max);
}

/* A core that has not finished: where it runs, or the pushed instruction that holds it up. */
static void put_core(struct buffer *text, const struct machine *machine, unsigned id)
{
    const struct core *core = &machine->cores[id];
    const struct thread *thread = &machine->coprocessor.threads[id];

    if (core->state != CORE_RUNNING && frontend_has_next(&thread->frontend)) {
        const struct pushed next = frontend_next(&thread->frontend);

        put_subject(text, machine, id, next.pc);
        diagnose_put_stall(text, &machine->coprocessor, thread->stall,
                           instruction_semaphore(next.word));
    } else if (core->state != CORE_HALTED) {
        put_subject(text, machine, id, core->pc);
        buffer_puts(text,
                    core->state == CORE_AWAITS_OTHERS ? "waits at a barrier" : "is still running");
    }
}

static void put_real_stall(struct buffer *text, const struct machine *machine, unsigned id,
                           struct expanded instruction, enum stall stall)
{
    const struct coprocessor *cop = &machine->coprocessor;
    const char *name = wormhole_opcodes[instruction.pushed.word >> 24].name;

    put_subject(text, machine, id, expanded_source(instruction));
    buffer_printf(text, "pushed %s, which ", name ? name : "an instruction");
    diagnose_put_stall(text, cop, stall, cop->wormhole->threads[id].gate.semaphore);
}

static void put_poll(struct buffer *text, const struct poll *poll)
{
    const uint32_t semaphore = (poll->address - TENSIX_MAP_SEMAPHORES) / 4;

    if (semaphore < SEMAPHORES)
        buffer_printf(text, "polls semaphore %u, which stays at %u", semaphore, poll->value);
    else if (poll->address >= TILE_MAILBOXES)
        buffer_puts(text, "waits at a mailbox");
    else
        buffer_printf(text, "polls 0x%x, which stays at 0x%x", poll->address, poll->value);
}

/* The oldest instruction that is stuck may be in an engine, and a latched wait is to blame for the
 * instruction that it holds. */
static void put_real_core(struct buffer *text, const struct machine *machine, unsigned id)
{
    const struct coprocessor *cop = &machine->coprocessor;
    const struct core *core = &machine->cores[id];
    const struct thread *thread = &cop->threads[id];
    const struct gate *gate = &cop->wormhole->threads[id].gate;

    for (enum engine_id engine = 0; core->state != CORE_RUNNING && engine < ENGINES; engine++) {
        const struct accepted *accepted = &cop->wormhole->accepted[engine];

        if (accepted->present && accepted->thread == id) {
            put_real_stall(text, machine, id, accepted->instruction,
                           wormhole_engine_stall(cop, engine));
            return;
        }
    }
    if (core->state != CORE_RUNNING && frontend_has_next(&thread->frontend)) {
        put_real_stall(text, machine, id, gate->holds ? gate->wait : wormhole_next(cop, thread),
                       thread->stall);
    } else if (core->state == CORE_POLLS) {
        put_subject(text, machine, id, core->pc);
        put_poll(text, &machine->tile->polls[id]);
    } else if (core->state != CORE_HALTED) {
        put_subject(text, machine, id, core->pc);
        buffer_puts(text, "is still running");
    }
}

static void put_unfinished(struct buffer *text, const struct machine *machine)
{
    for (unsigned id = 0; id < machine->arch->cores; id++)
        (machine->tile ? put_real_core : put_core)(text, machine, id);
}

static void put_finished(struct buffer *text, const struct machine *machine)
{
    for (unsigned id = 0; id < machine->arch->cores; id++)
        if (machine->cores[id].state == CORE_HALTED &&
            frontend_empty(&machine->coprocessor.threads[id].frontend))
            buffer_printf(text, "; %s has finished", arch_core_name(id));
}

static void put_dvalids(struct buffer *text, const struct coprocessor *cop, unsigned index)
{
    start_clause(text);
    buffer_printf(text, "Src%c dvalids: %" PRIu64 " set, %" PRIu64 " cleared",
                  index == 0 ? 'A' : 'B', cop->sources[index].sets, cop->sources[index].clears);
}

/* Sections that the packer was given, by whichever unit finished the most. */
static uint64_t sections_filled(const struct coprocessor *cop)
{
    const uint64_t *done = cop->sections_done;

    return cycle_later(done[CLIENT_UNPACK], cycle_later(done[CLIENT_MATH], done[CLIENT_SFPU]));
}

static void put_sections(struct buffer *text, const struct coprocessor *cop)
{
    start_clause(text);
    buffer_printf(text, "destination dvalids: %" PRIu64 " set, %" PRIu64 " cleared",
                  sections_filled(cop), cop->sections_done[CLIENT_PACK]);
}

static void put_leftovers(struct buffer *text, const struct coprocessor *cop)
{
    for (unsigned i = 0; i < SOURCES; i++)
        if (cop->sources[i].sets != cop->sources[i].clears)
            put_dvalids(text, cop, i);
    if (sections_filled(cop) != cop->sections_done[CLIENT_PACK])
        put_sections(text, cop);
    for (unsigned i = 0; i < SEMAPHORES; i++) {
        const struct semaphore *semaphore = &cop->semaphores[i];

        if (semaphore->value == semaphore->initial)
            continue;
        start_clause(text);
        buffer_printf(text, "semaphore %u started at %u and ends at %u", i, semaphore->initial,
                      semaphore->value);
    }
}

void diagnose_endless_loop(struct machine *machine, cycle_t limit)
{
    struct buffer cause = {0};

    buffer_printf(&cause, "no end after %" PRIu64 " cycles", limit);
    put_unfinished(&cause, machine);
    fail(machine, "endless loop", &cause,
         "check the loop's condition, or lower loop_factor if the work really is that long");
}

/* A card passes over handshakes that are left at the end, so for its kernels the model does too. */
static void diagnose_real_standstill(struct machine *machine)
{
    struct buffer cause = {0};

    put_unfinished(&cause, machine);
    if (cause.size == 0)
        return;
    put_finished(&cause, machine);
    for (unsigned i = 0; i < SOURCES; i++) {
        const struct bank *banks = machine->coprocessor.sources[i].banks;

        buffer_printf(&cause, "; Src%c has %d of its 2 banks valid", i == 0 ? 'A' : 'B',
                      banks[0].valid + banks[1].valid);
    }
    fail(machine, "deadlock", &cause, mistake_unknown.hint);
}

static void diagnose_bundled_standstill(struct machine *machine)
{
    const struct coprocessor *cop = &machine->coprocessor;
    const struct mistake *mistake = mistake_behind(cop);
    const char *what = "deadlock";
    struct buffer cause = {0};

    put_unfinished(&cause, machine);
    if (cause.size > 0) {
        put_finished(&cause, machine);
        for (unsigned i = 0; i < SOURCES; i++)
            put_dvalids(&cause, cop, i);
        if (sections_filled(cop) > 0 || cop->config[TENSIX_CFG_PACK_WAIT_MASK])
            put_sections(&cause, cop);
    } else {
        what = "handshakes are left over at the end";
        put_leftovers(&cause, cop);
    }
    if (cause.size == 0)
        return;
    if (mistake->name)
        buffer_printf(&cause, "; the likely cause is %s", mistake->name);
    fail(machine, what, &cause, mistake->hint);
}

void diagnose_standstill(struct machine *machine)
{
    (machine->tile ? diagnose_real_standstill : diagnose_bundled_standstill)(machine);
}
