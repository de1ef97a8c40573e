/* A point's id, which depends only on its names. It is the one that Tenstorrent's gate prints: the
 * first 12 hexadecimal digits of the SHA-256 of
 *
 *     <module>|<marker>|<metric>|<column>=<cell>,<column>=<cell>...
 *
 * with the columns in the order of their bytes. A cell that is empty, or only says that there is no
 * value, is left out. So is a chip in the column "arch": a point has one id on every chip. */
#ifndef RESULTS_PAIRING_STABLE_ID_H
#define RESULTS_PAIRING_STABLE_ID_H

#include "results/pairing/pairing.h"

enum { STABLE_ID_LENGTH = 12 };

struct stable_id {
    uint8_t bytes[STABLE_ID_LENGTH / 2];
};

/* `configuration` is a column's name, its cell, the next column's name, ... in order. */
struct stable_id stable_id_of(const char *module, const char *marker, const char *metric,
                              const struct strlist *configuration);
struct stable_id stable_id_of_point(const struct pairing *pairing, struct point_id point);

/* Writes STABLE_ID_LENGTH characters at `out`, and returns their end. */
char *stable_id_put(char *out, struct stable_id id);
const char *stable_id_text(struct arena *arena, struct stable_id id);

/* For many points, best in the order of their rows. One thread uses one at a time. */
struct stable_ids;

struct stable_ids *stable_ids_new(const struct pairing *pairing);
struct stable_id stable_ids_next(struct stable_ids *ids, struct point_id point);
void stable_ids_free(struct stable_ids *ids);

#endif
