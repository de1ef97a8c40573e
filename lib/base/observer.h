/* How library code tells the user what it is doing without printing. Call these from the main
 * thread only. A NULL observer, or a NULL callback, hears nothing. */
#ifndef BASE_OBSERVER_H
#define BASE_OBSERVER_H

#include "base/error.h"

struct observer {
    /* Something to know, such as a damaged run that was set aside. */
    void (*note)(void *context, const char *text);
    /* Work that starts now. `seconds_left` is for the whole job, and negative when unknown. */
    void (*step)(void *context, const char *text, double seconds_left);
    /* Called a few times a second during a long wait, to keep a clock on the screen moving. */
    void (*tick)(void *context);
    void *context;
};

void observer_note(const struct observer *observer, const char *fmt, ...) PRINTF_LIKE(2, 3);
void observer_step(const struct observer *observer, double seconds_left, const char *fmt, ...)
    PRINTF_LIKE(3, 4);
void observer_tick(const struct observer *observer);

#endif
