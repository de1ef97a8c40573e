/* What each action of `cache` prints. Each call appends the text to `page` and gives a new
 * reference to the JSON object, whose fields docs/reference/cache.md lists. */
#ifndef JOBS_CACHE_REPORT_REPORT_H
#define JOBS_CACHE_REPORT_REPORT_H

#include <jansson.h>

#include "base/buffer.h"
#include "cache/gc.h"
#include "cache/remote/remote.h"
#include "cache/verify.h"

struct cache_page {
    struct buffer text;
    struct arena *arena;
    const struct home *home;
    bool colour;
};

/* Without an inventory, only the runs are shown. */
json_t *cache_report_list(struct cache_page *page, const struct census_group *groups, size_t count,
                          const struct inventory *inventory);
json_t *cache_report_verify(struct cache_page *page, const struct verification *result, bool sound,
                            bool repaired);
json_t *cache_report_gc(struct cache_page *page, const struct gc_result *result,
                        const struct gc_request *request);

enum cache_transfer { CACHE_PULL, CACHE_PUSH, CACHE_PRUNE };

json_t *cache_report_transfer(struct cache_page *page, struct strlist *notes,
                              enum cache_transfer transfer, const struct remote_result *result,
                              bool dry_run);

#endif
