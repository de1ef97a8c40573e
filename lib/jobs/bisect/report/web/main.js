// A bisection: the measured values along the commits, then each culprit. Its data is from
// ../page.c.
'use strict';

{
  /**
   * @typedef {object} BisectChart
   * @property {string} name
   * @property {string} metric
   * @property {string} unit
   * @property {(number|null)[]} values by commit
   * @property {{commit: string, parent: string, label: string, before: number, after: number}[]} steps
   */

  /**
   * @type {{tone: Tone, word: string, title: string, headline: string, facts: string[][],
   *   notes: string[], simulated: boolean, charts: BisectChart[],
   *   parts: {title: string, facts: string[][], table: Grid, remark: string|null}[],
   *   commits: {id: string, subject: string, author: string, onBranch: boolean,
   *     trouble: string|null}[]}}
   */
  const data = pageData();
  const {commits, charts} = data;

  /** @param {BisectChart} chart */
  const draw = ({name, metric, unit, values: firstRuns, steps}) => {
    /** @param {string} commit */
    const placeOf = commit => commits.findIndex(({id}) => id === commit);
    const marks = steps.map(step => ({...step, at: placeOf(step.commit), tone: /** @type {Tone} */ ('bad')}));
    const values = [...firstRuns];
    for (const {at, parent, before} of marks) {
      // A parent that leaves the inputs as they were is not listed; the commit before stands for it.
      let from = placeOf(parent);
      if (from < 0) for (from = at - 1; from > 0 && commits[from].trouble;) from--;
      values[from] = before;
    }
    for (const {at, after} of marks) values[at] = after;
    return trendChart({
      title: name,
      caption: 'A dot is the median of a commit\'s first runs or, at a culprit and its parent, of those that ' +
        'confirmed it. Dashes cross commits that were not measured, and shading marks those that were stepped over.',
      height: 300,
      xLabel: 'commits that change the test\'s inputs, oldest first',
      labels: commits.map(({id}) => id.slice(0, 7)),
      y: {label: data.simulated ? `${metric}, model` : metric, unit},
      series: [{name: 'median', values,
        pointTone: at => marks.some(mark => mark.at === at) ? 'bad' : undefined}],
      steps: marks,
      gaps: commits.flatMap(({trouble}, at) =>
        trouble && values[at] === null ? [{at, label: trouble}] : []),
      details(at) {
        const {id, subject, author, onBranch} = commits[at];
        return {title: `${id.slice(0, 12)} ${subject}`,
          rows: [['author', author], ...onBranch ? [['on', 'a merged branch']] : []]};
      },
    });
  };

  showPage(
    banner(data),
    factList(data.facts),
    charts.length > 0 && section('Along the commits',
      switcher('Point', charts.map(chart => chart.name), index => draw(charts[index]))),
    data.parts.map(part => section(part.title,
      part.facts.length > 0 && factList(part.facts),
      gridTable(part.title, part.table),
      part.remark && remark(part.remark))),
    noteSection(data.notes));
}
