/* Overlays: files and folders of the user's working tree that both sides get, such as a corpus that
 * git does not track. Links are followed, so a run can never write through one into the checkout.
 */
#ifndef MEASURE_OVERLAY_H
#define MEASURE_OVERLAY_H

#include "base/digest.h"

/* The digest of the names, contents and executable bits of `paths` below `root`. With a `tree`,
 * they are also copied there, each in place of whatever the commit has at that path. */
int overlay_apply(struct digest *out, const char *root, const struct strlist *paths,
                  const char *tree, struct error *err);

#endif
