#include "observe/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/text.h"
#include "observe/journal.h"

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCH AUDIT_ARCH_AARCH64
#elif defined(__riscv) && __riscv_xlen == 64
#define OWN_ARCH AUDIT_ARCH_RISCV64
#else
#define OWN_ARCH 0
#endif

enum { SMALLEST_PAGE = 4096, X32_CALLS = 0x40000000, MAPS_BYTES = 16384, SCRIPT_LINE_BYTES = 256 };

enum shape {
    PATH,     /* it acts on where a path leads */
    NAME,     /* it acts on a link itself */
    OPEN,     /* the flags follow the path */
    OPEN_HOW, /* a pointer to them does */
    EXECUTE,
    MOVE, /* a second path follows the first */
    DESCRIPTOR,
    ADDRESS, /* of a socket; its size follows */
    MESSAGE,
    UNSEEN,
    KERNEL, /* it loads code there */
    DEBUG,
    CLONE,
};

struct call {
    unsigned number;
    enum shape shape;
    enum journal_action action;
    unsigned argument; /* the path, descriptor or address */
    bool at;           /* a folder's descriptor comes before each path */
};

static const struct call calls[] = {
    {SYS_openat, OPEN, ACTION_READ, 1, true},
    {__NR_openat2, OPEN_HOW, ACTION_READ, 1, true},
    {SYS_newfstatat, PATH, ACTION_EXAMINE, 1, true},
    {SYS_statx, PATH, ACTION_EXAMINE, 1, true},
    {SYS_faccessat, PATH, ACTION_EXAMINE, 1, true},
    {__NR_faccessat2, PATH, ACTION_EXAMINE, 1, true},
    {SYS_readlinkat, NAME, ACTION_EXAMINE, 1, true},
    {SYS_chdir, PATH, ACTION_EXAMINE, 0, false},
    {SYS_statfs, PATH, ACTION_EXAMINE, 0, false},
    {SYS_execve, EXECUTE, ACTION_LOAD, 0, false},
    {SYS_execveat, EXECUTE, ACTION_LOAD, 1, true},
    {SYS_getdents64, DESCRIPTOR, ACTION_LIST, 0, false},
    {SYS_mkdirat, NAME, ACTION_AMEND, 1, true},
    {SYS_mknodat, NAME, ACTION_REPLACE, 1, true},
    {SYS_unlinkat, NAME, ACTION_REPLACE, 1, true},
    {SYS_symlinkat, NAME, ACTION_REPLACE, 2, true},
    {SYS_truncate, PATH, ACTION_AMEND, 0, false},
    {SYS_fchmodat, PATH, ACTION_AMEND, 1, true},
    {SYS_utimensat, PATH, ACTION_AMEND, 1, true},
    {SYS_renameat2, MOVE, ACTION_REPLACE, 1, true},
    {SYS_linkat, MOVE, ACTION_EXAMINE, 1, true},
    {SYS_bind, ADDRESS, ACTION_REPLACE, 1, false},
    {SYS_connect, ADDRESS, ACTION_READ, 1, false},
    {SYS_sendto, ADDRESS, ACTION_READ, 4, false},
    {SYS_sendmsg, MESSAGE, ACTION_READ, 1, false},
    {SYS_sendmmsg, MESSAGE, ACTION_READ, 1, false},
    {.number = SYS_io_uring_setup, UNSEEN},
    {.number = SYS_open_by_handle_at, UNSEEN},
    {.number = SYS_shmget, UNSEEN},
    {.number = SYS_msgget, UNSEEN},
    {.number = SYS_mq_open, UNSEEN},
    {.number = SYS_chroot, UNSEEN},
    {.number = SYS_pivot_root, UNSEEN},
    {.number = SYS_mount, UNSEEN},
    {.number = SYS_move_mount, UNSEEN},
    {.number = SYS_setns, UNSEEN},
    {.number = SYS_finit_module, KERNEL},
    {.number = SYS_init_module, KERNEL},
    {.number = SYS_bpf, KERNEL},
    {.number = SYS_ptrace, DEBUG},
    {.number = SYS_clone, CLONE},
#ifdef SYS_renameat
    {SYS_renameat, MOVE, ACTION_REPLACE, 1, true},
#endif
#ifdef SYS_open
    {SYS_open, OPEN, ACTION_READ, 0, false},
    {SYS_creat, PATH, ACTION_REPLACE, 0, false},
    {SYS_stat, PATH, ACTION_EXAMINE, 0, false},
    {SYS_lstat, NAME, ACTION_EXAMINE, 0, false},
    {SYS_access, PATH, ACTION_EXAMINE, 0, false},
    {SYS_readlink, NAME, ACTION_EXAMINE, 0, false},
    {SYS_getdents, DESCRIPTOR, ACTION_LIST, 0, false},
    {SYS_mkdir, NAME, ACTION_AMEND, 0, false},
    {SYS_mknod, NAME, ACTION_REPLACE, 0, false},
    {SYS_rmdir, NAME, ACTION_REPLACE, 0, false},
    {SYS_unlink, NAME, ACTION_REPLACE, 0, false},
    {SYS_symlink, NAME, ACTION_REPLACE, 1, false},
    {SYS_chmod, PATH, ACTION_AMEND, 0, false},
    {SYS_rename, MOVE, ACTION_REPLACE, 0, false},
    {SYS_link, MOVE, ACTION_EXAMINE, 0, false},
#endif
    /* Last, since the filter goes on to look at its arguments. */
    {SYS_mmap, DESCRIPTOR, ACTION_MAP, 4, false},
};

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define SKIP(test, value, if_so, if_not) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, if_so, if_not)
#define ANSWER(value) BPF_STMT(BPF_RET | BPF_K, value)

bool calls_install_filter(void)
{
    enum { LAST = COUNT_OF(calls) - 1, HEAD = 6, TAIL = 7 };
    struct sock_filter program[HEAD + 2 * LAST + TAIL] = {
        LOAD(arch), SKIP(BPF_JEQ, OWN_ARCH, 1, 0),  ANSWER(SECCOMP_RET_TRACE | (LAST + 1)),
        LOAD(nr),   SKIP(BPF_JGE, X32_CALLS, 0, 1), ANSWER(SECCOMP_RET_TRACE | (LAST + 1)),
    };
    struct sock_filter *next = program + HEAD;
    for (unsigned i = 0; i < LAST; i++) {
        *next++ = (struct sock_filter)SKIP(BPF_JEQ, calls[i].number, 0, 1);
        *next++ = (struct sock_filter)ANSWER(SECCOMP_RET_TRACE | i);
    }
    const struct sock_filter maps_code[TAIL] = {
        SKIP(BPF_JEQ, SYS_mmap, 0, 5),       LOAD(args[2]),
        SKIP(BPF_JSET, PROT_EXEC, 0, 3),     LOAD(args[3]),
        SKIP(BPF_JSET, MAP_ANONYMOUS, 1, 0), ANSWER(SECCOMP_RET_TRACE | LAST),
        ANSWER(SECCOMP_RET_ALLOW),
    };
    memcpy(next, maps_code, sizeof maps_code);

    const struct sock_fprog filter = {COUNT_OF(program), program};
    errno = ENOSYS;
    /* Only root may have a filter and keep the right to gain privileges. */
    for (int tries = 0; OWN_ARCH && tries < 2; tries++) {
        if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                    &filter) == 0)
            return true;
        if (errno != EACCES || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
            break;
    }
    return false;
}

/* An address that is bad fails the call too. Any other failure hides what the call does. */
static bool copy_from(void *out, size_t size, pid_t process, uint64_t address)
{
    const struct iovec local = {out, size};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const struct iovec remote = {(void *)(uintptr_t)address, size};
    const ssize_t got = process_vm_readv(process, &local, 1, &remote, 1, 0);
    if (got < 0 && errno != EFAULT && errno != ESRCH)
        journal_remark(ACTION_DOUBT, "has a process whose memory cannot be read");
    return got == (ssize_t)size;
}

static bool copy_text(char out[PATH_MAX], pid_t process, uint64_t address)
{
    for (size_t have = 0; address && have < PATH_MAX;) {
        size_t size = SMALLEST_PAGE - (address + have) % SMALLEST_PAGE;
        size = size < PATH_MAX - have ? size : PATH_MAX - have;
        if (!copy_from(out + have, size, process, address + have))
            break;
        if (memchr(out + have, '\0', size))
            return true;
        have += size;
    }
    return false;
}

/* `out` becomes where it led. */
static enum found record_name(char out[PATH_MAX], pid_t process, int folder, const char *name,
                              enum journal_action action, bool follow)
{
    ssize_t length = 0;
    if (name[0] != '/') {
        char link[64];
        if (folder == AT_FDCWD)
            snprintf(link, sizeof link, "/proc/%d/cwd", process);
        else
            snprintf(link, sizeof link, "/proc/%d/fd/%d", process, folder);
        length = readlink(link, out, PATH_MAX - 1);
        if (length < 0 && errno != ENOENT)
            journal_remark(ACTION_DOUBT, "has a process whose folder cannot be seen");
        if (length <= 0 || out[0] != '/')
            return FOUND_NOTHING;
    }
    const size_t room = PATH_MAX - (size_t)length;
    if ((size_t)snprintf(out + length, room, "%s%s", *name ? "/" : "", name) < room)
        return journal_path(action, out, process, follow);
    journal_remark(ACTION_DOUBT, "uses a path that is too long to follow");
    return FOUND_NOTHING;
}

/* An empty path names a file that is open already, and so was seen. */
static enum found record_argument(char out[PATH_MAX], pid_t process, const uint64_t *path, bool at,
                                  enum journal_action action, bool follow)
{
    char name[PATH_MAX];
    if (!copy_text(name, process, *path) || !name[0])
        return FOUND_NOTHING;
    return record_name(out, process, at ? (int)path[-1] : AT_FDCWD, name, action, follow);
}

static void record_open(pid_t process, const uint64_t *path, bool at, uint64_t flags)
{
    char end[PATH_MAX];
    const bool looks = flags & (O_PATH | O_DIRECTORY);
    const bool replaces = !looks && flags & (O_TRUNC | O_EXCL) && flags & (O_ACCMODE | O_CREAT);
    if (looks || flags & O_EXCL)
        record_argument(end, process, path, at, ACTION_EXAMINE, true);
    if (!looks && !replaces && (flags & O_ACCMODE) != O_WRONLY)
        record_argument(end, process, path, at, ACTION_READ, true);
    if (!looks && flags & (O_ACCMODE | O_CREAT))
        record_argument(end, process, path, at, replaces ? ACTION_REPLACE : ACTION_AMEND, true);
}

/* The kernel follows the links to it, and only their end shows among what is mapped. */
static void record_interpreter(pid_t process, const char *script)
{
    char line[SCRIPT_LINE_BYTES + 1] = {0};
    const int fd = open(script, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    const bool is_script = read(fd, line, sizeof line - 1) > 2 && text_starts_with(line, "#!");
    close(fd);
    char *name = line + 2 + strspn(line + 2, " \t");
    name[strcspn(name, " \t\n")] = '\0';
    char end[PATH_MAX];
    if (is_script && *name)
        record_name(end, process, AT_FDCWD, name, ACTION_LOAD, true);
}

static void record_execute(pid_t process, const uint64_t *path, bool at)
{
    char end[PATH_MAX];
    struct stat info;
    if (record_argument(end, process, path, at, ACTION_LOAD, true) != FOUND_FILE)
        return;
    record_interpreter(process, end);
    if (geteuid() != 0 && stat(end, &info) == 0 &&
        (info.st_mode & (S_ISUID | S_ISGID) || getxattr(end, "security.capability", NULL, 0) > 0))
        journal_remark(ACTION_DISTURBED, "starts a program that gains privileges, as sudo does");
}

static void record_address(pid_t process, enum journal_action action, uint64_t address,
                           uint64_t size)
{
    union {
        struct sockaddr_un local;
        char terminated[sizeof(struct sockaddr_un) + 1];
    } peer;
    memset(&peer, 0, sizeof peer);
    size = (socklen_t)size < sizeof peer.local ? (socklen_t)size : sizeof peer.local;
    if (!address || !size || !copy_from(&peer, size, process, address))
        return;
    char end[PATH_MAX];
    if (peer.local.sun_family == AF_UNIX && peer.local.sun_path[0])
        record_name(end, process, AT_FDCWD, peer.local.sun_path, action, true);
    else if (peer.local.sun_family != AF_NETLINK)
        journal_remark(ACTION_DOUBT, "uses the network");
}

void calls_record(pid_t process, size_t index, const uint64_t args[6])
{
    if (index >= COUNT_OF(calls)) {
        journal_remark(ACTION_DOUBT, "starts a program of another architecture");
        return;
    }
    const struct call *call = &calls[index];
    const uint64_t *argument = &args[call->argument];
    char end[PATH_MAX];
    uint64_t words[2];
    switch (call->shape) {
    case PATH:
    case NAME:
        record_argument(end, process, argument, call->at, call->action, call->shape == PATH);
        break;
    case OPEN:
        record_open(process, argument, call->at, argument[1]);
        break;
    case OPEN_HOW:
        if (copy_from(words, sizeof words, process, argument[1]))
            record_open(process, argument, call->at, words[0]);
        break;
    case EXECUTE:
        record_execute(process, argument, call->at);
        break;
    case MOVE:
        record_argument(end, process, argument, call->at, ACTION_TAKE, false);
        record_argument(end, process, argument, call->at, call->action, false);
        record_argument(end, process, argument + 1 + call->at, call->at, ACTION_ARRIVE, false);
        break;
    case DESCRIPTOR:
        record_name(end, process, (int)*argument, "", call->action, true);
        break;
    case ADDRESS:
        record_address(process, call->action, argument[0], argument[1]);
        break;
    case MESSAGE:
        if (copy_from(words, sizeof words, process, *argument))
            record_address(process, call->action, words[0], words[1]);
        break;
    case UNSEEN:
        journal_remark(ACTION_DOUBT, "uses io_uring, shared memory or mounts");
        break;
    case KERNEL:
        record_name(end, process, AT_FDCWD, "/sys", ACTION_AMEND, false);
        break;
    case DEBUG:
    case CLONE:
        if (call->shape == DEBUG || args[0] & CLONE_UNTRACED)
            journal_remark(ACTION_DISTURBED,
                           "uses ptrace itself, as LeakSanitizer and debuggers do");
        break;
    }
}

void calls_record_program(pid_t process)
{
    char maps[MAPS_BYTES];
    snprintf(maps, sizeof maps, "/proc/%d/maps", process);
    const int fd = open(maps, O_RDONLY | O_CLOEXEC);
    size_t size = 0;
    for (ssize_t got; (got = read(fd, maps + size, sizeof maps - 1 - size)) > 0;)
        size += (size_t)got;
    close(fd);
    maps[size] = '\0';
    if (fd < 0)
        journal_remark(ACTION_DOUBT, "has a process whose memory cannot be read");
    const char *last = "";
    for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
        char end[PATH_MAX];
        const char *name = strchr(line, '/');
        if (name && !text_equal(name, last))
            record_name(end, process, AT_FDCWD, last = name, ACTION_LOAD, true);
    }
}
