#include "icount.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_hashtable.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_vki.h"

/* It starts as a VgHashNode does. */
struct site {
    struct site *next;
    UWord address;
    const HChar *file;
    ULong offset;
    ULong count;
};

static VgHashTable *sites;

/* The file is looked up now, since it may be unloaded before the end. */
ULong *addresses_counter(Addr address)
{
    static const HChar *last_file = "-";
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *name = segment ? VG_(am_get_filename)(segment) : NULL;
    const HChar *file = name ? name : "-";
    if (!sites)
        sites = VG_(HT_construct)("sites");
    struct site *site = VG_(HT_lookup)(sites, address);
    if (site && VG_STREQ(site->file, file))
        return &site->count;
    if (!VG_STREQ(last_file, file))
        last_file = VG_(strdup)("file", file);
    site = VG_(malloc)("site", sizeof *site);
    *site =
        (struct site){.address = address,
                      .file = last_file,
                      .offset = name ? address - segment->start + (ULong)segment->offset : address};
    VG_(HT_add_node)(sites, site);
    return &site->count;
}

void addresses_reset(void)
{
    if (!sites)
        return;
    VG_(HT_ResetIter)(sites);
    for (struct site *site; (site = VG_(HT_Next)(sites));)
        site->count = 0;
}

/* A line is one write, so that those of two processes do not mix. */
void addresses_flush(const HChar *path)
{
    static HChar line[VKI_PATH_MAX + 64];
    if (!sites)
        return;
    const Int fd = VG_(fd_open)(path, VKI_O_WRONLY | VKI_O_CREAT | VKI_O_APPEND, 0666);
    VG_(HT_ResetIter)(sites);
    for (const struct site *site; (site = VG_(HT_Next)(sites));)
        if (site->count)
            VG_(write)
    (fd, line,
     (Int)VG_(snprintf)(line, sizeof line, "%llu %llx %s\n", site->count, site->offset,
                        site->file));
    VG_(close)(fd);
    addresses_reset();
}
