'use strict';

// Words, figures and the small elements that the rest of the page is made of.

const TERMS = {
  generator: 'The five middle bytes of an ObjectId. Each process draws its own when it starts, so a generator is usually one process.',
  origin: 'Who made the id.',
  client: 'The driver or the application made the id, and sent it with the document.',
  proxy: 'oidproxy added the id to a document that came without one.',
  server: 'MongoDB made the id. For a plain insert it does not tell the client which.',
  none: 'Time-series documents get no id.',
  unknown: 'The source does not show who made these ids.',
  late: 'An id is late if a higher one reached its namespace first. A reader that pages by _id may already be past it.',
  inversion: 'An id that is lower than the one that came just before it.',
  missed: 'Documents that became visible below the _id that a reader had already passed, so that its next query skips them. A document counts once for each reader that skips it.',
  position: 'The _id above which a reader last asked for documents. One that becomes visible below this line is lost to it, unless it asks again from lower down.',
  lag: 'How far behind the present a reader that pages by _id had to stay to lose nothing.',
  offset: "The generator's clock minus the clock that timed its ids' arrival. Below zero, the clock is slow or the ids wait before they are sent.",
  wrap: 'The last three bytes of an id count up, and begin again at 000000 after ffffff. Newer ids then sort first within that second.',
};

/** Shows the characters that would hide in a name or reverse it, as the text report does. */
const printable = text => text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
  found => found.split('').map(unit => '\\u' + unit.charCodeAt(0).toString(16).padStart(4, '0')).join(''));

/** Replaces an element's children. Strings become text, never markup, and what is false is left out. */
function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean)
    .map(child => (typeof child === 'string' ? printable(child) : child)));
  return element;
}

/** An element from "tag.class", its properties if it has any, and its children. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.includes('-') || name === 'role') element.setAttribute(name, value); else element[name] = value;
    }
  }
  return fill(element, children);
}

const joined = (items, separator) => items.map((item, i) => [i > 0 && separator, item]);
const number = value => value.toLocaleString('en-US');
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
const unknown = () => make('span.unknown', 'unknown');

/** A browser would break a date or an option at its hyphens. */
const unbroken = text => text.split(/(\d{4}-\d\d-\d\d|--[a-z][a-z-]{0,22})/).map((part, i) => (i % 2 ? make('span.whole', part) : part));

/** Never rounds a few down to none, or most up to all. */
function percent(part, whole) {
  const share = 100 * part / whole;
  return share > 0 && share < 0.1 ? '<0.1%' : share > 99.9 && share < 100 ? '>99.9%' : share.toFixed(1) + '%';
}

const stamp = time => new Date(time).toISOString().replace('T', ' ');
const moment = time => stamp(time).slice(0, 19) + ' UTC';
const exactly = time => stamp(time).slice(0, 23) + ' UTC';

function period(from, to, digits = 19) {
  const [start, end] = [from, to].map(time => stamp(time).slice(0, digits));
  return (start === end ? start : `${start} to ${end.replace(start.slice(0, 11), '')}`) + ' UTC';
}

function span(seconds, digits = 1) {
  const [, size, unit] = [[63115200, 31557600, 'years'], [172800, 86400, 'days'], [7200, 3600, 'h'], [120, 60, 'min'], [0, 1, 's']]
    .find(([from]) => Math.abs(seconds) >= from);
  return `${number(Number((seconds / size).toFixed(digits)) + 0).replace('-', '−')} ${unit}`;
}

const signedSpan = seconds => (seconds >= 0.05 ? '+' : '') + span(seconds);

const idSeconds = id => parseInt(id.slice(0, 8), 16);
const idCounter = id => parseInt(id.slice(18), 16);

/** One bubble serves terms and charts. As a popover it also shows above a dialog. */
const bubble = document.body.appendChild(make('div.bubble', { popover: 'manual', role: 'tooltip' }));

function showBubble(left, top, ...content) {
  fill(bubble, content);
  bubble.hidePopover();
  bubble.showPopover();
  const below = top + 14 + bubble.offsetHeight < innerHeight;
  bubble.style.left = Math.max(8, Math.min(left, document.documentElement.clientWidth - bubble.offsetWidth - 8)) + 'px';
  bubble.style.top = (below ? top + 14 : top - 26 - bubble.offsetHeight) + 'px';
}

const hideBubble = () => bubble.hidePopover();
addEventListener('keydown', event => event.key === 'Escape' && hideBubble());
addEventListener('wheel', hideBubble, { passive: true });
addEventListener('touchmove', hideBubble, { passive: true });

/** A word that explains itself to the pointer, the keyboard and the finger. */
function term(name, label = name) {
  const explain = ({ currentTarget }) => {
    const { left, bottom } = currentTarget.getBoundingClientRect();
    showBubble(left, bottom - 8, TERMS[name]);
  };
  return make(label === '?' ? 'button.term.mark' : 'button.term', {
    'aria-label': label === '?' ? `What "${name}" means` : label,
    'aria-description': TERMS[name],
    onpointerenter: explain,
    onfocus: explain,
    onclick: explain,
    onpointerleave: hideBubble,
    onblur: hideBubble,
  }, label);
}

/** Copies the text. A page served over plain HTTP has no navigator.clipboard, and copies the element that shows it. */
function copyButton(text, what, shown) {
  const button = make('button.copy', { 'aria-label': `Copy ${what}`, 'aria-live': 'polite' }, 'Copy');
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      fill(button, 'Copied');
    } catch {
      getSelection().selectAllChildren(shown);
      fill(button, document.execCommand('copy') ? 'Copied' : 'Selected');
    }
  };
  button.onblur = () => fill(button, 'Copy');
  return button;
}

function command(purpose, line) {
  const code = make('code', unbroken(line));
  return make('div.command', make('span.muted', purpose), make('div', code, copyButton(line, 'the command', code)));
}

function swatch(colour, shape = 'dots') {
  const element = make(`span.swatch.${shape}`);
  element.style.color = `var(${colour})`;
  return element;
}

/**
 * Shows the first of some items, and more on request.
 *
 * @returns a function that takes the items
 */
function paged(container, footer, size, render) {
  return function show(items, shown = size) {
    fill(container, items.slice(0, shown).map(render));
    const more = () => {
      show(items, shown * 4);
      container.children[shown].querySelector('a, button, summary')?.focus();
    };
    fill(footer, items.length > shown
      && [`${number(shown)} of ${number(items.length)} shown. `, make('button', { onclick: more }, 'Show more')]);
  };
}

/**
 * A table that sorts by any column. What is unknown sorts last, either way.
 *
 * columns: [{title, term, figure, wide, value(row), cell(row)}]; a wide one is left out on a narrow screen.
 */
function table(label, columns, rows) {
  const style = column => (column.figure ? '.figure' : '') + (column.wide ? '.wide' : '');
  const body = make('tbody');
  const footer = make('p.muted');
  const show = paged(body, footer, 20, row => make('tr', columns.map(column =>
    make('td' + style(column), column.value(row) === null ? unknown() : (column.cell ?? column.value)(row)))));
  const collator = new Intl.Collator('en');

  function sort(column, heading) {
    const descending = heading.ariaSort ? heading.ariaSort === 'ascending' : column.figure;
    headings.forEach(other => other.removeAttribute('aria-sort'));
    heading.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
    const compare = column.figure ? (a, b) => a - b : collator.compare;
    show(rows.map(row => [column.value(row), row])
      .sort(([a], [b]) => (a === null || b === null ? (a === null) - (b === null) : descending ? compare(b, a) : compare(a, b)))
      .map(([, row]) => row));
  }

  const headings = columns.map((column, i) => make('th' + style(column), { scope: 'col' },
    make('button.sort', { onclick: () => sort(column, headings[i]) }, column.title),
    column.term && term(column.term, '?')));
  show(rows);
  return make('div.card.rows', make('table', { 'aria-label': label }, make('thead', make('tr', headings)), body), footer);
}
