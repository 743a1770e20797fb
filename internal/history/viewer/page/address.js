// The page's state, all of which is in its address.

const names = ['q', 'project', 'speaker', 'since', 'until', 'after', 'metric', 'chart', 'session', 'at'];

export const noFilters = { project: '', speaker: '', since: '', until: '', after: '' };
export const noSession = { session: '', at: '' };

export const queryString = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();

export function state() {
  const given = new URLSearchParams(location.search);
  return Object.fromEntries(names.map((name) => [name, given.get(name) ?? '']));
}

export function link(changes) {
  const query = queryString({ ...state(), ...changes });
  return query ? `/?${query}` : '/';
}

// Changes the address without showing anything else.
export const remember = (changes) => history.replaceState(null, '', link(changes));

export function go(address, { replace = false } = {}) {
  const isHere = new URL(address, location).href === location.href;
  history[replace || isHere ? 'replaceState' : 'pushState'](null, '', address);
  dispatchEvent(new Event('addresschange'));
}

export function watchAddress(show) {
  addEventListener('addresschange', show);
  addEventListener('popstate', show);
  addEventListener('click', (event) => {
    const anchor = event.target.closest('a[href^="/"]');
    if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(anchor.href);
  });
}
