/* What a file holds, as far as it can matter to a program that uses it. */
#ifndef OBSERVE_CONTENT_H
#define OBSERVE_CONTENT_H

#include "base/digest.h"

/* Changes whenever the file or link does, and needs no reading. {0} when nothing is there. */
struct digest content_stamp(const char *path);

/* Of a file's bytes and whether it is executable, of a link's target, or of being a folder. {0}
 * when nothing is there; the stamp for what cannot be read or is over a gibibyte. Wherever the text
 * `blurred` stands, which may be NULL, only its place counts. With `loaded`, an ELF file counts by
 * what a process gets of it: without debug information, symbols and build ids. */
struct digest content_digest(const char *path, const char *blurred, bool loaded);

/* Whether it is a program, a library, an object or source code, rather than data. */
bool content_is_code(const char *path);

#endif
