#include "icount.h"

#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

enum { AUXILIARY_RANDOM = 25, AUXILIARY_RANDOM_BYTES = 16 };
enum { DEVICE_RANDOM = 0x108, DEVICE_URANDOM = 0x109 };

static ULong state;

/* SplitMix64. */
static ULong next(void)
{
    ULong bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static void fill(UWord address, SizeT size)
{
    for (SizeT i = 0; i < size; i++)
        ((UChar *)address)[i] = (UChar)next();
}

/* The kernel's seed is named in the auxiliary vector, which follows the environment. */
void chance_start(void)
{
    HChar **variable = VG_(client_envp);
    while (*variable)
        variable++;
    for (const UWord *entry = (const UWord *)(variable + 1); entry[0]; entry += 2)
        if (entry[0] == AUXILIARY_RANDOM)
            fill(entry[1], AUXILIARY_RANDOM_BYTES);
}

/* Each fork gets numbers of its own, which it may use to name a file. */
void chance_forked(Bool is_child)
{
    const ULong seed = next();
    if (is_child)
        state = seed;
}

/* 32 bits, and above them the flag that says that they are good. */
ULong chance_read_rdrand(void)
{
    return next() >> 32 | 1ULL << 32;
}

static Bool is_random_device(Int fd)
{
    struct vg_stat status;
    return VG_(fstat)(fd, &status) == 0 && VKI_S_ISCHR(status.mode) &&
           (status.rdev == DEVICE_RANDOM || status.rdev == DEVICE_URANDOM);
}

void chance_after_call(UInt number, const UWord *args, SysRes result)
{
    if (sr_isError(result))
        return;
    if (number == __NR_getrandom)
        fill(args[0], sr_Res(result));
    else if (number == __NR_read && is_random_device((Int)args[0]))
        fill(args[1], sr_Res(result));
}
