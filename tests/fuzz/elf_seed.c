/* The seed of the ELF target, compiled for the device: each kind of segment and section that the
 * loader reads, and an inlined call for the line tables. */
static const char format[] __attribute__((used, section(".zone_names"))) = "%-4d %#08x %c %s%%\n";
static const unsigned values[] __attribute__((used, section(".axis_values"))) = {8, 0};
static const volatile unsigned steps[] = {3, 5, 7};
static volatile unsigned total = 1;
static volatile unsigned calls;

static inline __attribute__((always_inline)) void add(unsigned index)
{
    total += steps[index];
    calls++;
}

static __attribute__((noinline)) void work(void)
{
    for (unsigned i = 0; i < sizeof steps / sizeof *steps; i++)
        add(i);
}

void perf_start(void);
void perf_start(void)
{
    work();
    __asm__ volatile("ecall");
}
