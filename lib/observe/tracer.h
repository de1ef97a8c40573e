/* Follows a command and all its descendants with ptrace. A seccomp filter stops them only at the
 * calls of observe/calls.h, so this needs no root and sees static programs too. */
#ifndef OBSERVE_TRACER_H
#define OBSERVE_TRACER_H

/* For `wrap` in struct process. Forks, and returns in the child. The parent writes the journal to
 * the descriptor `journal`, then ends as the child did. If the system refuses, the journal says so
 * and the child goes on untraced. */
void tracer_wrap(int journal);

#endif
