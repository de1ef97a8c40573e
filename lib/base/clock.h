/* Time, and names that never repeat. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

/* Seconds on a clock that never goes back. Only differences mean anything. */
double clock_steady(void);
/* Seconds since 1970. */
double clock_wall(void);

struct unique_id {
    char text[17];
};

/* Sixteen random hexadecimal digits. */
struct unique_id clock_unique_id(void);

#endif
