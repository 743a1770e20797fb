// Puts figures, times and names into words.
import { el } from './dom.js';

const exact = new Intl.NumberFormat('en', { maximumFractionDigits: 2 });
const rough = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const number = (n) => (n < 10000 ? exact : rough).format(n);
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
export const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);
export const moment = (time) => el('time', { datetime: time }, moments.format(new Date(time)));

export const tokens = (usage) => usage.inputTokens + usage.outputTokens;
export const credits = (usage) => usage.nanoAiu / 1e9;

export const projectName = (path) => path.split('/').findLast(Boolean) ?? (path || 'No project');
export const project = (path) => el('bdi', { class: 'project', title: path }, projectName(path));

export const speakers = { human: 'You', agent: 'Copilot', subagent: 'Subagent', system: 'System' };

export const speaker = (message) =>
  el('bdi', { class: `speaker ${message.speaker}` }, (message.speaker === 'subagent' && message.subagent) || speakers[message.speaker]);
