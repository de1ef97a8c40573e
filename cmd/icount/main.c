/* The tool's options, its instrumentation and its report. */
#include "icount.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_options.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

enum { MOST_LOADER_PRELUDE = 1000000 };

ULong icount_instructions;

static const HChar *folder;
static Bool marks_children;
static Bool shares_clock;
static Bool by_address;
static const HChar *role = "program";
static ULong reported;

void *icount_memory(UWord address, SizeT size)
{
    return address && VG_(am_is_valid_for_client)(address, size, VKI_PROT_READ) ? (void *)address
                                                                                : NULL;
}

/* Valid until the next call. */
static const HChar *report_path(const HChar *name)
{
    static HChar path[VKI_PATH_MAX];
    VG_(snprintf)(path, sizeof path, "%s/%s", folder, name);
    return path;
}

/* The file is not kept open, since the program may close or count its descriptors. */
static void append(const HChar *name, const void *bytes, Int size)
{
    const Int fd = VG_(fd_open)(report_path(name), VKI_O_WRONLY | VKI_O_CREAT | VKI_O_APPEND, 0666);
    if (fd < 0 || VG_(write)(fd, bytes, size) != size) {
        VG_(fmsg)("cannot write %s\n", report_path(name));
        VG_(exit)(1);
    }
    VG_(close)(fd);
}

static ULong file_size(const HChar *name)
{
    struct vg_stat status;
    return sr_isError(VG_(stat)(report_path(name), &status)) ? 0 : (ULong)status.size;
}

static void start_line(void)
{
    reported = work_of_process();
    work_waived = 0;
    clocks_reads = (struct clock_reads){0};
}

static void report(const HChar *event)
{
    HChar line[256];
    VG_(sprintf)
    (line, "%s %d %s %llu %llu %llu %llu %llu\n", event, VG_(getpid)(), role,
     work_of_process() - reported, work_waived, clocks_reads.all, clocks_reads.cycles,
     clocks_reads.after_leap);
    append("counts", line, (Int)VG_(strlen)(line));
    start_line();
    if (by_address && !VG_STREQ(role, "shell"))
        addresses_flush(report_path("addresses"));
}

static IRExpr *constant(ULong value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static IRExpr *assign(IRSB *block, IRExpr *value)
{
    const IRTemp temporary = newIRTemp(block->tyenv, Ity_I64);
    addStmtToIRSB(block, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static void add_to(IRSB *block, const ULong *counter, ULong amount)
{
    if (!amount)
        return;
    IRExpr *old = assign(block, IRExpr_Load(Iend_LE, Ity_I64, constant((Addr)counter)));
    IRExpr *sum = assign(block, IRExpr_Binop(Iop_Add64, old, constant(amount)));
    addStmtToIRSB(block, IRStmt_Store(Iend_LE, constant((Addr)counter), sum));
}

/* Counts the instructions of the statements from `start` up to `end`. */
static void add_count(IRSB *block, IRStmt *const *start, IRStmt *const *end)
{
    SizeT length = 0;
    for (IRStmt *const *at = start; at < end; at++)
        length += (*at)->tag == Ist_IMark;
    add_to(block, &icount_instructions, length);
    if (length && by_address)
        add_to(block, addresses_counter(start, length), 1);
}

static IRStmt *call_into(IRTemp result, const HChar *name, ULong (*function)(void))
{
    return IRStmt_Dirty(unsafeIRDirty_1_N(result, 0, name, (void *)function, mkIRExprVec_0()));
}

/* The dynamic loader times itself in every program, which makes none of them a harness. */
static Bool is_in_loader(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *file = segment ? VG_(am_get_filename)(segment) : NULL;
    const HChar *name = file ? VG_(strrchr)(file, '/') : NULL;
    return name && VG_STREQN(4, name, "/ld-");
}

/* Valgrind passes a few instructions on to the processor, whose answers would vary. */
static void add_helper_call(IRSB *block, IRStmt *statement, Addr address)
{
    const IRDirty *call = statement->Ist.Dirty.details;
    const HChar *name = call->cee->name;
    ULong (*const read_cycles)(void) = is_in_loader(address) ? clocks_cycles : clocks_read_cycles;
    if (VG_(strstr)(name, "_RDTSCP")) {
        const IRTemp cycles = newIRTemp(block->tyenv, Ity_I64);
        addStmtToIRSB(block, call_into(cycles, "cycles", read_cycles));
        IRExpr *low = IRExpr_Binop(Iop_And64, IRExpr_RdTmp(cycles), constant(0xffffffff));
        IRExpr *high = IRExpr_Binop(Iop_Shr64, IRExpr_RdTmp(cycles), IRExpr_Const(IRConst_U8(32)));
        addStmtToIRSB(block,
                      IRStmt_Put(offsetof(VexGuestAMD64State, guest_RAX), assign(block, low)));
        addStmtToIRSB(block,
                      IRStmt_Put(offsetof(VexGuestAMD64State, guest_RDX), assign(block, high)));
        addStmtToIRSB(block, IRStmt_Put(offsetof(VexGuestAMD64State, guest_RCX), constant(0)));
    } else if (VG_(strstr)(name, "_RDTSC")) {
        addStmtToIRSB(block, call_into(call->tmp, "cycles", read_cycles));
    } else if (VG_(strstr)(name, "_RDRAND") || VG_(strstr)(name, "_RDSEED")) {
        addStmtToIRSB(block, call_into(call->tmp, "rdrand", chance_read_rdrand));
    } else {
        addStmtToIRSB(block, statement);
    }
}

/* The count is brought up to date wherever the block can be left or a clock be read. */
static IRSB *instrument(VgCallbackClosure *closure, IRSB *original, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                        IRType host_word)
{
    (void)closure, (void)layout, (void)host, (void)guest_word, (void)host_word;
    IRSB *block = deepCopyIRSBExceptStmts(original);
    Int counted = 0;
    for (Int i = 0; i < original->stmts_used; i++) {
        IRStmt *statement = original->stmts[i];
        if (statement->tag == Ist_Exit || statement->tag == Ist_Dirty) {
            add_count(block, original->stmts + counted, original->stmts + i);
            counted = i;
        }
        if (statement->tag == Ist_Dirty)
            add_helper_call(block, statement, extents->base[0]);
        else
            addStmtToIRSB(block, statement);
    }
    add_count(block, original->stmts + counted, original->stmts + original->stmts_used);
    if (original->jumpkind == Ijk_Sys_syscall)
        addStmtToIRSB(block, IRStmt_Dirty(unsafeIRDirty_0_N(
                                 0, "before_call", (void *)waits_before_call, mkIRExprVec_0())));
    return block;
}

static void before_call(ThreadId thread, UInt number, UWord *args, UInt count)
{
    (void)args, (void)count;
    /* Before its first call, the C library only searches the environment for its own variables, at
     * some hundred instructions for each that there is. */
    static Bool has_called;
    if (!has_called && number == __NR_brk && icount_instructions < MOST_LOADER_PRELUDE) {
        work_forget();
        addresses_reset();
    }
    has_called = True;
    if (!VG_STREQ(role, "shell"))
        work_publish();
    work_switch_thread(thread);
    if (number == __NR_execve || number == __NR_execveat)
        report("exec");
}

/* A program that takes itself to have one processor acts alike on every host. */
static void keep_one_processor(UChar *mask, SizeT size)
{
    Bool kept = False;
    for (SizeT i = 0; i < size; i++) {
        mask[i] = kept ? 0 : (UChar)(mask[i] & -mask[i]);
        kept = kept || mask[i];
    }
}

static void after_call(ThreadId thread, UInt number, UWord *args, UInt count, SysRes result)
{
    (void)count;
    if (!waits_after_call(thread, number, result))
        clocks_after_call(thread, number, args, result);
    chance_after_call(number, args, result);
    if (number == __NR_sched_getaffinity && !sr_isError(result))
        keep_one_processor((UChar *)args[2], sr_Res(result));
}

static void resume_thread(ThreadId thread, ULong blocks)
{
    (void)blocks;
    work_switch_thread(thread);
}

static void forked_parent(ThreadId thread)
{
    (void)thread;
    clocks_forked(False);
    chance_forked(False);
}

static void forked_child(ThreadId thread)
{
    (void)thread;
    start_line();
    addresses_reset();
    clocks_forked(True);
    chance_forked(True);
    report("start");
}

static void start(void)
{
    if (!folder)
        VG_(fmsg_bad_option)("--report", "it is needed\n");
    /* Valgrind would join blocks across branches, and run instructions that the program skips. */
    VG_(clo_vex_control).guest_chase = False;
    /* Most blocks run too few times to repay more. */
    VG_(clo_vex_control).iropt_level = 1;
    if (!file_size("counts")) {
        role = "shell";
        append("clock", &(ULong){0}, sizeof(ULong));
    }
    work_start(shares_clock ? report_path("clock") : NULL);
    waits_start();
    clocks_start(marks_children, file_size("ended"));
    chance_start();
    report("start");
}

static void finish(Int status)
{
    (void)status;
    report("exit");
    append("ended", ".", 1);
}

static Bool take_option(const HChar *option)
{
    return VG_STR_CLO(option, "--report", folder) ||
           VG_BOOL_CLO(option, "--mark-children", marks_children) ||
           VG_BOOL_CLO(option, "--share-clock", shares_clock) ||
           VG_BOOL_CLO(option, "--addresses", by_address);
}

static void print_usage(void)
{
    VG_(printf)
    ("    --report=FOLDER           where the counts go\n"
     "    --mark-children=no|yes    let the clocks leap over other processes [no]\n"
     "    --share-clock=no|yes      let the wall clocks count other processes too [no]\n"
     "    --addresses=no|yes        count each instruction by itself too [no]\n");
}

/* The linker sends Valgrind's notice of each mapped file here. Reading symbols would take most of
 * the time that a process needs to start, and nothing here uses them. */
ULong skip_symbols(void) __asm__("__wrap_vgPlain_di_notify_mmap");
ULong skip_symbols(void)
{
    return 0;
}

/* Likewise its checks of each block that it translates, which take a fifth of the rest. */
void skip_checks(void) __asm__("__wrap_sanityCheckIRSB");
void skip_checks(void)
{
}

static void introduce(void)
{
    VG_(details_name)("sweepdiff-icount");
    VG_(details_version)(NULL);
    VG_(details_description)("clocks that count instructions");
    VG_(details_copyright_author)("Linked with Valgrind, which is under the GNU GPL.");
    VG_(details_bug_reports_to)("sweepdiff's maintainers");
    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_command_line_options)(take_option, print_usage, print_usage);
    VG_(needs_syscall_wrapper)(before_call, after_call);
    VG_(track_start_client_code)(resume_thread);
    VG_(atfork)(clocks_before_fork, forked_parent, forked_child);
}

VG_DETERMINE_INTERFACE_VERSION(introduce)
