import {board} from './api.js';
import {byId, count, html, percent, show, table, time} from './dom.js';

const PAGE = 50;
const REST_MILLIS = 3000;
let shown = {};
let before = null;
let askedAt = 0;
let asking = false;

function tell(text, mood) {
  Object.assign(byId('rolled'), {textContent: text, className: mood});
}

async function rollBack(name, version) {
  if (!confirm(`Return ${name} to version ${version}? What it has learned since is undone.`)) return;
  tell(`Rolling back to version ${version}…`, 'muted');
  try {
    const served = await board(name, `rollback?to=${version}`, {});
    tell(`Version ${version} is served again, as version ${served.version}.`, 'good');
    turn(null);
  } catch (fault) {
    tell(fault.message, 'bad');
  }
}

function turn(page) {
  before = page;
  askedAt = 0;
}

function draw(model, versions) {
  const row = version => [
    count(version.version), time(version.timestamp), count(version.examples), percent(version.score),
    version.cause + (version.held ? ', held' : ''),
    version.version === model.version
      ? html('span', {class: 'good'}, 'served')
      : html('button', {onclick: () => rollBack(model.name, version.version)}, 'Roll back')];
  show('versions', [model.name, model.version, versions], () =>
    table(['Version', 'Time', 'Examples', 'F1', 'Cause', ''], versions.map(row), 'None is kept.'));
  Object.assign(byId('newest'), {hidden: before === null, onclick: () => turn(null)});
  Object.assign(byId('earlier'), {hidden: versions.length < PAGE, onclick: () => turn(versions.at(-1).version)});
}

/** The learner answers in its turn, so it is asked seldom, and never while a person points at a row. */
export async function showVersions(model) {
  if (shown.name !== model.name) {
    turn(null);
    tell('', '');
  }
  const stale = before === null && shown.learnedVersion !== model.learnedVersion && !byId('versions').matches(':hover');
  if (asking || !(askedAt === 0 || (stale && Date.now() - askedAt > REST_MILLIS))) return;
  asking = true;
  shown = model;
  askedAt = Date.now();
  try {
    draw(model, await board(model.name, before === null ? 'versions' : `versions?before=${before}`));
  } catch (fault) {
    shown = {name: model.name};
    show('versions', fault.message, cause => html('p', {class: 'bad'}, cause));
  } finally {
    asking = false;
  }
}
