#include "device/charge.h"

#include <string.h>

#include "base/process.h"
#include "device/state.h"
#include "device/wormhole/opcodes.h"
#include "device/wormhole/wormhole.h"

enum { RV_RA = 1 };

struct path_node {
    struct call_path path;
    struct path_node *next; /* with the same address */
};

/* What was last pushed from one address. The FIFO keeps only the address. */
struct push_site {
    const struct call_path *at, *mop_at;
};

/* One core and its thread, as the last poll left them. */
struct follower {
    const struct program *program;
    struct path_node **paths; /* by word of the code */
    const struct call_path *caller;
    const struct call_path *at;     /* the instruction that it began last */
    const struct call_path *mop_at; /* its last change to the MOP's loop */
    uint32_t pc;
    uint64_t retired;
    uint32_t executed, issued;
    uint32_t mop[MOP_REGISTERS];
    struct expanded next, last; /* a word of 0 is none */
    cycle_t issue_at;
    struct push_site *sites; /* by word of the code */
};

struct charger {
    struct machine *machine;
    struct arena *arena;
    charge_fn *take;
    void *context;
    cycle_t since;
    struct follower followers[MAX_CORES];
};

static size_t word_at(const struct follower *follower, uint32_t pc)
{
    return (pc - follower->program->code_start) / 4;
}

static const struct call_path *path_of(struct charger *charger, const struct follower *follower)
{
    const uint32_t pc = follower->pc;
    const struct call_path *caller = follower->caller;
    struct path_node **link = &follower->paths[word_at(follower, pc)];

    while (*link && (*link)->path.caller != caller)
        link = &(*link)->next;
    if (!*link) {
        *link = arena_alloc(charger->arena, 1, sizeof **link);
        (*link)->path = (struct call_path){pc, caller};
    }
    return &(*link)->path;
}

static const char *instruction_name(uint32_t word)
{
#define NAME(opcode) [TENSIX_OP_##opcode] = #opcode
    static const char *const names[256] = {
        NAME(NOP),     NAME(ZEROACC),     NAME(MOVA2D),       NAME(MVMUL),       NAME(ELWMUL),
        NAME(ELWADD),  NAME(ELWSUB),      NAME(CLEARDVALID),  NAME(PACR),        NAME(UNPACR),
        NAME(SEMINIT), NAME(UNPACR_ZERO), NAME(UNPACR_DST),   NAME(SETDVALID),   NAME(SFPLOAD),
        NAME(SFPLUT),  NAME(SFPSTORE),    NAME(SECTION_DONE), NAME(SFPSTOCHRND), NAME(SFPIADD),
        NAME(SFPMAD),  NAME(STALLWAIT),   NAME(SEMPOST),      NAME(SEMGET),      NAME(SEMWAIT),
        NAME(WRCFG),   NAME(SETCFG)};
#undef NAME

    return names[word >> 24];
}

/* A core begins at most one instruction between two polls. */
static void follow_core(struct charger *charger, struct follower *follower, const struct core *core)
{
    const struct frontend *frontend = &core->thread->frontend;
    const struct rv32_insn *insn = &follower->program->code[word_at(follower, follower->pc)];
    const bool has_retired = core->retired != follower->retired;

    if (has_retired || core->state != CORE_RUNNING || !follower->at)
        follower->at = path_of(charger, follower);
    if (memcmp(follower->mop, frontend->mop, sizeof follower->mop) != 0)
        follower->mop_at = follower->at;
    if (frontend->executed != follower->executed) {
        const uint32_t word = frontend->pushes[follower->executed % PUSH_SLOTS].word;

        follower->sites[word_at(follower, follower->pc)] =
            (struct push_site){follower->at, word >> 24 == TENSIX_OP_MOP ? follower->mop_at : NULL};
    }
    if (has_retired && (insn->op == RV_JAL || insn->op == RV_JALR) && insn->rd == RV_RA)
        follower->caller = follower->at;
    else if (has_retired && insn->op == RV_JALR && insn->rs1 == RV_RA && follower->caller)
        follower->caller = follower->caller->caller;
    memcpy(follower->mop, frontend->mop, sizeof follower->mop);
    follower->pc = core->pc;
    follower->retired = core->retired;
    follower->executed = frontend->executed;
}

/* The bundled firmware has no need of a STALLWAIT, so there one is always its own fault. */
static bool is_for_another(const struct coprocessor *cop, uint32_t word, enum stall stall)
{
    const unsigned for_others =
        WAITS_FOR_FREE_BANK | WAITS_FOR_VALID_BANK | WAITS_FOR_DST | WAITS_FOR_SEMAPHORE;

    return (cop->wormhole || word >> 24 != TENSIX_OP_STALLWAIT) && (for_others >> stall & 1);
}

static struct expanded next_of(const struct coprocessor *cop, const struct thread *thread)
{
    if (!frontend_has_next(&thread->frontend))
        return (struct expanded){0};
    return cop->wormhole ? wormhole_next(cop, thread)
                         : (struct expanded){frontend_next(&thread->frontend), 0};
}

/* A latched wait is to blame for the instruction that it holds. */
static struct expanded stalled_by(const struct coprocessor *cop, const struct follower *follower,
                                  unsigned id)
{
    const struct gate *gate = cop->wormhole ? &cop->wormhole->threads[id].gate : NULL;

    return gate && gate->holds ? gate->wait : follower->next;
}

static void charge_stage(struct charger *charger, struct follower *follower,
                         const struct core *core, cycle_t now)
{
    const struct coprocessor *cop = &charger->machine->coprocessor;
    const struct thread *thread = core->thread;
    const bool has_issued = thread->frontend.issued != follower->issued;
    const bool is_stalled =
        !has_issued && follower->next.pushed.word && thread->stall != STALL_NONE;
    /* Some instructions keep the thread for a while after they have issued. */
    const bool is_occupied = !has_issued && !is_stalled && follower->issue_at > charger->since;
    const struct expanded held = is_occupied  ? follower->last
                                 : is_stalled ? stalled_by(cop, follower, core->id)
                                              : follower->next;
    const uint32_t word = held.pushed.word;
    struct cycle_charge charge = {core->id, charger->since, now, .at = follower->at};

    if (word) {
        const struct push_site *site = &follower->sites[word_at(follower, held.pushed.pc)];

        charge.at = site->at;
        charge.mop_at = held.recorded_at ? follower->sites[word_at(follower, held.recorded_at)].at
                                         : site->mop_at;
        charge.instruction =
            cop->wormhole ? wormhole_opcodes[word >> 24].name : instruction_name(word);
        charge.awaited = is_stalled ? diagnose_awaited(thread->stall) : NULL;
        charge.awaits_others = is_stalled && is_for_another(cop, word, thread->stall);
    } else {
        charge.awaits_others = core->state == CORE_AWAITS_OTHERS || core->state == CORE_POLLS ||
                               (core->polled_at && now - core->polled_at <= LONGEST_SPIN);
    }
    if (charge.at && core->state != CORE_HALTED)
        charger->take(charger->context, &charge);
    follower->last = has_issued ? follower->next : follower->last;
    follower->next = next_of(cop, thread);
    follower->issued = thread->frontend.issued;
    follower->issue_at = thread->issue_at;
}

static int charge_cycles(void *context, struct error *err)
{
    struct charger *charger = context;
    const struct machine *machine = charger->machine;

    for (unsigned id = 0; machine->now > charger->since && id < machine->arch->cores; id++) {
        follow_core(charger, &charger->followers[id], &machine->cores[id]);
        charge_stage(charger, &charger->followers[id], &machine->cores[id], machine->now);
    }
    charger->since = machine->now;
    return process_check_interrupt(err);
}

int machine_run_charged(struct machine *machine, struct arena *arena, charge_fn *take,
                        void *context, struct error *err)
{
    struct charger charger = {machine, arena, take, .context = context};
    const struct machine_limits limits = {
        .cycles = UINT32_MAX, .poll = charge_cycles, .context = &charger, .poll_cycles = 1};

    for (unsigned id = 0; id < machine->arch->cores; id++) {
        const struct core *core = &machine->cores[id];
        const size_t words = core->program->code_size / 4;

        charger.followers[id] =
            (struct follower){.program = core->program,
                              .paths = arena_alloc(arena, words, sizeof(void *)),
                              .pc = core->pc,
                              .sites = arena_alloc(arena, words, sizeof(struct push_site))};
    }
    return machine_run(machine, &limits, err);
}
