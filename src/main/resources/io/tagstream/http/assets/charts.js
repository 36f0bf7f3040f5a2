import {count, svg} from './dom.js';

const MARGIN = {left: 40, right: 10, top: 18, bottom: 24};
const path = points => points.map(([x, y], i) => `${i ? 'L' : 'M'}${x.toFixed(1)} ${y.toFixed(1)}`).join('');

function ticks(from, to) {
  const rough = Math.max(1, (to - from) / 6);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  const first = Math.ceil(from / step);
  return Array.from({length: Math.floor(to / step) - first + 1}, (_, i) => (first + i) * step);
}

/** The score by examples seen, with a mark for each event, such as a rollback. */
export function curve({points, marks, width, height}) {
  if (points.length === 0) {
    return svg('text', {x: width / 2, y: height / 2, 'text-anchor': 'middle'}, 'No example has been scored lately');
  }
  const from = points[0][0];
  const to = Math.max(from + 1, points.at(-1)[0]);
  const x = seen => MARGIN.left + (seen - from) / (to - from) * (width - MARGIN.left - MARGIN.right);
  const y = score => MARGIN.top + (1 - score) * (height - MARGIN.top - MARGIN.bottom);
  const placed = points.map(([seen, score]) => [x(seen), y(score)]);
  const [lastX, lastY] = placed.at(-1);
  return [
    ...[0, .25, .5, .75, 1].flatMap(score => [
      svg('line', {class: 'grid', x1: x(from), x2: x(to), y1: y(score), y2: y(score)}),
      svg('text', {x: x(from) - 7, y: y(score) + 4, 'text-anchor': 'end'}, `${100 * score}%`)]),
    ...ticks(from, to).map(seen => svg('text', {x: x(seen), y: height - 6, 'text-anchor': 'middle'}, count(seen))),
    svg('path', {class: 'area', d: `${path(placed)}V${y(0)}H${x(from)}Z`}),
    svg('path', {class: 'trace', d: path(placed)}),
    svg('circle', {class: 'dot', cx: lastX, cy: lastY, r: 4}),
    ...marks.filter(mark => mark.seen >= from).map((mark, i) => svg('g', {class: `mark ${mark.kind}`},
      svg('title', {}, mark.message),
      svg('line', {x1: x(mark.seen), x2: x(mark.seen), y1: y(1), y2: y(0)}),
      svg('text', {x: x(mark.seen) - 5, y: y(0) - 8 - 15 * (i % 3), 'text-anchor': 'end'}, mark.kind))),
  ];
}

export function sparkline(values) {
  const top = Math.max(1, ...values);
  return svg('svg', {viewBox: '0 0 60 20', preserveAspectRatio: 'none', 'aria-hidden': true},
    svg('path', {class: 'trace', d: path(values.map((value, i) => [60 * i / Math.max(1, values.length - 1), 20 - 20 * value / top]))}));
}
