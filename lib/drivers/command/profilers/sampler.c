#include "drivers/command/profilers/sampler.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "cause/binary.h"

enum { STACK_BYTES = 24 << 10, LONGEST_RECORD = 1 << 16, WAIT_MILLISECONDS = 10 };
/* The samples' rings share this much, or as much as the user may lock. */
enum { MOST_RING_BYTES = 16 << 20, LEAST_RING_BYTES = 256 << 10, NEWS_BYTES = 128 << 10 };

/* News of processes and mappings have rings of their own, where samples cannot crowd them out. */
enum kind { RING_NEWS, RING_SAMPLES, RING_KINDS };

struct ring {
    enum kind kind;
    struct perf_event_mmap_page *page;
    size_t size; /* of the data */
    uint64_t head;
};

struct sampler {
    struct unwinder *unwinder;
    struct ring *rings;
    struct pollfd *fds;
    size_t count;
    size_t lost;
    pthread_t thread;
    atomic_bool is_over;
    uint64_t record[LONGEST_RECORD / sizeof(uint64_t)];
};

struct mapping_record {
    struct perf_event_header header;
    uint32_t process, thread;
    uint64_t start, size, offset;
    char path[];
};

struct fork_record {
    struct perf_event_header header;
    uint32_t process, parent;
};

struct sample_record {
    struct perf_event_header header;
    uint32_t process, thread;
    uint64_t time, abi;
    uint64_t words[]; /* the registers, the size of the stack's room, the room, the size in use */
};

static void take_sample(struct unwinder *unwinder, const struct sample_record *record)
{
    if (record->abi != PERF_SAMPLE_REGS_ABI_64)
        return;
    const uint64_t *room = record->words + __builtin_popcountll(unwind_registers);
    unwinder_add_sample(
        unwinder, &(struct stack_sample){.process = record->process,
                                         .time = record->time,
                                         .registers = record->words,
                                         .stack = (const char *)(room + 1),
                                         .stack_size = *room ? room[1 + *room / sizeof *room] : 0});
}

static void take_record(struct sampler *sampler, const uint64_t *words, enum kind kind)
{
    struct unwinder *unwinder = sampler->unwinder;
    struct arena *arena = &unwinder->stacks->arena;
    const struct perf_event_header *header = (const void *)words;
    const struct mapping_record *mapped = (const void *)words;
    const struct fork_record *forked = (const void *)words;
    if (header->type == PERF_RECORD_SAMPLE)
        take_sample(unwinder, (const void *)words);
    else if (header->type == PERF_RECORD_LOST && kind == RING_SAMPLES)
        sampler->lost += words[2];
    else if (header->type == PERF_RECORD_FORK && forked->process != forked->parent)
        *ARENA_PUSH(arena, unwinder->births, unwinder->birth_count) =
            (struct birth){forked->process, forked->parent};
    else if (header->type == PERF_RECORD_MMAP)
        *ARENA_PUSH(arena, unwinder->mappings, unwinder->mapping_count) =
            (struct mapping){.process = mapped->process,
                             .time = words[header->size / sizeof *words - 1],
                             .start = mapped->start,
                             .size = mapped->size,
                             .offset = mapped->offset,
                             .binary = binary_open(unwinder->stacks, mapped->path)};
}

static void drain_ring(struct sampler *sampler, const struct ring *ring)
{
    const char *data = (const char *)ring->page + ring->page->data_offset;
    for (uint64_t tail = ring->page->data_tail; tail < ring->head;) {
        const size_t at = tail % ring->size;
        const void *record = data + at;
        const size_t size = ((const struct perf_event_header *)record)->size;
        if (at + size > ring->size) {
            memcpy(sampler->record, record, ring->size - at);
            memcpy((char *)sampler->record + ring->size - at, data, at + size - ring->size);
            record = sampler->record;
        }
        take_record(sampler, record, ring->kind);
        __atomic_store_n(&ring->page->data_tail, tail += size, __ATOMIC_RELEASE);
    }
}

/* A sample is read only after all the news that came before it, on whichever processor. */
static void drain(struct sampler *sampler)
{
    struct ring *end = sampler->rings + sampler->count;
    for (enum kind kind = RING_KINDS; kind-- > 0;)
        for (struct ring *ring = sampler->rings; ring < end; ring++)
            if (ring->kind == kind)
                ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    for (enum kind kind = 0; kind < RING_KINDS; kind++)
        for (struct ring *ring = sampler->rings; ring < end; ring++)
            if (ring->kind == kind)
                drain_ring(sampler, ring);
}

static void *keep_draining(void *context)
{
    struct sampler *sampler = context;
    while (!sampler->is_over) {
        poll(sampler->fds, sampler->count, WAIT_MILLISECONDS);
        drain(sampler);
    }
    return NULL;
}

/* The event is off in this thread. A child inherits it, and turns it on by executing a program. */
static int open_event(enum kind kind, int cpu, size_t size)
{
    const bool samples = kind == RING_SAMPLES;
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = samples ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_DUMMY,
        .sample_period = SAMPLER_PERIOD_NANOSECONDS,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                       (samples ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : 0),
        .sample_regs_user = samples ? unwind_registers : 0,
        .sample_stack_user = samples ? STACK_BYTES : 0,
        .disabled = true,
        .inherit = true,
        .enable_on_exec = true,
        .mmap = !samples,
        .task = !samples,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
        .watermark = true,
        .wakeup_watermark = (uint32_t)size / 4};
    const long fd = syscall(SYS_perf_event_open, &event, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0)
        return (int)fd;
    /* Most users may not see the time that their programs spend in the kernel. */
    event.exclude_kernel = event.exclude_hv = true;
    return (int)syscall(SYS_perf_event_open, &event, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static void close_rings(struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->count; i++) {
        munmap(sampler->rings[i].page, sampler->rings[i].size + (size_t)getpagesize());
        close(sampler->fds[i].fd);
    }
    sampler->count = 0;
}

/* Returns an errno. */
static int open_rings(struct sampler *sampler, size_t cpus, size_t samples_size)
{
    for (size_t i = 0; i < RING_KINDS * cpus; i++) {
        const enum kind kind = (enum kind)(i % RING_KINDS);
        const size_t size = kind == RING_SAMPLES ? samples_size : NEWS_BYTES;
        const int fd = open_event(kind, (int)(i / RING_KINDS), size);
        if (fd < 0 && errno == ENODEV)
            continue;
        void *page = fd < 0 ? MAP_FAILED
                            : mmap(NULL, size + (size_t)getpagesize(), PROT_READ | PROT_WRITE,
                                   MAP_SHARED, fd, 0);
        if (page == MAP_FAILED) {
            const int number = errno;
            if (fd >= 0)
                close(fd);
            close_rings(sampler);
            return number;
        }
        sampler->fds[sampler->count] = (struct pollfd){.fd = fd, .events = POLLIN};
        sampler->rings[sampler->count++] = (struct ring){kind, page, size, 0};
    }
    return 0;
}

int sampler_start(struct sampler **out, struct unwinder *unwinder, struct error *err)
{
    struct arena *arena = &unwinder->stacks->arena;
    const size_t cpus = (size_t)sysconf(_SC_NPROCESSORS_CONF);
    struct sampler *sampler = heap_alloc(1, sizeof *sampler);
    sampler->unwinder = unwinder;
    sampler->rings = arena_alloc(arena, RING_KINDS * cpus, sizeof *sampler->rings);
    sampler->fds = arena_alloc(arena, RING_KINDS * cpus, sizeof *sampler->fds);
    int number = ENOTSUP;
    for (size_t size = MOST_RING_BYTES; unwind_registers && number && size >= LEAST_RING_BYTES;
         size /= 2)
        if (size * cpus <= MOST_RING_BYTES || size == LEAST_RING_BYTES)
            number = open_rings(sampler, cpus, size);
    if (!number)
        number = pthread_create(&sampler->thread, NULL, keep_draining, sampler);
    if (!number) {
        *out = sampler;
        return 0;
    }
    close_rings(sampler);
    free(sampler);
    return error_set(err, ERR_IO, strerror(number),
                     "set kernel.perf_event_paranoid to 2 or less, let a container call "
                     "perf_event_open, or use --meter instructions",
                     "this system does not allow sampling");
}

size_t sampler_stop(struct sampler *sampler)
{
    sampler->is_over = true;
    pthread_join(sampler->thread, NULL);
    drain(sampler);
    close_rings(sampler);
    const size_t lost = sampler->lost;
    free(sampler);
    return lost;
}
