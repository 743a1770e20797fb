// What a session was and did, above its messages.
import { link, noSession } from './address.js';
import { copyButton, el, facts } from './dom.js';
import { count, credits, moment, number, project } from './format.js';

const figure = (name, value) => value && el('div', {}, el('dt', {}, name), el('dd', {}, value));

const listing = (id, title, lines) => lines.length > 0 &&
  el('details', { id }, el('summary', {}, title), el('ul', {}, lines.map((line) => el('li', {}, line))));

export function sessionSummary(session) {
  const { usage } = session;
  const files = (session.files ?? []).map((file) => (file.startsWith(`${session.project}/`) ? file.slice(session.project.length + 1) : file));
  const commands = session.commands ?? [];
  return el('header', { class: 'session' },
    el('nav', { 'aria-label': 'Conversation' },
      el('a', { id: 'back', href: link(noSession) }, '← Back to the list'),
      el('a', { id: 'end', href: link({ at: session.last }) }, 'Last message ↓')),
    el('div', { class: 'card' },
      el('h1', { dir: 'auto' }, session.title),
      facts(project(session.project), session.branch, session.models?.join(', '), moment(session.started)),
      el('dl', {},
        figure('Messages', number(session.messages)),
        figure('Tokens in', usage.inputTokens && number(usage.inputTokens)),
        figure('Tokens out', usage.outputTokens && number(usage.outputTokens)),
        figure('AI credits', usage.nanoAiu && number(credits(usage))),
        figure('Premium requests', usage.premiumRequests && number(usage.premiumRequests))),
      listing('files', `${count(files.length, 'file')} changed`, files),
      listing('commands', `${count(commands.length, 'command')} run`, commands),
      session.resumable && el('div', { class: 'resume' }, el('code', {}, session.resume), copyButton('the command that resumes this session', session.resume)),
      session.resume && !session.resumable && el('p', { class: 'quiet' }, 'Copilot no longer has this session’s log, so it cannot be resumed.'),
      session.damaged && el('p', { class: 'quiet' }, `${count(session.damaged, 'part')} of its log could not be read.`)));
}
