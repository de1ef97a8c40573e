'use strict';

/**
 * @typedef {object} ScatterOptions
 * @property {Axis} x
 * @property {Axis} y
 * @property {ArrayLike<number>} xs none may be NaN; an infinite value sits at the edge
 * @property {ArrayLike<number>} ys
 * @property {(point: number) => Tone} [tone]
 * @property {(point: number) => Details} details
 * @property {boolean} [diagonal] both axes get one range, and a line shows where y equals x
 * @property {Guide[]} [guides]
 * @property {(point: number) => void} [onChoose] on a click or Enter
 */

/**
 * Paints each pixel's first point of a tone and no other, so the cost hardly grows with the points.
 * Faint points lie below all others.
 * @param {HTMLElement} plot
 * @param {{width: number, height: number, px: Float32Array, py: Float32Array}} places
 * @param {(point: number) => Tone} toneOf
 */
function paintPoints(plot, {width, height, px, py}, toneOf) {
  /** @type {Map<Tone, Map<number, number>>} */
  const layers = new Map();
  for (let i = 0; i < px.length; i++) {
    const tone = toneOf(i);
    const layer = layers.get(tone) ?? new Map();
    if (layer.size === 0) layers.set(tone, layer);
    const pixel = Math.round(py[i]) * width + Math.round(px[i]);
    if (!layer.has(pixel)) layer.set(pixel, i);
  }
  const ratio = devicePixelRatio;
  const canvas = el('canvas', {width: Math.round(width * ratio), height: Math.round(height * ratio),
    style: `width:${width}px;height:${height}px`});
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.scale(ratio, ratio);
  const order = [...layers].reverse().sort(([a], [b]) => Number(b === 'faint') - Number(a === 'faint'));
  for (const [tone, layer] of order) {
    const radius = layer.size > 3000 ? 1.5 : layer.size > 300 ? 2.5 : 3.5;
    pen.fillStyle = getComputedStyle(plot).getPropertyValue(`--${tone}`);
    pen.globalAlpha = tone === 'faint' ? 0.45 : 0.8;
    for (const i of layer.values()) {
      if (radius < 2) {
        pen.fillRect(px[i] - radius, py[i] - radius, 2 * radius, 2 * radius);
        continue;
      }
      pen.beginPath();
      pen.arc(px[i], py[i], radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
  return canvas;
}

/**
 * Points, quick with hundreds of thousands. Put the ones that matter first: they lie on top, and
 * the keys start from them.
 * @param {ChartOptions & ScatterOptions} options
 */
function scatterChart(options) {
  const {xs, ys, diagonal, guides = [], height = 340, tone = () => 's0'} = options;
  return chartFrame(options, [], (width, plot) => {
    const y = makeScale(options.y, [ys, diagonal ? xs : [], guides.map(guide => guide.value)], 7);
    const x = makeScale(options.x, [xs, diagonal ? ys : []], Math.max(4, Math.floor(width / 110)));
    const box = {left: leftMargin(y), top: 10, right: width - 16, bottom: height - 44};
    const px = new Float32Array(xs.length).map((_, i) => placeX(box, x, xs[i]));
    const py = new Float32Array(xs.length).map((_, i) => placeY(box, y, ys[i]));
    const axes = svg('svg', {width, height}, bottomAxis(box, x), leftAxis(box, y, guides),
      diagonal && svgLine(box.left, box.bottom, box.right, box.top, 'guide'));
    return {
      layers: [axes, paintPoints(plot, {width, height, px, py}, tone)],
      count: xs.length,
      box: i => boxAround(px[i], py[i], 6),
      markAt(atX, atY) {
        let found = -1;
        let least = 24 ** 2;
        for (let i = 0; i < px.length; i++) {
          const distance = (px[i] - atX) ** 2 + (py[i] - atY) ** 2;
          if (distance < least) [found, least] = [i, distance];
        }
        return found;
      },
      details: options.details,
      choose: options.onChoose,
    };
  });
}
