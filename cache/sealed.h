/* The checksummed file that holds a run, a record or the like:
 *
 *     <checksum> sweepdiff-<kind> <version>\n
 *     <name> <value>\n        any number of fields; a name may repeat; unknown names are skipped
 *     \n
 *     <body>
 *
 * The checksum is the XXH3-128, in 32 hexadecimal digits, of every byte after it. */
#ifndef CACHE_SEALED_H
#define CACHE_SEALED_H

#include "base/buffer.h"
#include "base/strlist.h"

/* Build a file with sealed_begin, sealed_field, sealed_end_fields, then append the body. */
void sealed_begin(struct buffer *out, const char *kind);
void sealed_field(struct buffer *out, const char *name, const char *value);
void sealed_end_fields(struct buffer *out);
/* Fills in the checksum, writes the file durably and frees `file`. */
int sealed_write(struct buffer *file, const char *path, struct error *err);

struct sealed {
    struct strlist fields; /* "name value" */
    const char *body;
    size_t body_size;
    struct buffer bytes; /* the caller frees this, whatever sealed_read returned */
};

/* ERR_DAMAGED when a check fails; ERR_INPUT for a sound file from a later release. */
int sealed_read(struct sealed *out, struct arena *arena, const char *path, const char *kind,
                struct error *err);
/* The same for `out->bytes`, which the caller has filled. `path` is only for the report. */
int sealed_parse(struct sealed *out, struct arena *arena, const char *path, const char *kind,
                 struct error *err);
/* The fields near the start of the file, unchecked: for describing many large files quickly.
 * There are none when it cannot be read. Nothing needs freeing. */
struct sealed sealed_peek(struct arena *arena, const char *path);
/* The first value of that name, or "". */
const char *sealed_text(const struct sealed *file, const char *name);
/* Appends every value of that name. */
void sealed_texts(struct strlist *out, struct arena *arena, const struct sealed *file,
                  const char *name);

#endif
