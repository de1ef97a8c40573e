/* Runs the cross compiler for the model, and keeps what it makes in the build cache. */
#ifndef DRIVERS_MODEL_COMPILER_H
#define DRIVERS_MODEL_COMPILER_H

#include "drivers/driver.h"

/* The compiler, its flags and the firmware. Asks the compiler for its version. */
int model_tools_digest(struct digest *out, struct error *err);

/* The compiler and the flags that every command has. */
struct strlist model_compiler_command(struct arena *arena);

/* One command, which compiles a file or links a program. */
struct compilation {
    struct digest key; /* of everything that the command can see */
    struct strlist argv;
    const char *dir;
    const char *product; /* the path of the file that it makes */
    const char *purpose; /* "MATH_ISOLATE", for an error */

    struct buffer output;
    bool failed;
};

/* One build's use of the compiler. Free `said` afterwards. */
struct model_compiler {
    const struct job *job;
    const char *log;
    double started; /* the test's timeout runs from then */
    struct buffer said;
};

/* Runs the commands in parallel, and writes the log. ERR_BUILD is for the first that failed. */
int model_compile(struct model_compiler *compiler, struct compilation *compilations, size_t count,
                  struct error *err);

#endif
