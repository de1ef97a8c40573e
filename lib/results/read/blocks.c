#include "results/read/blocks.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/decode.h"
#include "base/limits.h"

bool blocks_start(struct blocks *out, int fd)
{
    struct stat info;
    const bool regular = fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
    *out = (struct blocks){.fd = fd, .size = regular ? (size_t)info.st_size : 0};
    return out->size > BLOCKS_SIZE && out->size <= MEBIBYTES(LIMIT_FILE_MIB);
}

bool blocks_next(struct blocks *blocks)
{
    struct buffer *text = &blocks->text;
    const size_t left = blocks->size - blocks->offset;
    blocks->finished = left == 0;
    if (blocks->finished)
        return false;

    const size_t wanted = left < BLOCKS_SIZE ? left : BLOCKS_SIZE;
    buffer_clear(text);
    char *bytes = buffer_reserve(text, wanted);
    if (pread(blocks->fd, bytes, wanted, (off_t)blocks->offset) != (ssize_t)wanted)
        return false;
    const char *last = wanted == left ? bytes + wanted - 1 : memrchr(bytes, '\n', wanted);
    if (!last)
        return false;
    text->size = (size_t)(last + 1 - bytes);
    bytes[text->size] = '\0';
    blocks->offset += text->size;
    return !memchr(bytes, '"', text->size) && !decode_is_utf16(text) && !decode_text(text);
}

void blocks_free(struct blocks *blocks)
{
    buffer_free(&blocks->text);
}
