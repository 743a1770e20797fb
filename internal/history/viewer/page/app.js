// Shows what the address asks for, and keeps it up to date.
import { state, watchAddress } from './address.js';
import { get, Locked, signIn } from './api.js';
import { narrow, showChart } from './chart.js';
import { showControls, watchControls } from './controls.js';
import { conversationView } from './conversation.js';
import { announce, byId, el, notice, printable, warn } from './dom.js';
import { watchKeys } from './keys.js';
import { isSearch, listView } from './lists.js';

const pollInterval = 2000;

let status = null;
let wasUnanswered = false; // so that the page recovers when the viewer is started again
let view = {};
let shownState = {};
let requests = new AbortController();
let showing = Promise.resolve();
let chartData = null; // kept, since typing does not change it

async function loadDays(project, signal) {
  if (chartData?.project !== project) chartData = { project, days: await get('days', { project }, signal) };
  return chartData.days;
}

function failureView(error) {
  const element = error instanceof Locked
    ? notice('This history is private', 'Run ', el('code', {}, 'gustlock history serve'), ' and open the address that it prints. That address holds a token, which this browser then remembers.')
    : notice('This cannot be shown', error.message, el('br'), el('a', { href: '/' }, 'Show all sessions'));
  return { element, summary: error.message, error };
}

async function render() {
  requests.abort();
  requests = new AbortController();
  const { signal } = requests;
  const now = state();
  showControls(now, status?.projects ?? []);
  byId('view').setAttribute('aria-busy', true);
  const [next, days] = await Promise.all([
    (now.session ? conversationView : listView)(now, signal).catch(failureView),
    now.session ? [] : loadDays(now.project, signal).catch(() => []), // The list will tell what is wrong.
  ]);
  if (signal.aborted) return;

  const focused = document.activeElement;
  view = next;
  document.title = printable([view.title, 'gustlock history'].filter(Boolean).join(' · '));
  document.body.classList.toggle('searching', isSearch(now));
  byId('overview').hidden = Boolean(now.session) || view.error instanceof Locked;
  showChart(now, days);
  byId('view').replaceChildren(view.element);
  byId('view').setAttribute('aria-busy', false);
  announce(view.summary);
  keepPlace(shownState, now, focused);
  shownState = now;
}

// Back from a conversation, the reader is at the row that led to it.
const openedRows = new Map();

function keepPlace(before, now, focused) {
  if (now.session && !before.session) openedRows.set(now.session, `row-${now.at || now.session}`);
  if (['session', 'at', 'after', 'q'].some((name) => before[name] !== now[name])) scrollTo(0, 0);
  if (!focused.isConnected) byId(focused.id)?.focus({ preventScroll: true });
  if (before.session && !now.session && focused !== byId('q')) byId(openedRows.get(before.session))?.focus();
  view.arrive?.();
}

function show() {
  showing = render();
}

async function poll() {
  try {
    const before = status;
    status = await get('status');
    warn(status.warning && `New messages may be missing: ${status.warning}`);
    const hasChanged = wasUnanswered || (before && before.messages !== status.messages);
    wasUnanswered = false;
    if (!hasChanged) return;
    chartData = null;
    await showing;
    if (view.update) await view.update();
    else show();
  } catch (error) {
    if (error.name === 'AbortError') return;
    wasUnanswered = true;
    if (status && !view.error) warn(error.message);
  }
}

async function pollForever() {
  if (!document.hidden && !(view.error instanceof Locked)) await poll();
  setTimeout(pollForever, pollInterval);
}

history.scrollRestoration = 'manual';
watchControls();
await signIn();
await poll();
watchAddress(show);
watchKeys(() => showing);
narrow.addEventListener('change', () => state().session || show());
show();
setTimeout(pollForever, pollInterval);
