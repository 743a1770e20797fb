// The chart of use by day.
import { go, link } from './address.js';
import { button, byId, el } from './dom.js';
import { count, credits, number, tokens } from './format.js';

const metrics = [
  { name: 'messages', label: 'Messages', noun: 'message', of: (day) => day.messages },
  { name: 'tokens', label: 'Tokens', noun: 'token', of: tokens },
  { name: 'credits', label: 'Credits', noun: 'AI credit', of: credits },
];

export const narrow = matchMedia('(max-width: 640px)');

// Days are counted in UTC, where all are equally long.
const shift = (date, days) => new Date(Date.parse(date) + days * 864e5).toISOString().slice(0, 10);
const isDate = (text) => /^[1-8]\d{3}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeZone: 'UTC' });
const dateName = (date) => dates.format(new Date(date));

function lastDayShown(now, latest, span) {
  if (isDate(now.chart)) return now.chart;
  return isDate(now.until) && now.until <= shift(latest, -span) ? now.until : latest;
}

export function showChart(now, days) {
  const chart = byId('chart');
  chart.hidden = days.length === 0;
  if (chart.hidden) return;
  const metric = metrics.find(({ name }) => name === now.metric) ?? metrics[0];
  const span = narrow.matches ? 21 : 60;
  const end = lastDayShown(now, days.at(-1).name, span);
  const values = new Map(days.map((day) => [day.name, metric.of(day)]));
  const shown = Array.from({ length: span }, (_, i) => shift(end, i + 1 - span));
  const peak = Math.max(...shown.map((date) => values.get(date) ?? 0));
  const total = `${count(shown.reduce((sum, date) => sum + (values.get(date) ?? 0), 0), metric.noun)} in ${span} days`;
  const readout = el('span', { class: 'readout quiet' }, total);

  const bar = (date) => {
    if (!values.has(date)) return el('span', { class: 'day idle' });
    const label = `${dateName(date)}: ${count(values.get(date), metric.noun)}`;
    const isChosen = now.since === date && now.until === date;
    const isOutside = date < now.since || (now.until && date > now.until);
    const choice = isChosen ? '' : date;
    const read = () => (readout.textContent = label);
    const fill = el('span');
    fill.style.height = `${(100 * values.get(date)) / (peak || 1)}%`;
    return button(fill, () => go(link({ since: choice, until: choice, after: '' })), {
      id: `day-${date}`, class: isOutside ? 'day outside' : 'day', tabindex: -1,
      'aria-label': label, 'aria-pressed': String(isChosen), onfocus: read, onpointerenter: read,
    });
  };
  const bars = el('div', {
    class: 'bars', role: 'toolbar', 'aria-label': 'Days; choose one to filter by it',
    onkeydown: moveAmongDays, onpointerleave: () => (readout.textContent = total),
  }, shown.map(bar));
  [...bars.querySelectorAll('button')].at(-1)?.setAttribute('tabindex', 0);

  const choose = (one) => button(one.label, () => go(link({ metric: one.name }), { replace: true }), { id: `metric-${one.name}`, 'aria-pressed': String(one === metric) });
  const turn = (id, sign, label, by, disabled) => button(sign, () => go(link({ chart: shift(end, by) }), { replace: true }), { id, 'aria-label': label, disabled });
  chart.replaceChildren(
    el('header', {}, el('h2', {}, 'Use by day'), readout, el('div', { class: 'switch', role: 'group', 'aria-label': 'What to chart' }, metrics.map(choose))),
    el('div', { class: 'peak quiet' }, number(peak)),
    bars,
    el('div', { class: 'axis quiet' },
      el('span', {}, turn('earlier-days', '‹', 'Earlier days', -span, shown[0] <= days[0].name), dateName(shown[0])),
      el('span', {}, dateName(end), turn('later-days', '›', 'Later days', span, end >= days.at(-1).name))),
  );
}

function moveAmongDays(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const days = [...event.currentTarget.querySelectorAll('button')];
  days[days.indexOf(event.target) + step]?.focus();
}
