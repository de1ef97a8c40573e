#include "cache/sealed.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/fs.h"
#include "base/text.h"

enum { FORMAT_VERSION = 1, PEEK_SIZE = 2048 };

static struct digest_hex checksum(const struct buffer *file)
{
    return digest_hex(digest_of(file->data + DIGEST_HEX_LENGTH, file->size - DIGEST_HEX_LENGTH));
}

void sealed_begin(struct buffer *out, const char *kind)
{
    buffer_printf(out, "%*s sweepdiff-%s %d\n", DIGEST_HEX_LENGTH, "", kind, FORMAT_VERSION);
}

void sealed_field(struct buffer *out, const char *name, const char *value)
{
    buffer_printf(out, "%s %.*s\n", name, (int)strcspn(value, "\n"), value);
}

void sealed_end_fields(struct buffer *out)
{
    buffer_putc(out, '\n');
}

int sealed_write(struct buffer *file, const char *path, struct error *err)
{
    memcpy(file->data, checksum(file).text, DIGEST_HEX_LENGTH);
    const int rc = fs_write(path, file->data, file->size, FS_SYNC, err);
    buffer_free(file);
    return rc;
}

int sealed_read(struct sealed *out, struct arena *arena, const char *path, const char *kind,
                struct error *err)
{
    *out = (struct sealed){0};
    const int rc = fs_read_any_size(&out->bytes, path, err);
    return rc < 0 ? rc : sealed_parse(out, arena, path, kind, err);
}

int sealed_parse(struct sealed *out, struct arena *arena, const char *path, const char *kind,
                 struct error *err)
{
    const struct buffer *file = &out->bytes;
    const char *end = strstr(buffer_text(file), "\n\n");
    if (!end || end < file->data + DIGEST_HEX_LENGTH ||
        memcmp(file->data, checksum(file).text, DIGEST_HEX_LENGTH) != 0)
        return error_set(err, ERR_DAMAGED, "its checksum does not match", NULL, "'%s' is damaged",
                         path);

    const char *head = file->data + DIGEST_HEX_LENGTH;
    strlist_split(&out->fields, arena, arena_strndup(arena, head, (size_t)(end - head)), "\n");
    const char *version = sealed_text(out, arena_printf(arena, "sweepdiff-%s", kind));
    uint64_t number = 0;
    if (!text_to_unsigned(&number, version))
        return error_set(err, ERR_DAMAGED, "it is another kind of file", NULL, "'%s' is damaged",
                         path);
    if (number > FORMAT_VERSION)
        return error_set(err, ERR_INPUT, "a later release of sweepdiff wrote it",
                         "upgrade sweepdiff, or set SWEEPDIFF_HOME to another folder",
                         "cannot read '%s'", path);
    out->body = end + 2;
    out->body_size = (size_t)(file->data + file->size - out->body);
    return 0;
}

struct sealed sealed_peek(struct arena *arena, const char *path)
{
    char head[PEEK_SIZE + 1] = {0};
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const bool has_text = fd >= 0 && read(fd, head, PEEK_SIZE) > 0;
    if (fd >= 0)
        close(fd);
    struct sealed file = {0};
    char *end = has_text ? strstr(head, "\n\n") : NULL;
    if (end) {
        *end = '\0';
        strlist_split(&file.fields, arena, head, "\n");
    }
    return file;
}

static const char *value_of(const char *field, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(field, name, length) == 0 && field[length] == ' ' ? field + length + 1 : NULL;
}

const char *sealed_text(const struct sealed *file, const char *name)
{
    for (size_t i = 0; i < file->fields.count; i++)
        if (value_of(file->fields.items[i], name))
            return value_of(file->fields.items[i], name);
    return "";
}

void sealed_texts(struct strlist *out, struct arena *arena, const struct sealed *file,
                  const char *name)
{
    for (size_t i = 0; i < file->fields.count; i++)
        if (value_of(file->fields.items[i], name))
            strlist_push(out, arena, value_of(file->fields.items[i], name));
}
