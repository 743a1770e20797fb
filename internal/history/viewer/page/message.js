// One message of a conversation.
import { link } from './address.js';
import { get } from './api.js';
import { button, copyButton, el, facts, marked, warn } from './dom.js';
import { moment, size, speaker } from './format.js';

const textOf = (node) => node.text ?? (node.children ?? []).map(textOf).join('');

function build(node) {
  if (!node.tag) return node.text;
  const children = (node.children ?? []).map(build);
  switch (node.tag) {
    case 'a':
      return el('a', { href: node.href, title: node.href, target: '_blank', rel: 'noopener noreferrer' }, children);
    case 'pre':
      return el('figure', {},
        el('figcaption', {}, el('bdi', {}, node.language), copyButton('the code', textOf(node))),
        el('pre', {}, el('code', {}, children)));
    default:
      return el(node.tag, { class: node.class, start: node.start }, children);
  }
}

// Judged by its text, since what is in a closed thread has no height.
function isLong(body) {
  const text = body.textContent;
  return text.length > 3000 || text.split('\n').length + body.querySelectorAll('p, tr').length > 45;
}

export function messageElement(message, q) {
  const body = el('div', { class: 'body' }, (message.body ?? []).map(build), message.rest && restOffer(message, message.rest, q));
  const article = el('article', { id: `message-${message.id}`, class: `message stop ${message.speaker}`, tabindex: -1 },
    facts(speaker(message), message.model, el('a', { class: 'permalink', href: link({ at: message.id }), title: 'Link to this message' }, moment(message.time))),
    body);
  if (message.rest || isLong(body)) {
    article.append(button('', () => {
      setFolded(article, !article.classList.contains('folded'));
      if (article.classList.contains('folded')) article.scrollIntoView({ block: 'nearest' });
    }, { class: 'unfold' }));
    setFolded(article, true);
    body.addEventListener('focusin', () => setFolded(article, false));
  }
  return article;
}

export function setFolded(article, isFolded) {
  const toggle = article.querySelector('.unfold');
  if (!toggle) return;
  article.classList.toggle('folded', isFolded);
  toggle.textContent = isFolded ? 'Show all' : 'Show less';
  toggle.setAttribute('aria-expanded', !isFolded);
}

// What the server did not render comes as plain text, a piece at a time.
function restOffer(message, rest, q) {
  const load = async () => {
    try {
      const part = await get('text', { session: message.session, message: message.id, offset: rest.offset, q });
      const text = el('p', { class: 'verbatim', tabindex: -1 }, marked(part.spans));
      offer.replaceWith(text, part.rest ? restOffer(message, part.rest, q) : '');
      text.focus({ preventScroll: true });
    } catch (error) {
      warn(error.message);
    }
  };
  const offer = el('div', { class: 'rest' },
    rest.match && el('p', {}, el('span', { class: 'quiet' }, 'Further on: '), marked(rest.match)),
    button(`Show more as plain text (${size(rest.bytes)} left)`, load));
  return offer;
}
