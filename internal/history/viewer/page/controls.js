// The search box and the filters.
import { go, link, noFilters, noSession, state } from './address.js';
import { byId, el } from './dom.js';
import { projectName, speakers } from './format.js';

const filters = ['project', 'speaker', 'since', 'until'];
const typingPause = 90;
let typing = 0;

export const isFiltered = (now) => filters.some((name) => now[name]);

// Searches for what is in the box. The keys of one query share a step of the browser's history.
export function search() {
  clearTimeout(typing);
  typing = 0;
  const now = state();
  const q = byId('q').value;
  if (q !== now.q || now.session) go(link({ ...noSession, q, after: '' }), { replace: Boolean(q && now.q && !now.session) });
}

export function watchControls() {
  const searchSoon = (event) => {
    clearTimeout(typing);
    typing = event.isComposing ? -1 : setTimeout(search, typingPause);
  };
  byId('q').addEventListener('input', searchSoon);
  byId('q').addEventListener('compositionend', searchSoon);
  byId('speaker').append(el('option', { value: '' }, 'Anyone'), ...Object.entries(speakers).map(([value, name]) => el('option', { value }, name)));
  for (const name of filters) {
    const control = byId(name);
    // A date changes with each digit of its year.
    control.addEventListener('change', () => go(link({ [name]: control.value, after: '' }), { replace: control.type === 'date' && Boolean(state()[name]) }));
  }
}

// A control that already has its value is left alone, or it would lose its caret.
function setValue(name, value) {
  if (byId(name).value !== value) byId(name).value = value;
}

export function showControls(now, projects) {
  const paths = [...new Set([...projects, now.project])].filter(Boolean);
  const menu = byId('project');
  if ([...menu.options].map((option) => option.value).join('\n') !== ['', ...paths].join('\n') || !menu.length) {
    const sameName = Map.groupBy(paths, projectName);
    const option = (path) => el('option', { value: path }, sameName.get(projectName(path)).length > 1 ? path : projectName(path));
    menu.replaceChildren(el('option', { value: '' }, 'All projects'), ...paths.map(option));
  }
  if (!typing) setValue('q', now.q);
  for (const name of filters) setValue(name, now[name]);
  byId('clear').hidden = !isFiltered(now);
  byId('clear').href = link(noFilters);
}
