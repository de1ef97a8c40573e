#include "cause/owners.h"

#include <ctype.h>
#include <string.h>

#include "base/dictionary.h"
#include "base/text.h"

enum { MOST_NEIGHBOURS = 1000 };

/* "sort" is a part of "bench_sort", and a word of "benches::sort". */
enum likeness { LIKE_NOT, LIKE_PART, LIKE_WORD };

static enum likeness likeness_of(const struct frame *frame, const char *name)
{
    const char *function = frame->function;
    enum likeness best = LIKE_NOT;
    for (const char *at = function; name && (at = strstr(at, name)); at++) {
        const unsigned char before = at == function ? 0 : (unsigned char)at[-1];
        const unsigned char after = (unsigned char)at[strlen(name)];
        if (isalnum(before) || isalnum(after))
            continue;
        if (before != '_' && after != '_')
            return LIKE_WORD;
        if (frame->is_own && *function != '_')
            best = LIKE_PART;
    }
    return best;
}

/* Whom a function's name, or the best of a stack's, speaks for. */
struct claim {
    enum likeness own, other;
    size_t neighbour;
};

static struct claim claim_of(const struct frame *frame, const struct benchmark *benchmark)
{
    struct claim claim = {.own = likeness_of(frame, benchmark->function)};
    size_t longest = 0;
    for (size_t i = 0; i < benchmark->neighbour_count && i < MOST_NEIGHBOURS; i++) {
        const char *name = benchmark->neighbours[i].function;
        const enum likeness likeness =
            text_equal(name, benchmark->function) ? LIKE_NOT : likeness_of(frame, name);
        if (likeness &&
            (likeness > claim.other || (likeness == claim.other && strlen(name) > longest))) {
            claim.other = likeness;
            claim.neighbour = i;
            longest = strlen(name);
        }
    }
    /* "bench_copy_large" is of "copy_large", and not of "copy". */
    if (claim.own == LIKE_PART && claim.other && longest > strlen(benchmark->function))
        claim.own = LIKE_NOT;
    return claim;
}

struct claims {
    struct dictionary functions;
    struct claim *items;
    size_t count;
};

/* A benchmark may call what is named like another, so of two equal claims the outer one wins. */
static struct claim stack_claim(struct claims *claims, struct arena *arena,
                                const struct frames *frames, const struct benchmark *benchmark)
{
    struct claim best = {0};
    for (size_t i = 0; i < frames->count; i++) {
        const size_t index = dictionary_add(&claims->functions, arena, frames->items[i].function);
        if (index >= claims->count)
            *ARENA_PUSH(arena, claims->items, claims->count) =
                claim_of(&frames->items[i], benchmark);
        const struct claim claim = claims->items[index];
        if (claim.own > best.own && (claim.own == LIKE_WORD || !best.other))
            best.own = claim.own;
        if (claim.other > best.other && !best.own) {
            best.other = claim.other;
            best.neighbour = claim.neighbour;
        }
    }
    return best;
}

struct owners owners_of(struct arena *arena, const struct stacks sides[SIDE_COUNT],
                        const struct benchmark *benchmark)
{
    struct claims claims = {0};
    struct dictionary seen = {0};
    struct owners owners = {.by_neighbour =
                                arena_alloc(arena, benchmark->neighbour_count, sizeof(enum owner))};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        owners.by_stack[side] = arena_alloc(arena, sides[side].count, sizeof(enum owner));
        for (size_t i = 0; i < sides[side].count; i++) {
            const struct claim claim =
                stack_claim(&claims, arena, &sides[side].items[i].frames, benchmark);
            owners.by_stack[side][i] = claim.own     ? OWNER_BENCHMARK
                                       : claim.other ? OWNER_NEIGHBOUR
                                                     : OWNER_UNKNOWN;
            if (owners.by_stack[side][i] == OWNER_NEIGHBOUR)
                dictionary_add(&seen, arena, benchmark->neighbours[claim.neighbour].function);
        }
    }
    /* Counts know no callers, so what a neighbour calls has no owner. */
    const bool has_callers = sides[SIDE_CURRENT].method != METHOD_COUNTING;
    for (size_t i = 0; i < benchmark->neighbour_count; i++) {
        const char *name = benchmark->neighbours[i].function;
        if (name && text_equal(name, benchmark->function))
            owners.by_neighbour[i] = OWNER_BENCHMARK;
        else if (!name || !has_callers || !dictionary_has(&seen, name))
            owners.by_neighbour[i] = OWNER_UNKNOWN;
    }
    return owners;
}
