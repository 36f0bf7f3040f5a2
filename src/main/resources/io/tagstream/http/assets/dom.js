// Pages are built from elements and text nodes alone, so a user's text is never markup.

export const byId = id => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else if (name.startsWith('--')) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat());
  return node;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export function table(headings, rows, empty) {
  if (rows.length === 0) return html('p', {class: 'empty'}, empty);
  return html('table', {},
    html('tr', {}, headings.map(heading => html('th', {}, heading))),
    rows.map(cells => html('tr', {}, cells.map(cell => html('td', {}, cell)))));
}

const shown = new WeakMap();

/** Redraws only what has changed, which keeps focus, selection and scrolling. */
export function show(id, data, draw) {
  const node = byId(id);
  const text = JSON.stringify(data);
  if (shown.get(node) !== text) {
    shown.set(node, text);
    node.replaceChildren(...[draw(data)].flat());
  }
}

export const hue = label =>
  [...label].reduce((hash, letter) => (hash * 131 + letter.codePointAt(0)) % 9973, 7) * 137 % 360;

export const chip = (label, tag = 'span', attributes = {}) =>
  html(tag, {class: label === 'O' ? 'chip outside' : 'chip', '--hue': hue(label), ...attributes}, label);

export const bar = (share, text, against = false) =>
  html('div', {class: against ? 'bar against' : 'bar', '--share': `${100 * share}%`}, html('span'), text);

export const count = number => Math.round(number).toLocaleString('en');
export const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
export const time = millis => new Date(millis).toLocaleString([], {dateStyle: 'short', timeStyle: 'medium'});
