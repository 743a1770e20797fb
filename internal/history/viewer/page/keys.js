// The keyboard. What j and k visit has the class "stop".
import { go, link, noSession, state } from './address.js';
import { search } from './controls.js';
import { byId } from './dom.js';

const stops = () => [...document.querySelectorAll('.stop')].filter((stop) => !stop.hidden && !stop.matches('details:not([open]) > article'));

// Reports whether there was anywhere to go.
function move(step) {
  const all = stops();
  const here = all.indexOf(document.activeElement.closest('.stop'));
  const next = here < 0 ? all.find((stop) => stop.getBoundingClientRect().bottom > byId('bar').offsetHeight) : all[here + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: next.offsetHeight > innerHeight / 2 ? 'start' : 'nearest' });
  return Boolean(next);
}

function focusSearch() {
  byId('q').focus();
  byId('q').select();
}

function escape() {
  if (state().session) {
    go(link(noSession));
  } else {
    byId('q').value = '';
    search();
    focusSearch();
  }
}

function actionFor({ key, target }, settled) {
  const inSearch = target === byId('q');
  const inList = !state().session; // In a conversation, the arrows scroll.
  if (key === 'Escape' && (inSearch || !target.matches('input, select'))) return escape;
  if (inSearch && (key === 'ArrowDown' || key === 'Enter')) {
    return async () => {
      search();
      await settled();
      stops()[0]?.focus();
    };
  }
  if (target.matches('input, select')) return null;
  if (key === '/') return focusSearch;
  if (key === 'j' || (key === 'ArrowDown' && inList)) return () => move(1);
  if (key === 'k' || (key === 'ArrowUp' && inList)) return () => move(-1) || (key === 'ArrowUp' && focusSearch());
  if (key === 'Enter' && target.matches('.message')) return () => target.querySelector('.unfold')?.click();
  return null;
}

// settled gives a promise of the view that is on its way.
export function watchKeys(settled) {
  addEventListener('keydown', (event) => {
    // Safari ends a composition before the key that ends it, which only its code gives away.
    if (event.isComposing || event.keyCode === 229 || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actionFor(event, settled);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
