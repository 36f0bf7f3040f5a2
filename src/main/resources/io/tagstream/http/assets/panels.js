import {curve, sparkline} from './charts.js';
import {bar, byId, chip, count, html, percent, show, table, time} from './dom.js';

const HISTORY = 60;
const RATE_SAMPLES = 4;
let samples = [];

/** Rates come from the growth of totals over the last few polls. */
function addSample(model, state) {
  samples = samples.filter(sample => sample.model === model.name).slice(1 - HISTORY);
  const then = samples.at(-RATE_SAMPLES) ?? samples[0] ?? state;
  const seconds = Math.max(1, state.now - then.now) / 1000;
  const answered = Math.max(0, state.requests - then.requests);
  samples.push({
    ...state,
    curve: {seen: state.curve.seen},
    model: model.name,
    requestRate: answered / seconds,
    exampleRate: Math.max(0, state.curve.seen - then.curve.seen) / seconds,
    millis: answered ? 1000 * (state.seconds - then.seconds) / answered : null,
    lag: Object.values(state.lags).reduce((sum, lag) => sum + lag, state.backlog),
  });
  return samples.at(-1);
}

const tile = (title, value, detail, series) => html('div', {class: 'card tile'},
  html('small', {}, title), html('b', {}, value), html('small', {}, detail),
  series ? sparkline(samples.map(sample => sample[series])) : []);

const rate = perSecond => perSecond > 0 && perSecond < 10 ? perSecond.toFixed(1) : count(perSecond);

function showTiles(model, state) {
  const now = addSample(model, state);
  const score = state.curve.points.at(-1)?.[1];
  const held = model.learnedVersion - model.version;
  byId('tiles').replaceChildren(
    tile('Running F1', score === undefined ? '–' : percent(score), 'on unseen examples'),
    tile('Examples learned', count(model.examples), `${count(model.features)} features`),
    tile('Version served', count(model.version), held ? `the gate holds ${count(held)} more` : 'the latest'),
    tile('Examples a second', rate(now.exampleRate), `${count(state.backlog)} in the journal`, 'exampleRate'),
    tile('Requests a second', rate(now.requestRate), now.millis === null ? 'on this instance' : `${now.millis.toFixed(1)} ms each, here`, 'requestRate'),
    tile('Lag', count(now.lag), 'records', 'lag'));
}

const share = (part, whole) => whole ? part / whole : 0;

export function showModel(model, state) {
  const {points, marks, labels, confusions} = state.curve;
  const {width, height} = byId('curve').getBoundingClientRect();
  showTiles(model, state);
  show('curve', {points, marks, width, height}, curve);
  show('news', marks.slice(-2), latest => latest.map(mark =>
    html('li', {class: `mark ${mark.kind}`}, `${time(mark.timestamp)} · ${mark.message}`)));
  show('labels', labels, () => table(['Label', 'F1', 'Precision', 'Recall'], labels.map(({label, gold, found, correct}) => {
    const f1 = share(2 * correct, gold + found);
    return [chip(label), bar(f1, percent(f1, 0)), percent(share(correct, found), 0), percent(share(correct, gold), 0)];
  }), 'Nothing has been scored lately.'));
  show('confusions', confusions, () => table(['Is', 'Taken for', 'Lately'], confusions.map(pair =>
    [chip(pair.gold), chip(pair.predicted), bar(pair.count / confusions[0].count, count(Math.ceil(pair.count)))]), 'None.'));
  show('lags', state.lags, lags =>
    table(['Application', 'Records'], Object.entries(lags).map(([name, lag]) => [name, count(lag)]), 'Not known yet.'));
  byId('waiting').textContent = state.waiting
    ? `${count(state.waiting)} waiting, least certain first: select words, pick a label, send`
    : 'empty; the least certain predictions come here';
}

export function showDeadLetters(letters) {
  show('dead-letters', letters, () => table(['Time', 'Topic, partition, offset', 'Cause'], letters.map(letter =>
    [time(letter.timestamp), `${letter.topic}, ${letter.partition}, ${letter.offset}`, letter.message]), 'None.'));
}
