#include "results/unit.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define KIB 1024.0
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)
#define TIB (KIB * GIB)

struct spelling {
    const char *names; /* each between spaces */
    const char *base;
    double scale;
};

static const struct spelling amounts[] = {
    {" ps psec picosecond picoseconds ", "ns", 1e-3},
    {" ns nsec nsecs nanos nanosecond nanoseconds ", "ns", 1},
    {" us \xC2\xB5s \xCE\xBCs \xB5s usec usecs micros microsecond microseconds ", "ns", 1e3},
    {" ms msec msecs millis millisecond milliseconds ", "ns", 1e6},
    {" s sec secs second seconds ", "ns", 1e9},
    {" min mins minute minutes ", "ns", 60e9},
    {" h hr hour hours ", "ns", 3600e9},
    {" b byte bytes ", "B", 1},
    {" kb kbytes kilobytes ", "B", 1e3},
    {" mb mbytes megabytes ", "B", 1e6},
    {" gb gbytes gigabytes ", "B", 1e9},
    {" tb terabytes ", "B", 1e12},
    {" kib ", "B", KIB},
    {" mib ", "B", MIB},
    {" gib ", "B", GIB},
    {" tib ", "B", TIB},
    {" cycle cycles cyc ", "cycles", 1},
    {" kcycles ", "cycles", 1e3},
    {" mcycles ", "cycles", 1e6},
    {" alloc allocs allocations ", "allocs", 1},
};

static const struct spelling rates[] = {
    {" hz ops fps qps rps tps iops flops ", "1/s", 1},
    {" khz kops kiops kflops ", "1/s", 1e3},
    {" mhz mops mflops mips ", "1/s", 1e6},
    {" ghz gops gflops ", "1/s", 1e9},
    {" tflops ", "1/s", 1e12},
    {" bps ", "B/s", 1.0 / 8},
    {" kbps ", "B/s", 1e3 / 8},
    {" mbps ", "B/s", 1e6 / 8},
    {" gbps ", "B/s", 1e9 / 8},
};

/* What may stand before "/s", besides a size. */
static const struct spelling counts[] = {
    {" bit bits ", "B/s", 1.0 / 8},
    {" kbit kbits ", "B/s", 1e3 / 8},
    {" mbit mbits ", "B/s", 1e6 / 8},
    {" gbit gbits ", "B/s", 1e9 / 8},
    {" k kop kops kitems kreq kflop ", "1/s", 1e3},
    {" m mop mops mitems mreq mflop ", "1/s", 1e6},
    {" g gop gops gitems gflop ", "1/s", 1e9},
};

static const char PLAIN_COUNTS[] = " 1 op ops operations item items it iter iters iterations req "
                                   "reqs requests call calls flop ";
/* Each matches only itself. */
static const char OTHER_RATES[] = " pps kpps mpps gpps sps ksps msps gsps tops pops pflops tbps "
                                  "kqps mqps krps ktps wps rpm tpm qpm ";
static const char PER_OPERATION[] = " op ops operation it iter iteration call loop run ";

static bool is_among(const char *names, const char *word, size_t length)
{
    for (const char *name = names + 1, *end; (end = strchr(name, ' ')); name = end + 1)
        if ((size_t)(end - name) == length && strncasecmp(name, word, length) == 0)
            return true;
    return false;
}

static const struct spelling *find(const struct spelling *list, size_t count, const char *word,
                                   size_t length)
{
    for (size_t i = 0; i < count; i++)
        if (is_among(list[i].names, word, length))
            return &list[i];
    return NULL;
}

static struct unit known(const char *base, double scale)
{
    return (struct unit){base, scale, .known = true, .higher_is_better = strchr(base, '/')};
}

/* "Mb" before "/s" or "ps" is bits, and "MB" bytes; without a capital, usage decides. */
static bool spells_bits(const char *text, size_t length)
{
    return length == 2 && text[1] == 'b' && strchr("KMGT", text[0]);
}

static struct unit lookup_quotient(const char *text, const char *slash)
{
    const size_t length = (size_t)(slash - text);
    const char *below = slash + 1;
    const struct spelling *top = find(amounts, COUNT_OF(amounts), text, length);
    /* "MS/s" is millions of samples, and not milliseconds. */
    if (text_starts_with(text, "MS/s"))
        top = NULL;
    if (top && is_among(PER_OPERATION, below, strlen(below)))
        return known(top->base, top->scale);

    const struct spelling *period = find(amounts, COUNT_OF(amounts), below, strlen(below));
    const bool is_rate = period && text_equal(period->base, "ns");
    if (is_rate) {
        const double per_second = 1e9 / period->scale;
        const struct spelling *count = find(counts, COUNT_OF(counts), text, length);
        if (top && text_equal(top->base, "B"))
            return known("B/s", top->scale * per_second / (spells_bits(text, length) ? 8 : 1));
        if (count)
            return known(count->base, count->scale * per_second);
        if (length == 0 || is_among(PLAIN_COUNTS, text, length))
            return known("1/s", per_second);
    }
    /* Time or cycles for each of something else, such as "us/frame", still has to be converted. */
    if (top && !is_rate && !text_equal(top->base, "B"))
        return known(top->base, top->scale);
    return (struct unit){.base = text, .scale = 1, .higher_is_better = is_rate && !top};
}

struct unit unit_lookup(const char *text)
{
    const char *slash = strchr(text, '/');
    if (slash)
        return lookup_quotient(text, slash);
    const struct spelling *found = find(amounts, COUNT_OF(amounts), text, strlen(text));
    if (!found)
        found = find(rates, COUNT_OF(rates), text, strlen(text));
    if (!found)
        return (struct unit){.base = text,
                             .scale = 1,
                             .higher_is_better = is_among(OTHER_RATES, text, strlen(text))};
    return known(found->base, found->scale * (text_ends_with(text, "Bps") ? 8 : 1));
}

bool unit_follows_time(const char *base)
{
    return text_equal(base, "ns") || text_ends_with(base, "/s");
}

const char *unit_metric_name(struct arena *arena, const char *written, struct unit unit)
{
    static const struct {
        const char *base;
        const char *name;
    } kinds[] = {
        {"ns", "time"}, {"B", "size"}, {"B/s", "throughput"}, {"1/s", "rate"}, {"", "value"}};
    const char *name = unit.base;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal(unit.base, kinds[i].base))
            name = kinds[i].name;
    const char *per = unit.known && !unit.higher_is_better ? strchr(written, '/') : NULL;
    return per ? arena_printf(arena, "%s%s", name, per) : name;
}

double unit_to_base(struct unit unit, double amount)
{
    if (unit.scale == 1)
        return amount;
    char digits[32];
    snprintf(digits, sizeof digits, "%.*g", DBL_DIG, amount * unit.scale);
    return strtod(digits, NULL);
}

const char *unit_for_display(double *scale, const char *base, double amount)
{
    static const struct spelling steps[] = {
        {"s", "ns", 1e9},     {"ms", "ns", 1e6},   {"us", "ns", 1e3},    {"GiB", "B", GIB},
        {"MiB", "B", MIB},    {"KiB", "B", KIB},   {"GB/s", "B/s", 1e9}, {"MB/s", "B/s", 1e6},
        {"kB/s", "B/s", 1e3}, {"G/s", "1/s", 1e9}, {"M/s", "1/s", 1e6},  {"k/s", "1/s", 1e3},
        {"/s", "1/s", 1},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (text_equal(steps[i].base, base) &&
            (fabs(amount) >= steps[i].scale || steps[i].scale == 1)) {
            *scale = steps[i].scale;
            return steps[i].names;
        }
    }
    *scale = 1;
    return base;
}
