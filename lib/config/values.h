/* The syntax of each kind of setting, for lib/config alone. */
#ifndef CONFIG_VALUES_H
#define CONFIG_VALUES_H

#include "base/arena.h"

/* Reads `text` into `field`, or adds it to the list there; a strlist must not be a shared one.
 * Fills only the cause and hint of `err`. */
typedef int value_reader(void *field, struct arena *arena, const char *text, struct error *err);

value_reader value_text;                                             /* const char * */
value_reader value_switch;                                           /* bool */
value_reader value_iterations, value_max_iterations, value_warmup;   /* unsigned */
value_reader value_fail_on;                                          /* unsigned */
value_reader value_threshold, value_duration, value_time_limit;      /* double */
value_reader value_max_time;                                         /* double */
value_reader value_named_threshold, value_floor, value_cycles_floor; /* struct named_numbers */
value_reader value_arch_threshold;                                   /* struct named_numbers */
value_reader value_item, value_alias, value_variable;                /* struct strlist */
value_reader value_acceptance, value_path, value_inner_path;         /* struct strlist */

#endif
