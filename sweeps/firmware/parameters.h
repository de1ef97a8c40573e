/* Included ahead of every file. Unless they are constants, LOOP_FACTOR and the axes are words of
 * this array, which the host fills before the cores start. */
extern const unsigned perf_parameters[];
