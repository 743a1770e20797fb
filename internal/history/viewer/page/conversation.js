// A session's messages, loaded a page at a time in both directions.
import { remember } from './address.js';
import { get } from './api.js';
import { button, byId, el, warn } from './dom.js';
import { count } from './format.js';
import { messageElement, setFolded } from './message.js';
import { sessionSummary } from './summary.js';

const pageSize = 100;
const leadIn = 20; // messages shown before the one that was asked for

export async function conversationView(now, signal) {
  const load = (range) => get('messages', { session: now.session, q: now.q, limit: pageSize, ...range }, signal);
  if (!/^\d*$/.test(now.at)) throw new Error('at must be the number of a message');
  const at = Number(now.at);
  const [session, before, from] = await Promise.all([
    get('session', { session: now.session }, signal),
    at ? load({ before: at, limit: leadIn }) : { items: [] },
    load({ after: at && at - 1 }),
  ]);

  const entries = (page) => page.items.map((message) => ({ message, article: messageElement(message, now.q) }));
  let shown = [...entries(before), ...entries(from)];
  let summary = sessionSummary(session);
  const list = el('div', { class: 'messages' }, arrange(shown));
  const more = (id, label, extend, page) => button(label, () => turn(extend), { id, class: 'more stop', hidden: !page.next });
  const earlier = more('earlier', 'Earlier messages', prepend, before);
  const later = more('later', 'Later messages', append, from);

  async function prepend() {
    const page = await load({ before: shown[0].message.id });
    const added = entries(page);
    earlier.hidden = !page.next;
    show([...added, ...shown]);
    return added.at(-1);
  }

  async function append() {
    const page = await load({ after: shown.at(-1)?.message.id });
    const added = entries(page);
    later.hidden = !page.next;
    if (added.length) show([...shown, ...added]);
    return added[0];
  }

  // Only what changes is moved, so that the reader keeps place, focus and selection.
  function show(all) {
    shown = all;
    placeChildren(list, arrange(shown));
  }

  // One page at a time, or a double click would add the same one twice.
  let isLoading = false;
  async function exclusively(extend) {
    if (isLoading) return undefined;
    isLoading = true;
    try {
      return await extend();
    } finally {
      isLoading = false;
    }
  }

  async function turn(extend) {
    try {
      const next = await exclusively(extend);
      if (!next) return;
      remember({ at: next.message.id });
      const stop = next.article.closest('details:not([open])')?.firstChild ?? next.article;
      stop.focus({ preventScroll: true });
      stop.scrollIntoView({ block: extend === prepend ? 'center' : 'nearest' });
    } catch (error) {
      if (!signal.aborted) warn(error.message);
    }
  }

  async function update() {
    const latest = await get('session', { session: now.session }, signal);
    if (!summary.querySelector('[open], :focus')) summary.replaceWith((summary = sessionSummary(latest)));
    if (later.hidden) await exclusively(append);
  }

  return {
    title: session.title,
    summary: `Conversation of ${count(session.messages, 'message')}`,
    element: el('div', {}, summary, earlier, list, later),
    update,
    arrive: () => at && reveal(byId(`message-${at}`) ?? shown[before.items.length]?.article ?? shown.at(-1)?.article),
  };
}

function reveal(article) {
  if (!article) return;
  article.classList.add('target');
  article.closest('details')?.setAttribute('open', '');
  setFolded(article, false);
  article.focus({ preventScroll: true });
  article.scrollIntoView({ block: article.offsetHeight < innerHeight / 2 ? 'center' : 'start' });
  const match = article.querySelector('mark');
  if (match?.getBoundingClientRect().bottom > innerHeight) match.scrollIntoView({ block: 'center' });
}

// Subagents that work side by side interleave, so each gets one fold for each turn of the user's.
function arrange(entries) {
  const groups = [];
  const folds = new Map();
  for (const entry of entries) {
    const { thread, speaker } = entry.message;
    const key = thread || (speaker === 'system' || speaker === 'subagent' ? speaker : '');
    if (!key) {
      if (speaker === 'human') folds.clear();
      folds.delete('system');
      folds.delete('subagent');
      groups.push(entry.article);
    } else if (folds.has(key)) {
      folds.get(key).push(entry);
    } else {
      folds.set(key, [entry]);
      groups.push(folds.get(key));
    }
  }
  return groups.map((group) => (Array.isArray(group) ? fold(group) : group));
}

function fold(entries) {
  const articles = entries.map((entry) => entry.article);
  const details = articles.find((article) => article.parentElement)?.parentElement ?? el('details', { class: 'thread' }, el('summary', { class: 'stop' }));
  const { thread, speaker, subagent } = entries[0].message;
  const name = thread || speaker === 'subagent' ? `Subagent ${subagent ?? ''}` : 'System';
  const matches = articles.filter((article) => article.querySelector('mark')).length;
  details.firstChild.replaceChildren(el('bdi', {}, name), el('span', {}, count(entries.length, 'message')), matches ? el('mark', {}, `${matches} matching`) : '');
  placeChildren(details, [details.firstChild, ...articles]);
  return details;
}

function placeChildren(parent, children) {
  children.forEach((child, i) => parent.children[i] === child || parent.insertBefore(child, parent.children[i] ?? null));
  while (parent.children.length > children.length) parent.lastChild.remove();
}
