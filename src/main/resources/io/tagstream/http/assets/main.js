import {board, call, pause, setToken} from './api.js';
import {byId, count, html, show} from './dom.js';
import {showDeadLetters, showModel} from './panels.js';
import {showReviews, trySentence} from './teaching.js';
import {showVersions} from './versions.js';

let model;
const current = () => model;

function setStatus(text, live) {
  Object.assign(byId('status'), {textContent: text, className: live ? 'live' : ''});
}

function showOnly(...ids) {
  ['login', 'welcome', 'board', 'refused'].forEach(id => byId(id).hidden = !ids.includes(id));
}

async function refresh() {
  const models = await call('v1/models');
  const chosen = models.find(one => `#${one.name}` === location.hash) ?? models.find(one => one.name === model?.name) ?? models[0];
  const state = await board(chosen?.name ?? 'default', 'state');
  if (chosen?.name !== model?.name) byId('answer').replaceChildren();
  model = chosen;
  showOnly(model ? 'board' : 'welcome', 'refused');
  show('model', [model?.name, models.map(one => one.name)], ([, names]) =>
    names.map(name => html('option', name === model.name ? {selected: ''} : {}, name)));
  byId('about').textContent = model ? `${model.learner}, ${count(model.labels.length)} labels` : '';
  showDeadLetters(state.deadLetters);
  if (model) {
    showModel(model, state);
    showReviews(state.review, current);
    showVersions(model);
  }
  setStatus('Live', true);
}

byId('model').onchange = event => location.hash = event.target.value;

byId('try').onsubmit = event => {
  event.preventDefault();
  trySentence(current, byId('sentence').value);
};

byId('login').onsubmit = event => {
  event.preventDefault();
  setToken(byId('token').value.trim());
  byId('token').value = '';
};

for (;;) {
  try {
    if (!document.hidden) await refresh();
  } catch (fault) {
    if (fault.status === 401) showOnly('login');
    setStatus(fault.status === 401 ? 'Locked' : fault.status ? fault.message : 'No answer from the server', false);
  }
  await pause(1000);
}
