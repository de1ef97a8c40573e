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

/* Instructions that are all executed once the first is. */
struct stretch {
    struct stretch *next;
    ULong count;
    SizeT length;
    struct site *sites[];
};

static VgHashTable *sites;
static struct stretch *stretches;

/* The file is looked up now, since it may be unloaded before the end. */
static struct site *site_at(Addr address)
{
    static const HChar *last_file = "-";
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *name = segment ? VG_(am_get_filename)(segment) : NULL;
    const HChar *file = name ? name : "-";
    if (!sites)
        sites = VG_(HT_construct)("sites");
    struct site *site = VG_(HT_lookup)(sites, address);
    if (site && VG_STREQ(site->file, file))
        return site;
    if (!VG_STREQ(last_file, file))
        last_file = VG_(strdup)("file", file);
    site = VG_(malloc)("site", sizeof *site);
    *site =
        (struct site){.address = address,
                      .file = last_file,
                      .offset = name ? address - segment->start + (ULong)segment->offset : address};
    VG_(HT_add_node)(sites, site);
    return site;
}

ULong *addresses_counter(IRStmt *const *statements, SizeT length)
{
    struct stretch *stretch =
        VG_(malloc)("stretch", sizeof *stretch + length * sizeof(struct site *));
    *stretch = (struct stretch){.next = stretches};
    for (; stretch->length < length; statements++)
        if ((*statements)->tag == Ist_IMark)
            stretch->sites[stretch->length++] = site_at((*statements)->Ist.IMark.addr);
    stretches = stretch;
    return &stretch->count;
}

void addresses_reset(void)
{
    for (struct stretch *stretch = stretches; stretch; stretch = stretch->next)
        stretch->count = 0;
}

/* A line is one write, so that those of two processes do not mix. */
void addresses_flush(const HChar *path)
{
    static HChar line[VKI_PATH_MAX + 64];
    if (!sites)
        return;
    const Int fd = VG_(fd_open)(path, VKI_O_WRONLY | VKI_O_CREAT | VKI_O_APPEND, 0666);
    for (const struct stretch *stretch = stretches; stretch; stretch = stretch->next)
        for (SizeT i = 0; i < stretch->length; i++)
            stretch->sites[i]->count += stretch->count;
    VG_(HT_ResetIter)(sites);
    for (struct site *site; (site = VG_(HT_Next)(sites));) {
        if (!site->count)
            continue;
        const Int size = (Int)VG_(snprintf)(line, sizeof line, "%llu %llx %s\n", site->count,
                                            site->offset, site->file);
        VG_(write)(fd, line, size);
        site->count = 0;
    }
    VG_(close)(fd);
    addresses_reset();
}
