// Builds elements. A string only ever becomes a text node.

export const byId = (id) => document.getElementById(id);

// Characters that would hide themselves or reorder what follows.
const unruly = /[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

export const printable = (text) =>
  text.replace(unruly, (c) => `‹U+${c.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`);

// Attributes and children that are false or missing are left out.
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? '' : value);
  }
  for (const child of children.flat()) {
    if (child) element.append(typeof child === 'string' ? printable(child) : child);
  }
  return element;
}

export const button = (label, onclick, attributes) => el('button', { type: 'button', onclick, ...attributes }, label);

export const marked = (spans) => (spans ?? []).map((span) => (span.match ? el('mark', {}, span.text) : span.text));

// Each fact is isolated, so that right-to-left text cannot change their order.
export const facts = (...items) =>
  el('div', { class: 'facts' }, items.filter(Boolean).map((item) => (typeof item === 'string' ? el('bdi', {}, item) : item)));

export const notice = (title, ...text) => el('div', { class: 'notice card' }, el('h1', {}, title), el('p', {}, ...text));

export function announce(text) {
  byId('announcement').textContent = text;
}

export function warn(text) {
  byId('warning').hidden = !text;
  byId('warning').textContent = printable(text ?? '');
}

export function copyButton(what, text) {
  const copy = button('Copy', async () => {
    copy.textContent = await navigator.clipboard.writeText(text).then(() => 'Copied', () => 'Not allowed');
    announce(copy.textContent);
    setTimeout(() => (copy.textContent = 'Copy'), 2000);
  }, { class: 'copy', 'aria-label': `Copy ${what}` });
  return copy;
}
