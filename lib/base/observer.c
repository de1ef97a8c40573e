#include "base/observer.h"

#include "base/arena.h"

void observer_note(const struct observer *observer, const char *fmt, ...)
{
    if (!observer || !observer->note)
        return;
    SCOPED(arena) arena = {0};
    va_list args;
    va_start(args, fmt);
    observer->note(observer->context, arena_vprintf(&arena, fmt, args));
    va_end(args);
}

void observer_step(const struct observer *observer, double seconds_left, const char *fmt, ...)
{
    if (!observer || !observer->step)
        return;
    SCOPED(arena) arena = {0};
    va_list args;
    va_start(args, fmt);
    observer->step(observer->context, arena_vprintf(&arena, fmt, args), seconds_left);
    va_end(args);
}

void observer_tick(const struct observer *observer)
{
    if (observer && observer->tick)
        observer->tick(observer->context);
}
