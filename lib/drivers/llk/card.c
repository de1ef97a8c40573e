#include "drivers/llk/parts.h"

#include <string.h>

#include "base/process.h"

enum { SMI_TIMEOUT_SECONDS = 300 };

static int read_arch(const char **out, const char *listing, struct error *err)
{
    const bool wormhole = strcasestr(listing, "wormhole");
    const bool blackhole = strcasestr(listing, "blackhole");
    if (wormhole && blackhole)
        return error_set(err, ERR_INPUT, NULL, NULL,
                         "'tt-smi -ls' lists both a Wormhole and a Blackhole");
    if (!wormhole && !blackhole)
        return error_set(err, ERR_INPUT, NULL, NULL, "'tt-smi -ls' lists no Wormhole or Blackhole");
    *out = wormhole ? "wormhole" : "blackhole";
    return 0;
}

int llk_card_arch(const char **out, const struct observer *observer, struct error *err)
{
    static const char *known;
    SCOPED(buffer) listing = {0};
    SCOPED(buffer) errors = {0};
    const struct process smi = {.argv = (const char *const[]){"tt-smi", "-ls", NULL},
                                .output = &listing,
                                .errors = &errors,
                                .timeout = SMI_TIMEOUT_SECONDS,
                                .observer = observer};
    int rc = known ? 0 : process_check(NULL, &smi, ERR_INPUT, "'tt-smi -ls' failed", err);
    if (rc == 0 && !known)
        rc = read_arch(&known, buffer_text(&listing), err);
    if (rc < 0 && rc != ERR_INTERRUPTED) {
        rc = error_wrap(err, ERR_INPUT, "cannot tell which card is attached");
        error_hint(err, "name it before the test: wormhole or blackhole");
    }
    *out = known;
    return rc;
}

int llk_card_reset(const char *log, const struct observer *observer, struct error *err)
{
    const struct process smi = {.argv = (const char *const[]){"tt-smi", "-r", NULL},
                                .log = log,
                                .timeout = SMI_TIMEOUT_SECONDS,
                                .observer = observer};
    const int rc = process_check(NULL, &smi, ERR_IO, "cannot reset the card with 'tt-smi -r'", err);
    if (rc == ERR_IO)
        error_hint(err, "check the card with 'tt-smi -ls'; the same command then resumes");
    return rc;
}
