// The list of sessions, and the results of a search.
import { link } from './address.js';
import { get } from './api.js';
import { isFiltered } from './controls.js';
import { el, facts, marked, notice } from './dom.js';
import { count, credits, moment, project, speaker, tokens } from './format.js';

// Sessions have no speaker, so that filter too asks for messages.
export const isSearch = (now) => Boolean(now.q.trim() || now.speaker);

export async function listView(now, signal) {
  const { q, project, speaker, since, until, after } = now;
  const searching = isSearch(now);
  const page = await get(searching ? 'search' : 'sessions', { q, project, speaker, since, until, after }, signal);
  const amount = count(page.items.length, searching ? 'message' : 'session');
  const summary = after ? `${amount}, further back` : page.next ? `The latest ${amount}` : amount;
  const pager = el('nav', { class: 'pager', 'aria-label': 'Pages' },
    after && el('a', { id: 'newest', class: 'button stop', href: link({ after: '' }) }, '← Newest'),
    page.next && el('a', { id: 'older', class: 'button stop', href: link({ after: page.next }) }, 'Older →'));
  const content = page.items.length
    ? [el('h1', { class: 'summary' }, summary), el('ol', { class: 'rows card' }, page.items.map(searching ? resultRow : sessionRow))]
    : [nothingFound(now)];
  return { title: q.trim(), summary, element: el('div', {}, content, pager) };
}

const row = (id, changes, ...content) => el('li', {}, el('a', { id: `row-${id}`, class: 'row stop', href: link(changes) }, content));

function sessionRow(session) {
  const { usage } = session;
  return row(session.id, { session: session.id },
    el('div', { class: 'title', dir: 'auto' }, session.title),
    facts(project(session.project), session.branch, count(session.messages, 'message'),
      tokens(usage) && count(tokens(usage), 'token'), credits(usage) && count(credits(usage), 'AI credit'), moment(session.ended)));
}

const resultRow = (message) => row(message.id, { session: message.session, at: message.id },
  facts(speaker(message), project(message.project), message.branch, moment(message.time)),
  el('div', { class: 'snippet', dir: 'auto' }, marked(message.snippet)));

function nothingFound(now) {
  if (isFiltered(now)) return notice('Nothing found', 'Nothing passes these filters. Try clearing them.');
  if (isSearch(now)) return notice('Nothing found', 'A message must hold every word. Try fewer words, or parts of words.');
  if (now.after) return notice('Nothing older', 'The history goes no further back.');
  return notice('No sessions yet', 'Talk to Copilot CLI, and the conversation will appear here.');
}
