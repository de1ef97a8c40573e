/* Wormhole's own instructions, against the times and the behaviour that its documents give. */
#include "device/counters/counters.h"
#include "device/wormhole/card.h"
#include "device/wormhole/opcodes.h"
#include "device/wormhole/tile.h"
#include "support/check.h"
#include "support/three_cores.h"

#define WORD(opcode, operands) ((uint32_t)(opcode) << 24 | (uint32_t)(operands))
#define NOP WORD(OP_NOP, 0)
#define LOOPS WORD(OP_MOP, 1 << 23)
#define REPLAY(slot, count, mode) WORD(OP_REPLAY, (slot) << 14 | (count) << 4 | (mode))
#define MVMUL(row) WORD(OP_MVMUL, row)
#define SETDVALID(sources) WORD(0x57, sources)
#define UNPACR(unpacker, sets_valid) WORD(0x42, (unpacker) << 23 | (sets_valid) << 6)
#define PACR(packers) WORD(0x41, (packers) << 8 | 1)
#define SETADCXX(engines, last) WORD(0x5E, (engines) << 21 | (last) << 10)
#define SETDMAREG(gpr, value) WORD(0x45, (value) << 8 | 2 * (gpr))
#define ADD(gpr, number) WORD(OP_ADDDMAREG, 1 << 23 | (gpr) << 12 | (number) << 6 | (gpr))
#define STALLWAIT(blocks, conditions) WORD(OP_STALLWAIT, (blocks) << 15 | (conditions))
#define SEMPOST(semaphore) WORD(OP_SEMPOST, 4 << (semaphore))
#define SEMWAIT_POSTED(blocks, semaphore) WORD(OP_SEMWAIT, (blocks) << 15 | 4 << (semaphore) | 1)
#define SETC16(index, value) WORD(0xB2, (index) << 16 | (value))

#define CONFIG(index) (0xFFEF0000U + 4 * (index))
#define MOP_CONFIG(index) (TENSIX_MAP_MOP_CONFIG + 4 * (index))

enum { FLOAT32 = 0, BF16 = 5, BFP8 = 6, BFP2 = 15 };

static void set_formats(uint32_t format, uint32_t datums)
{
    for (uint32_t i = 0; i < 2; i++) {
        store(0, CONFIG(52 + 40 * i), 1 << 4 | format);
        store(0, CONFIG(60 + 40 * i), 2 << 4);
        store(0, CONFIG(58 + 40 * i), format << 4 | 1);
        store(0, CONFIG(86 + 40 * i), format << 4 | 1);
    }
    PUSH(0, SETADCXX(7, datums - 1));
}

/* What one more round of these words costs the first thread, when it does nothing else. */
static cycle_t cost(uint32_t format, uint32_t datums, const uint32_t *words, size_t count)
{
    cycle_t taken[2];

    for (unsigned more = 0; more < 2; more++) {
        set_formats(format, datums);
        if (words[0] >> 24 < 0x40)
            PUSH(0, SETDVALID(3));
        for (unsigned round = 0; round < 20 + 20 * more; round++)
            push_all(0, words, count);
        taken[more] = cycles();
    }
    assert_int_equal((taken[1] - taken[0]) % 20, 0);
    return (taken[1] - taken[0]) / 20;
}

#define MOVING(format, datums, ...)                       \
    cost(format, datums, (const uint32_t[]){__VA_ARGS__}, \
         sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
#define COST(...) MOVING(BF16, 256, __VA_ARGS__)

static void every_instruction_costs_a_cycle_or_stops_the_model(void **state)
{
    size_t timed = 0;

    (void)state;
    for (uint32_t opcode = 5; opcode < 256; opcode++) {
        if (wormhole_opcodes[opcode].attempt) {
            assert_true(COST(NOP, WORD(opcode, opcode == 0x43 ? 2 : opcode == 0x42 ? 2 : 0)) >= 2);
            timed++;
            continue;
        }
        PUSH(1, WORD(opcode, 0));
        stops_with(wormhole_opcodes[opcode].name ? wormhole_opcodes[opcode].name
                                                 : "no instruction");
    }
    assert_int_equal(timed, 95);
}

static void scalar_and_configuration_units_take_their_documented_times(void **state)
{
    (void)state;
    assert_int_equal(COST(SETDMAREG(1, 1)), 1);
    assert_int_equal(COST(ADD(1, 1)), 3);
    assert_int_equal(COST(WORD(OP_MULDMAREG, 1 << 6 | 2)), 3);
    assert_int_equal(COST(WORD(OP_MULDMAREG, 4 << 6 | 2)), 4);
    assert_int_equal(COST(WORD(0x48, 1 << 22 | 20 << 6)), 2);
    assert_int_equal(COST(WORD(0xB0, 20)), 1);
    assert_int_equal(COST(WORD(0xB1, 20)), 2);
    assert_int_equal(COST(WORD(0xB0, 20), WORD(OP_RMWCIB0, 20)), 3);
    assert_int_equal(COST(WORD(OP_SFPSWAP, 0)), 2);
    assert_int_equal(COST(WORD(OP_SFPSWAP, 0), WORD(OP_SFPNOP, 0)), 2);
}

static void the_fpu_stalls_on_rows_of_dst_that_it_has_just_written(void **state)
{
    (void)state;
    assert_int_equal(COST(MVMUL(0)), 5);
    assert_int_equal(COST(MVMUL(0), MVMUL(8)), 5);
    assert_int_equal(COST(MVMUL(0), MVMUL(8), MVMUL(16), MVMUL(24), MVMUL(32), MVMUL(40)), 6);
    assert_int_equal(COST(WORD(OP_ELWADD, 0)), 1);
    assert_int_equal(COST(WORD(OP_ELWADD, 1 << 21)), 5);
    assert_int_equal(COST(WORD(OP_MOVA2D, 0), MVMUL(64)), 5);
    assert_int_equal(COST(WORD(OP_MOVD2B, 0), WORD(OP_MOVD2B, 0), WORD(OP_TRNSPSRCB, 0)), 6);
    assert_int_equal(COST(WORD(OP_SHIFTXB, 0)), 2);
    /* An address mode moves each one on to other rows. */
    assert_int_equal(COST(NOP, SETC16(24, 8), WORD(OP_MVMUL, 1 << 15)), 3);
}

static void transfers_take_their_bytes_by_the_formats_and_counters(void **state)
{
    (void)state;
    assert_int_equal(MOVING(BF16, 1024, UNPACR(0, 0)), 32);
    assert_int_equal(MOVING(FLOAT32, 1024, UNPACR(1, 0)), 64);
    assert_int_equal(MOVING(BFP8, 1024, UNPACR(0, 0)), 16);
    assert_int_equal(MOVING(BF16, 1024, UNPACR(0, 0), UNPACR(1, 0)), 64);
    assert_int_equal(MOVING(BF16, 16, UNPACR(0, 0)), 2);
    assert_int_equal(MOVING(BF16, 256, PACR(15)), 32);
    assert_int_equal(MOVING(BF16, 256, PACR(1)), 32);
    assert_int_equal(MOVING(BFP8, 256, PACR(15)), 17);
    assert_int_equal(MOVING(FLOAT32, 128, PACR(15)), 32);
}

/* The cycles of 20 more transfers of 128 words on each unpacker that has a throttle, 0 to 2. */
static cycle_t unpacking(int first, int second)
{
    const int throttles[] = {first, second};
    cycle_t taken[2];

    for (unsigned more = 0; more < 2; more++) {
        set_formats(BF16, 1024);
        for (uint32_t i = 0; i < 2; i++)
            store(0, CONFIG(60 + 40 * i), (uint32_t)throttles[i] % 4 << 4);
        for (uint32_t i = 0; i < 40 + 40 * more; i++)
            if (throttles[i % 2] >= 0)
                PUSH(0, UNPACR(i % 2, 0));
        taken[more] = cycles();
    }
    return (taken[1] - taken[0] + 10) / 20;
}

static void unpackers_share_l1_as_the_table_of_their_speeds_says(void **state)
{
    (void)state;
    assert_int_equal(unpacking(0, -1), 128);
    assert_int_equal(unpacking(-1, 1), 64);
    assert_int_equal(unpacking(2, 0), 128);
    assert_in_range(unpacking(1, 1), 126, 128);
    assert_in_range(unpacking(2, 2), 63, 64);
    assert_int_equal(MOVING(BFP2, 1024, UNPACR(0, 0)), 16);
}

/* The cycles of 20 PACRs of 32 words a packer, while another thread keeps an unpacker busy. */
static cycle_t packing_beside(uint32_t unpacker, uint32_t packers)
{
    set_formats(BF16, 256);
    for (unsigned i = 0; i < 20; i++)
        PUSH(0, PACR(packers));
    emit(0, RV_LW, VALUE, 0, 0, TENSIX_MAP_WAIT_DRAINED);
    emit(0, RV_LW, VALUE, 0, 0, TENSIX_MAP_CLOCK_LOW);
    emit(0, RV_SW, RV_DISCARD, 0, VALUE, 0xFFE00004);
    for (unsigned i = 0; i < 20; i++)
        PUSH(1, NOP);
    PUSH(1, SETADCXX(3, 1023));
    for (unsigned i = 0; i < 60; i++)
        PUSH(1, UNPACR(unpacker, 0));
    cycles();
    return gpr(0, 1);
}

static void only_packer_1_and_unpacker_1_share_a_port(void **state)
{
    const cycle_t alone = packing_beside(0, 15);

    (void)state;
    assert_in_range(alone, 20 * 32, 22 * 32);
    assert_int_equal(packing_beside(1, 12), alone);
    assert_in_range(packing_beside(1, 15) - alone, 19 * 32, 20 * 32);
}

static cycle_t loading(uint32_t address, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        emit(0, RV_LW, (uint8_t)(8 + i % 16), 0, 0, address);
    return cycles();
}

static void a_core_has_four_loads_in_flight(void **state)
{
    (void)state;
    assert_int_equal(loading(0x20000, 80) - loading(0x20000, 40), 10 * 7);
    assert_int_equal(loading(CONFIG(20), 80) - loading(CONFIG(20), 40), 40);
}

/* The first core reads the configuration, while the second thread may keep writing to it. */
static cycle_t configuring(bool is_contended)
{
    for (unsigned i = 0; i < 200; i++)
        PUSH(1, is_contended ? WORD(0xB0, 20) : NOP);
    for (unsigned i = 0; i < 20; i++) {
        emit(0, RV_LW, VALUE, 0, 0, CONFIG(21));
        emit(0, RV_SW, RV_DISCARD, 0, VALUE, 0xFFE00008);
    }
    emit(0, RV_LW, VALUE, 0, 0, TENSIX_MAP_CLOCK_LOW);
    emit(0, RV_SW, RV_DISCARD, 0, VALUE, 0xFFE00004);
    cycles();
    return gpr(0, 1);
}

static void a_core_waits_its_turn_at_the_configuration_unit(void **state)
{
    (void)state;
    assert_true(configuring(true) > configuring(false));
}

static void counters_that_stay_stopped_only_hold_their_settings(void **state)
{
    const uint32_t bank = tensix_count_control(PERF_BANK_TDMA_PACK);

    (void)state;
    store(0, bank + TENSIX_COUNT_MODE, 0x1101);
    store(0, bank + TENSIX_COUNT_COMMAND, TENSIX_COUNT_STOP);
    store(0, TENSIX_MAP_COUNT_ALL, TENSIX_COUNT_STOP);
    emit(0, RV_LW, COUNT, 0, 0, bank + TENSIX_COUNT_MODE);
    emit(0, RV_LW, VALUE, 0, 0, tensix_count_output(PERF_BANK_TDMA_PACK));
    emit(0, RV_ADD, COUNT, COUNT, VALUE, 0);
    emit(0, RV_SW, RV_DISCARD, 0, COUNT, 0xFFE00004);
    cycles();
    assert_int_equal(gpr(0, 1), 0x1101);
    store(0, bank + TENSIX_COUNT_COMMAND, TENSIX_COUNT_START);
    stops_with("starts the counters");
    store(2, TENSIX_MAP_COUNT_ALL, TENSIX_COUNT_START);
    stops_with("starts the counters");

    struct card *card = card_new(&(struct card_options){0});
    assert_int_equal(card_write(card, TENSIX_MAP_COUNT_ALL, "\1\0\0", 4, &test_error), ERR_RUN);
    card_free(card);
}

static void a_wait_holds_only_the_instructions_that_it_names(void **state)
{
    (void)state;
    assert_int_equal(COST(STALLWAIT(UNIT_CONFIG, 1), SETC16(9, 0)), 3);
    assert_int_equal(COST(STALLWAIT(UNIT_MATRIX, 1), SETC16(9, 0)), 2);
    assert_true(COST(PACR(15), STALLWAIT(UNIT_MISC, 0x78)) > COST(PACR(15)) + 8);

    PUSH(0, SEMWAIT_POSTED(UNIT_MATRIX, 2), SETDMAREG(1, 7));
    cycles();
    assert_int_equal(gpr(0, 1), 7);
    PUSH(0, SEMWAIT_POSTED(UNIT_MISC, 2), SETDMAREG(1, 7));
    stops_with("pushed SEMWAIT, which waits for a post to semaphore 2");
}

static void a_flip_keeps_its_bank_when_the_thread_says_so(void **state)
{
    const uint32_t flip = WORD(OP_MVMUL, 3 << 22);

    (void)state;
    PUSH(0, SETDVALID(3), SETDVALID(3), SETC16(5, 3), flip, flip, flip);
    cycles();
    PUSH(0, SETDVALID(3), SETDVALID(3), flip, flip, flip);
    stops_with("pushed MVMUL, which waits for SrcA dvalid");
    set_formats(BF16, 256);
    PUSH(0, UNPACR(1, 1), UNPACR(1, 1), UNPACR(1, 1));
    stops_with("pushed UNPACR, which waits for a free SrcB bank");
}

/* Each of the MOP's instructions counts itself, in the register of its own number. */
static void expand(uint32_t first, uint32_t second, const uint32_t *pushed, const char *counts)
{
    store(0, MOP_CONFIG(0), first);
    store(0, MOP_CONFIG(1), second);
    for (uint32_t i = 2; i < MOP_REGISTERS; i++)
        store(0, MOP_CONFIG(i), ADD(i, 1));
    push_all(0, pushed, 2);
    cycles();
    assert_string_equal(arena_printf(&test_arena, "%u %u %u %u %u %u %u", gpr(0, 2), gpr(0, 3),
                                     gpr(0, 4), gpr(0, 5), gpr(0, 6), gpr(0, 7), gpr(0, 8)),
                        counts);
}

static void both_templates_of_a_mop_expand_as_documented(void **state)
{
    (void)state;
    expand(3, 4, (const uint32_t[]){LOOPS, NOP}, "3 3 3 12 9 1 2");
    expand(0, 4, (const uint32_t[]){LOOPS, NOP}, "0 0 0 0 0 0 0");
    expand(0, 3, (const uint32_t[]){NOP, WORD(OP_MOP, 4 << 16 | 0x5)}, "3 3 3 3 3 2 2");
    expand(0, 0, (const uint32_t[]){WORD(OP_MOP_CFG, 0x8001), WORD(OP_MOP, 39 << 16)},
           "0 38 0 0 0 2 0");
}

static void the_replay_buffer_records_plays_and_wraps(void **state)
{
    (void)state;
    PUSH(0, REPLAY(31, 2, 1), ADD(1, 1), ADD(2, 1), REPLAY(31, 2, 0), REPLAY(0, 1, 0));
    PUSH(0, REPLAY(4, 1, 3), ADD(3, 1), REPLAY(4, 1, 0));
    cycles();
    assert_int_equal(gpr(0, 1) * 100 + gpr(0, 2) * 10 + gpr(0, 3), 122);
    PUSH(0, REPLAY(9, 1, 0));
    stops_with("no instruction");
}

/* A loop that counts its turns never repeats its registers, so its core cannot sleep. */
static void a_polling_core_that_sleeps_wakes_in_the_same_cycle(void **state)
{
    static const uint32_t places[] = {TENSIX_MAP_SEMAPHORES + 8, 0x20000};

    (void)state;
    for (uint32_t delay = 40; delay < 80; delay++) {
        const uint32_t place = places[delay / 20 % 2];
        cycle_t taken[2];

        for (uint32_t counts = 0; counts < 2; counts++) {
            emit(0, RV_ADD, COUNT, COUNT, 0, counts);
            emit(0, RV_LW, VALUE, 0, 0, place);
            emit(0, RV_BEQ, RV_DISCARD, VALUE, 0, CODE);
            for (uint32_t i = 0; i < delay; i++)
                PUSH(1, NOP);
            if (place == places[0])
                PUSH(1, SEMPOST(2));
            else
                store(1, place, 1);
            taken[counts] = cycles();
        }
        assert_int_equal(taken[0], taken[1]);
    }
    emit(2, RV_LW, VALUE, 0, 0, places[0]);
    emit(2, RV_BEQ, RV_DISCARD, VALUE, 0, CODE);
    stops_with("polls semaphore 2, which stays at 0");
}

static void mailboxes_and_mutexes_make_their_users_wait(void **state)
{
    (void)state;
    emit(0, RV_LW, COUNT, 0, 0, TILE_MAILBOXES + 0x2000);
    emit(0, RV_SW, RV_DISCARD, 0, COUNT, 0xFFE00004);
    PUSH(1, NOP, NOP, NOP);
    store(1, TILE_MAILBOXES + 0x1000, 77);
    cycles();
    assert_int_equal(gpr(0, 1), 77);
    emit(0, RV_LW, COUNT, 0, 0, TILE_MAILBOXES + 0x2000);
    stops_with("waits at a mailbox");

    PUSH(0, WORD(OP_ATGETM, 2), ADD(1, 1), WORD(OP_ATRELM, 2));
    PUSH(1, WORD(OP_ATGETM, 2));
    cycles();
    PUSH(0, WORD(OP_ATGETM, 2));
    PUSH(1, WORD(OP_ATGETM, 2));
    stops_with("waits for a mutex");
}

static void what_the_model_cannot_time_stops_it(void **state)
{
    static const struct {
        uint32_t address, value, word;
        const char *text;
    } cases[] = {
        {CONFIG(52), BF16, UNPACR(0, 0), "compressed"},
        {CONFIG(60), 1 << 12, UNPACR(0, 0), "upsamples"},
        {CONFIG(60), 3 << 4, UNPACR(0, 0), "undefined"},
        {0x20000, 0, PACR(5), "undefined"},
        {CONFIG(126), BF16 << 4, PACR(15), "compresses"},
        {CONFIG(59), 1 << 21, PACR(15), "accumulates in L1"},
        {CONFIG(86), BFP8 << 4 | 1, PACR(3), "different formats"},
        {CONFIG(2), 1 << 25, NOP, "branch predictor"},
        {0xFFB20000, 1, NOP, "writes 0xffb20000, which is no register"},
        {CARD_SOFT_RESET, 0x1000, NOP, "starts or stops"},
        {0x20000, 0, WORD(0x45, 1 << 7), "what the packers know"},
        {0x20000, 0, WORD(0x43, 0), "the NoC"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set_formats(BF16, 256);
        PUSH(0, PACR(15));
        emit(0, RV_LW, VALUE, 0, 0, TENSIX_MAP_WAIT_DRAINED);
        store(0, cases[i].address, cases[i].value);
        PUSH(0, cases[i].word);
        stops_with(cases[i].text);
    }
    emit(1, RV_EBREAK, RV_DISCARD, 0, 0, 0);
    stops_with("the math core, at 0x4000, executes ebreak");
}

static uint32_t draw(uint32_t *seed, size_t count)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 8) % (uint32_t)count;
}

/* Stored runs are reused for as long as CARD_VERSION stays. If this fails and the change of timing
 * is meant, raise that, and put the new digest here. */
static void random_programs_take_the_cycles_of_this_version(void **state)
{
    static const uint32_t words[] = {NOP,
                                     ADD(1, 1),
                                     UNPACR(0, 0),
                                     UNPACR(1, 0),
                                     PACR(15),
                                     SEMPOST(3),
                                     WORD(OP_SEMGET, 32),
                                     STALLWAIT(UNIT_MISC, 0x78),
                                     STALLWAIT(UNIT_ANY, 0x4086),
                                     WORD(0xB0, 20),
                                     WORD(0xB1, 20),
                                     WORD(OP_MOVD2B, 0),
                                     WORD(OP_MOVDBGA2D, 0),
                                     WORD(OP_SFPSWAP, 0),
                                     WORD(OP_SFPSTORE, 0)};
    struct digest all = {0};

    (void)state;
    for (uint32_t program = 0; program < 100; program++) {
        uint32_t seed = program;

        set_formats(program % 2 ? BF16 : BFP8, 16U << program % 5);
        store(0, TILE_MAILBOXES + 0x2000, 0);
        store(0, TILE_MAILBOXES + 0x3000, 0);
        for (unsigned core = 0; core < LAUNCH_CORES; core++) {
            if (core > 0)
                emit(core, RV_LW, COUNT, 0, 0, TILE_MAILBOXES + 0x1000);
            store(core, MOP_CONFIG(0), 1 + draw(&seed, 3));
            store(core, MOP_CONFIG(1), draw(&seed, 3));
            for (uint32_t i = 2; i < MOP_REGISTERS; i++)
                store(core, MOP_CONFIG(i),
                      i == MOP_LOOP0 ? REPLAY(0, 3, 0) : words[draw(&seed, COUNT_OF(words))]);
            PUSH(core, SETADCXX(7, 63), REPLAY(0, 3, 3));
            for (unsigned i = 0; i < 60; i++) {
                if (draw(&seed, 8) == 0)
                    emit(core, RV_LW, VALUE, 0, 0, TENSIX_MAP_SEMAPHORES + 12);
                PUSH(core,
                     i > 3 && draw(&seed, 8) == 0 ? LOOPS : words[draw(&seed, COUNT_OF(words))]);
            }
        }
        digest_add_number(&all, (double)cycles());
    }
    assert_string_equal(arena_printf(&test_arena, "%d %s", CARD_VERSION, digest_hex(all).text),
                        "2 09f55b0c46bb2a1249cf826fdd9240e6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_costs_a_cycle_or_stops_the_model),
        cmocka_unit_test(scalar_and_configuration_units_take_their_documented_times),
        cmocka_unit_test(the_fpu_stalls_on_rows_of_dst_that_it_has_just_written),
        cmocka_unit_test(transfers_take_their_bytes_by_the_formats_and_counters),
        cmocka_unit_test(unpackers_share_l1_as_the_table_of_their_speeds_says),
        cmocka_unit_test(only_packer_1_and_unpacker_1_share_a_port),
        cmocka_unit_test(a_core_has_four_loads_in_flight),
        cmocka_unit_test(a_core_waits_its_turn_at_the_configuration_unit),
        cmocka_unit_test(counters_that_stay_stopped_only_hold_their_settings),
        cmocka_unit_test(a_wait_holds_only_the_instructions_that_it_names),
        cmocka_unit_test(a_flip_keeps_its_bank_when_the_thread_says_so),
        cmocka_unit_test(both_templates_of_a_mop_expand_as_documented),
        cmocka_unit_test(the_replay_buffer_records_plays_and_wraps),
        cmocka_unit_test(a_polling_core_that_sleeps_wakes_in_the_same_cycle),
        cmocka_unit_test(mailboxes_and_mutexes_make_their_users_wait),
        cmocka_unit_test(what_the_model_cannot_time_stops_it),
        cmocka_unit_test(random_programs_take_the_cycles_of_this_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
