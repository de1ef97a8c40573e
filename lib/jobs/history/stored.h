/* An executor that measures and builds nothing. It gives a comparison what the store holds for it
 * from any machine, of any age and toolchain, but never timed runs of two machines. Its `add` gives
 * ERR_NOT_FOUND when there is nothing. */
#ifndef JOBS_HISTORY_STORED_H
#define JOBS_HISTORY_STORED_H

#include "measure/executor.h"

struct executor *stored_executor(void);

#endif
