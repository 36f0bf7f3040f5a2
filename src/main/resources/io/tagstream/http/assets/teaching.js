// The two places where a person teaches a model: the box to try a sentence, and the review queue.

import {api, pause} from './api.js';
import {bar, byId, chip, html, percent, table} from './dom.js';
import {editorOf} from './editor.js';

const SOURCE = 'dashboard';
const SHOWN_REASONS = 5;
const WAIT_ROUNDS = 60;
const LINGER_MILLIS = 15_000;

function say(note, text, mood = 'muted') {
  note.className = `note ${mood}`;
  note.textContent = text;
}

function reasons(prediction, item) {
  const why = prediction.explanations?.[item];
  if (!why) return [];
  const strongest = why.reasons.slice(0, SHOWN_REASONS);
  const top = Math.max(...strongest.map(reason => Math.abs(reason.contribution)));
  const rows = strongest.map(({feature, contribution}) => [
    html('code', {}, feature),
    bar(Math.abs(contribution) / top, `${contribution > 0 ? '+' : ''}${contribution.toFixed(2)}`, contribution < 0)]);
  return [
    html('p', {}, 'Why ', html('b', {}, prediction.tags ? 'it' : prediction.tokens[item]), ' is ', chip(why.label), why.rival ? [' and not ', chip(why.rival)] : []),
    table(['Feature', 'Weight'], rows, 'No feature of it has been seen.')];
}

/** Tags a text, and shows the answer with its reasons, ready to be corrected. */
export async function trySentence(current, text, news = '') {
  const model = current();
  try {
    const prediction = await api(model.name, 'tag', {text, explain: true});
    const why = html('div', {class: 'reasons'}, reasons(prediction, prediction.spans[0]?.tokenStart ?? 0));
    const note = html('span');
    const teach = html('button', {class: 'primary', hidden: '', onclick: () => correct().catch(fault => say(note, fault.message, 'bad'))}, 'Teach');
    const editor = editorOf(prediction, model.labels, item => {
      teach.hidden = !editor.edited;
      why.replaceChildren(...reasons(prediction, item));
    });
    const correct = async () => {
      say(note, 'Learning…');
      const example = {text, tokens: prediction.tokens, ...editor.answer(), correction: true, source: SOURCE};
      const outcome = await api(model.name, 'examples?wait', example);
      if (outcome.refused) throw new Error(outcome.causes[0]);
      await trySentence(current, text, outcome.held ? 'Learned, but the gate holds it back. ' : 'Learned. ');
    };
    say(note, `${news}Version ${prediction.version} is ${percent(prediction.confidence, 0)} sure of the whole.`, news ? 'good' : 'muted');
    byId('answer').replaceChildren(html('div', {class: 'item'}, editor.node, html('div', {class: 'row'}, note, teach), why));
  } catch (fault) {
    byId('answer').replaceChildren(html('p', {class: 'bad'}, fault.message));
  }
}

/** One uncertain prediction. Once answered, it shows what the model then makes of its input. */
class Review {
  #sent = false;
  done = false;

  constructor(record, current) {
    this.record = record;
    this.current = current;
    this.note = html('span');
    this.button = html('button', {onclick: () => this.#send()}, 'Accept');
    this.editor = editorOf(record, current().labels, () => {
      this.button.textContent = this.editor.edited ? 'Send' : 'Accept';
      this.button.className = this.editor.edited ? 'primary' : '';
    });
    this.node = html('div', {class: 'item'}, this.editor.node, html('div', {class: 'row'}, this.note, this.button));
    say(this.note, `${record.id}: version ${record.version} was ${percent(record.confidence, 0)} sure.`);
  }

  get busy() {
    return this.#sent || this.editor.busy;
  }

  async #send() {
    const {model, id} = this.record;
    this.#sent = this.button.disabled = true;
    try {
      const before = this.current().learnedVersion;
      await api(model, 'feedback', {id, source: SOURCE, ...this.editor.answer()});
      say(this.note, 'Sent. Waiting for the model…');
      await this.#follow(before);
      setTimeout(() => this.done = true, LINGER_MILLIS);
    } catch (fault) {
      say(this.note, fault.message, 'bad');
      this.button.disabled = false;
    }
  }

  /** Other examples may make versions too, so it goes on looking until the model agrees. */
  async #follow(before) {
    const {id, model, tokens, ...input} = this.record;
    const wanted = this.editor.answer();
    for (let round = 0; round < WAIT_ROUNDS; round++) {
      await pause(500);
      const now = await api(model, 'tag', tokens.length ? {...input, tokens} : input);
      if (now.version > before && Object.keys(wanted).every(field => JSON.stringify(now[field]) === JSON.stringify(wanted[field]))) {
        const tagged = editorOf(now, now.labels.concat(this.current().labels), () => {});
        tagged.node.inert = this.button.hidden = true;
        this.editor.node.replaceWith(tagged.node);
        say(this.note, `Learned. Version ${now.version} is ${percent(now.confidence, 0)} sure of this.`, 'good');
        return;
      }
    }
    say(this.note, 'Sent, but the served model does not agree yet. See the versions and the dead letters.');
  }
}

const reviews = new Map();

/** Keeps the items that a person is at, and holds the queue still under their pointer. */
export function showReviews(records, current) {
  const list = byId('review');
  const keyOf = record => `${record.model}/${record.id}`;
  const wanted = new Set(records.map(keyOf));
  const still = list.matches(':hover');
  for (const [key, review] of reviews) {
    if (review.record.model !== current().name || review.done || !(wanted.has(key) || review.busy || still)) {
      review.node.remove();
      reviews.delete(key);
    }
  }
  for (const record of records.filter(one => !reviews.has(keyOf(one))).slice(0, Math.max(0, records.length + 1 - reviews.size))) {
    const review = new Review(record, current);
    reviews.set(keyOf(record), review);
    list.append(review.node);
  }
}
