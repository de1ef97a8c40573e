-- What `sweepdiff diff` does, for DuckDB in a folder that matmul_runs.sh wrote: the median of each
-- point on each side, the change, a file of all points, and the counts. A side is reduced to its
-- medians before it is turned into a row for each timing, since that leaves a third of the rows.
CREATE MACRO side(pattern) AS TABLE
    FROM (
        SELECT COLUMNS('^[^(]*$'), median(COLUMNS('^mean\((.*)\)$')) AS '\1'
        FROM read_csv(pattern)
        GROUP BY ALL
    ) UNPIVOT (middle FOR run_type IN (L1_TO_L1, UNPACK_ISOLATE, MATH_ISOLATE, PACK_ISOLATE));

CREATE TEMPORARY TABLE compared AS
    WITH old AS (SELECT * EXCLUDE (middle), middle AS baseline FROM side('baseline_*.csv')),
         new AS (SELECT * EXCLUDE (middle), middle AS current FROM side('current_*.csv'))
    SELECT *, 100 * (current / baseline - 1) AS delta_pct FROM old NATURAL JOIN new;

COPY compared TO 'points.csv';

SELECT count(*) AS compared, count(*) FILTER (delta_pct > 5) AS regressions FROM compared;
