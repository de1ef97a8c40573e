// Every part of the kit on one page, with values that the tests know.
{
  const cycles = {label: 'cost', unit: 'cycles'};
  const part = (id, node) => withAttributes(node, {id});
  showPage(
    banner({tone: 'doubt', word: 'KIT', title: 'every part', headline: 'one of each'}),
    factList([['name', 'value']]),
    section('Charts', sideBySide(
      part('trend', trendChart({
        title: 'Trend', caption: 'A caption.', xLabel: 'commit', y: {label: 'time', unit: 'ns'},
        labels: Array.from({length: 30}, (_, at) => `c0ffee${at}`),
        series: [{name: 'time', values: Array.from({length: 30}, (_, at) =>
          at === 1 ? null : (at < 15 ? 1500000 : 1800000) + (at % 3) * 12345)}],
        steps: [{at: 15, label: '+20.00%', tone: 'bad'}],
        gaps: [{at: 1, label: 'does not build'}],
        details: at => ({title: `Commit ${at}`}),
      })),
      part('bars', barChart({
        title: 'Bars', categoryLabel: 'format', axis: cycles, statistic: 'geometric mean',
        categories: ['Float16_b', 'MxFp4 (2x register A/B + direct indexing)', 'Int8'],
        counts: ['n = 4', 'n = 8', 'n = 2'],
        series: [
          {name: 'math', bars: [{value: 100.125, min: 80, max: 130, count: 4}, {value: 60}, null]},
          {name: 'pack', bars: [{value: 40, min: 35, max: 70}, {value: 45}, {value: 20}]}],
      })),
      part('ratios', barChart({
        title: 'Ratios', categoryLabel: 'change', axis: {label: 'speedup', unit: 'x'}, origin: 1,
        horizontal: true, categories: ['LoFi to HiFi4', 'Float16_b to Bfp8_b'],
        series: [{name: 'speedup', bars: [{value: 0.5, tone: 'bad'}, {value: 1.25, tone: 'good'}]}],
      })),
      part('stack', barChart({
        title: 'Shares', categoryLabel: 'fidelity', axis: {label: 'rows', unit: '%'}, stacked: true,
        horizontal: true, categories: ['LoFi', 'HiFi4'],
        series: [{name: 'math', bars: [{value: 25}, {value: 90}]},
          {name: 'pack', bars: [{value: 75}, {value: 10}]}],
      })),
      part('heat', heatmapChart({
        title: 'Heatmap', rowLabel: 'format', rows: ['Float16', 'Bfp8_b'], columnLabel: 'fidelity',
        columns: ['LoFi', 'HiFi2', 'HiFi4'], axis: {label: 'speedup', unit: 'x', log: true}, centre: 1,
        cells: [[{value: 1}, {value: 0.75}, {value: 0.5}], [{value: 1.23456}, {value: 2}, null]],
      })),
      part('scatter', scatterChart({
        title: 'Scatter', x: {label: 'baseline', unit: 'ns', log: true}, diagonal: true,
        y: {label: 'current', unit: 'ns', log: true}, xs: [10, 1e3, 1e5, 0], ys: [20, 1e3, 1e5, 0],
        details: point => ({title: `Point ${point}`, rows: []}),
      })))),
    section('Choice', switcher('Fidelity', ['LoFi', 'HiFi4'], index => remark(`choice ${index}`))),
    section('Table', gridTable('times', {
      columns: [{title: 'name'}, {title: 'time', numeric: true}, {title: 'empty'}],
      rows: [['n10', '900 us'], ['n9', '1.5 ms'], ['two words', ''], ['n100', '20 ns']],
    }, {pageSize: 3})));
}
