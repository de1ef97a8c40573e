#include "observe/content.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/text.h"

enum { LARGEST_MIB = 1024 };

struct digest content_stamp(const char *path)
{
    struct stat info;
    if (lstat(path, &info) < 0)
        return (struct digest){0};
    const int64_t facts[] = {(int64_t)info.st_ino, info.st_size, info.st_ctim.tv_sec,
                             info.st_ctim.tv_nsec, info.st_mtim.tv_nsec};
    return digest_of(facts, sizeof facts);
}

static void add_blurred(struct digest *digest, const char *bytes, size_t size, const char *blurred)
{
    const char *end = bytes + size;
    const size_t length = blurred ? strlen(blurred) : 0;
    for (const char *at; length && (at = memmem(bytes, (size_t)(end - bytes), blurred, length));
         bytes = at + length)
        digest_add(digest, bytes, (size_t)(at - bytes));
    digest_add(digest, bytes, (size_t)(end - bytes));
}

static bool is_within(uint64_t offset, uint64_t length, size_t size)
{
    return offset <= size && length <= size - offset;
}

static void erase_build_ids(Elf *elf, char *bytes, size_t size)
{
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !is_within(header.sh_offset, header.sh_size, size))
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (text_equal(name, ".note.gnu.build-id") || text_equal(name, ".note.go.buildid"))
            memset(bytes + header.sh_offset, 0, header.sh_size);
    }
}

/* False unless `bytes`, which it changes, are a sound ELF file with something to load. */
static bool add_segments(struct digest *digest, char *bytes, size_t size, const char *blurred)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(bytes, size);
    GElf_Ehdr header;
    size_t count = 0;
    bool sound = elf && gelf_getehdr(elf, &header) && elf_getphdrnum(elf, &count) == 0 && count;
    if (sound) {
        erase_build_ids(elf, bytes, size);
        /* Go's linker puts the table of sections into the first segment. */
        const size_t table = (size_t)header.e_shnum * header.e_shentsize;
        if (is_within(header.e_shoff, table, size))
            memset(bytes + header.e_shoff, 0, table);
        const uint64_t facts[] = {header.e_type, header.e_machine, header.e_entry, header.e_flags};
        digest_add(digest, facts, sizeof facts);
    }
    for (size_t i = 0; sound && i < count; i++) {
        GElf_Phdr segment;
        sound = gelf_getphdr(elf, (int)i, &segment) &&
                is_within(segment.p_offset, segment.p_filesz, size);
        if (!sound)
            break;
        digest_add(digest, &segment, sizeof segment);
        /* The file's header is loaded too, but tells where the sections are. */
        const size_t skip =
            !segment.p_offset && segment.p_filesz >= header.e_ehsize ? header.e_ehsize : 0;
        add_blurred(digest, bytes + segment.p_offset + skip, segment.p_filesz - skip, blurred);
    }
    elf_end(elf);
    return sound;
}

struct digest content_digest(const char *path, const char *blurred, bool loaded)
{
    struct digest digest = {0};
    struct stat info;
    if (lstat(path, &info) < 0)
        return digest;
    digest_add_number(&digest, info.st_mode & (S_IFMT | S_IXUSR));
    char target[PATH_MAX];
    const ssize_t length = S_ISLNK(info.st_mode) ? readlink(path, target, sizeof target) : 0;
    if (length > 0)
        add_blurred(&digest, target, (size_t)length, blurred);
    const size_t size = (size_t)info.st_size;
    if (!S_ISREG(info.st_mode) || !size)
        return digest;

    const int fd = size > MEBIBYTES(LARGEST_MIB) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return content_stamp(path);
    char *bytes = mmap(NULL, size, PROT_READ | (loaded ? PROT_WRITE : 0), MAP_PRIVATE, fd, 0);
    close(fd);
    if (bytes == MAP_FAILED)
        return content_stamp(path);
    if (!loaded || !add_segments(&digest, bytes, size, blurred))
        add_blurred(&digest, bytes, size, blurred);
    munmap(bytes, size);
    return digest;
}

bool content_is_code(const char *path)
{
    struct stat info;
    if (stat(path, &info) < 0 || !S_ISREG(info.st_mode))
        return false;
    if (fnmatch("*@(/include/*|.@(a|rlib|h|hh|hpp|hxx|cuh|c|cc|cpp|cxx|cu|ld|go|rs|py|egg|js|mjs|"
                "cjs|wasm|rb|pm|php|lua|jl|beam|jar|class|dll))",
                path, FNM_EXTMATCH) == 0)
        return true;
    char start[SELFMAG] = {0};
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const bool has_start = fd >= 0 && read(fd, start, sizeof start) == sizeof start;
    if (fd >= 0)
        close(fd);
    return has_start && (memcmp(start, ELFMAG, SELFMAG) == 0 || memcmp(start, "#!", 2) == 0);
}
