import {chip, html, hue, percent} from './dom.js';
import {relabel, schemeOf} from './scheme.js';

/** A prediction whose words can be selected, by click, shift-click or drag, and given a label. */
class Editor {
  node = html('div');
  edited = false;
  #anchor = null;
  #selected = null;

  /** `onChange` hears of each selection and edit, with the item last picked. */
  constructor(prediction, modelLabels, onChange) {
    this.scheme = schemeOf(modelLabels);
    this.prediction = prediction;
    this.spans = this.scheme.spans(prediction);
    this.onChange = onChange;
    this.words = prediction.labels.map((_, item) => html('button', {
      class: 'word',
      onpointerdown: event => this.#select(item, event.shiftKey),
      onpointerenter: event => event.buttons === 1 && this.#selected && this.#select(item, true),
      onclick: event => event.detail === 0 && this.#select(item, event.shiftKey),
    }, prediction.tokens[item] ?? `#${item}`));
    this.palette = this.#palette();
    this.#draw();
  }

  get busy() {
    return this.edited || this.#selected !== null;
  }

  /** The fields of an example or of feedback. */
  answer() {
    return {labels: this.scheme.labels(this.spans, this.words.length)};
  }

  #select(item, extend) {
    const again = !extend && this.#selected?.[0] === item && this.#selected[1] === item + 1;
    this.#anchor = extend && this.#selected ? this.#anchor : item;
    this.#selected = again ? null : [Math.min(this.#anchor, item), Math.max(this.#anchor, item) + 1];
    this.#mark();
    this.onChange(item);
  }

  #label(type) {
    this.spans = relabel(this.spans, ...this.#selected, type);
    this.#selected = null;
    this.edited = true;
    this.#draw();
    this.onChange(this.#anchor);
  }

  #palette() {
    const types = [...(this.scheme.hasOutside ? ['O'] : []), ...this.scheme.types];
    const chips = types.map(type => chip(type, 'button', {type: 'button', onclick: () => this.#label(type)}));
    const filter = () => chips.forEach((one, i) => one.hidden = !types[i].toLowerCase().includes(input.value.toLowerCase()));
    const input = html('input', {placeholder: 'Find a label, or type a new one and press Enter', 'aria-label': 'Label', oninput: filter});
    const onsubmit = event => {
      event.preventDefault();
      if (input.value.trim()) this.#label(input.value.trim());
      input.value = '';
      filter();
    };
    return html('form', {class: 'palette', onsubmit}, input, html('div', {class: 'chips'}, chips));
  }

  #draw() {
    const parts = [];
    for (let item = 0; item < this.words.length;) {
      const span = this.spans.find(one => one.from === item);
      const caption = span && (span.confidence === undefined ? span.type : `${span.type} ${percent(span.confidence, 0)}`);
      parts.push(span
        ? html('span', {class: 'span', '--hue': hue(span.type)}, this.words.slice(item, span.to), html('small', {}, caption))
        : this.words[item]);
      item = span ? span.to : item + 1;
    }
    this.node.replaceChildren(html('div', {class: 'words'}, parts), this.palette);
    this.#mark();
  }

  #mark() {
    const [from, to] = this.#selected ?? [0, 0];
    this.words.forEach((word, item) => word.setAttribute('aria-pressed', from <= item && item < to));
    this.palette.hidden = this.#selected === null;
  }
}

/** The same for a set of tags, each of which is switched on or off. */
class TagEditor {
  edited = false;

  constructor(prediction, modelLabels, onChange) {
    this.tags = new Set(prediction.tags);
    const toggle = (tag, button) => {
      if (!this.tags.delete(tag)) this.tags.add(tag);
      button.setAttribute('aria-pressed', this.tags.has(tag));
      this.edited = true;
      onChange(prediction.tags.indexOf(tag));
    };
    const chips = [...new Set([...prediction.tags, ...modelLabels])].map(tag =>
      chip(tag, 'button', {'aria-pressed': this.tags.has(tag), onclick: event => toggle(tag, event.target)}));
    this.node = html('div', {},
      html('p', {}, prediction.text ?? prediction.tokens.join(' ')), html('div', {class: 'words'}, chips));
  }

  get busy() {
    return this.edited;
  }

  answer() {
    return {tags: [...this.tags].sort()};
  }
}

export const editorOf = (prediction, modelLabels, onChange) =>
  new (prediction.tags ? TagEditor : Editor)(prediction, modelLabels, onChange);
