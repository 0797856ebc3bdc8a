const data = JSON.parse(document.getElementById('data').textContent);
const COLOURS = 8;

/** Shows the characters that would hide in a name or reverse it, as the text report does. */
const printable = text => text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
  found => found.split('').map(unit => '\\u' + unit.charCodeAt(0).toString(16).padStart(4, '0')).join(''));

/** An element from "tag.class" and its children. Strings become text, never markup. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean).map(child => (typeof child === 'string' ? printable(child) : child)));
  return element;
}

const number = value => value.toLocaleString('en-US');
const percent = (part, whole) => (100 * part / whole).toFixed(1) + '%';
const moment = time => new Date(time).toISOString().slice(0, 19).replace('T', ' ');
const tally = counts => Object.entries(counts).filter(([, n]) => n).map(([name, n]) => `${number(n)} ${name}`).join(', ');

function span(seconds) {
  const [size, unit] = [[172800, 86400, 'd'], [7200, 3600, 'h'], [120, 60, 'min'], [0, 1, 's']]
    .find(([from]) => Math.abs(seconds) >= from).slice(1);
  return `${Number((seconds / size).toFixed(2)) + 0} ${unit}`;
}

const countAxis = {
  least: 8,
  format: (value, [low, high]) => (high - low >= 1e5
    ? value.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 4 }) : number(value)),
};
const timeAxis = {
  least: 1,
  steps: CLOCK_STEPS,
  format(value, [low, high]) {
    const text = new Date(Math.round(value * 1000)).toISOString();
    return high - low > 3 * 86400 ? text.slice(0, 10) : high - low < 4 ? text.slice(14, 21) : text.slice(11, 19);
  },
};
const spanAxis = { least: 1, steps: CLOCK_STEPS, format: span };
const counterAxis = {
  least: 16,
  steps: Array.from({ length: 24 }, (unused, bits) => 2 ** bits),
  format: value => (value < 0 ? '' : Math.min(value, 0xffffff).toString(16).padStart(6, '0')),
};

const generators = new Map(data.generators.map(({ row }, i) => [row.generator, { row, colour: i < COLOURS ? `--c${i}` : '--other' }]));
const colourOf = name => generators.get(name)?.colour ?? '--other';

function senderOf(name) {
  const row = generators.get(name)?.row;
  return !row || row.origin === 'unknown' ? '' : row.origin === 'client' ? row.apps.join(', ') : row.origin;
}

function swatch(colour, shape = '') {
  const element = make('span.swatch' + shape);
  element.style.background = `var(${colour})`;
  return element;
}

function dot([, millis, id, generator], x, y) {
  const arrived = data.timed ? `arrived ${new Date(millis).toISOString().slice(11, 23)}` : '';
  return { x, y, colour: colourOf(generator), tip: () => [id, printable(senderOf(generator)), arrived].filter(Boolean).join('\n') };
}

function figure(title, note, plot) {
  const canvas = make('canvas');
  canvas.setAttribute('role', 'img');
  const caption = make('figcaption', title, make('span', note));
  canvas.setAttribute('aria-label', caption.textContent);
  chart(canvas, plot);
  return make('figure', caption, canvas);
}

/** Each id's place by _id against its place by arrival: ids in order lie on the diagonal, and late ones below it. */
function orderPlot(points, readers) {
  const sorted = points.map(point => point[2]).sort();
  const placeById = id => {
    let low = 0;
    for (let high = sorted.length - 1; low < high;) {
      const middle = (low + high) >> 1;
      if (sorted[middle] < id) low = middle + 1; else high = middle;
    }
    return points[low][0];
  };
  return {
    dots: points.map(point => dot(point, point[0], placeById(point[2]))),
    lines: Object.values(readers).map(positions => ({
      colour: '--ink',
      steps: true,
      points: positions.map(([place, bound]) => ({ x: place, y: placeById(bound) })),
    })),
    x: countAxis,
    y: countAxis,
  };
}

function closeUp(points) {
  const start = points[0][0];
  return figure('Close-up of the most mixed stretch', `Every write from id number ${number(start + 1)} on`,
    orderPlot(points.map(([place, ...others]) => [place - start, ...others]), {}));
}

function riskFigure({ lag, documents }) {
  const points = lag.atRisk.map(risk => ({
    x: risk.lagSeconds,
    y: 100 * risk.documents / documents,
    colour: '--warning',
    tip: () => `${span(risk.lagSeconds)} behind: ${number(risk.documents)} documents`,
  }));
  return figure('Loss against lag', 'The most that a reader so far behind could lose', {
    dots: points,
    lines: [{ points, colour: '--warning', fill: true }],
    x: spanAxis,
    y: { least: 0.001, format: value => Number(value.toPrecision(3)) + '%' },
  });
}

function legend({ points, readers }) {
  const present = new Set(points.map(point => point[3]));
  const named = [...generators.keys()].slice(0, COLOURS).filter(name => present.has(name));
  return make('div.legend',
    named.map(name => make('span', swatch(colourOf(name)), make('code', name), ' ' + senderOf(name))),
    present.size > named.length && make('span', swatch('--other'), 'other generators'),
    Object.keys(readers).map(name => make('span', swatch('--ink', '.line'), `position of reader ${name}`)));
}

function namespace({ row, causes, lag, plot }) {
  const stat = (value, label) => make('div', make('b', value), make('span', label));
  const drawn = plot?.points.length > 1;
  const sampled = drawn && plot.points.length <= plot.points.at(-1)[0];
  return make('section.card',
    (data.timed || data.namespaceCount > 1) && make('h3', row.ns),
    make('div.figures',
      stat(number(row.documents), data.timed ? `documents: ${tally(row.origins)}` : 'ids'),
      stat(number(row.inversions), 'inversions'),
      stat(percent(row.late, row.documents), 'late'),
      data.timed && stat(span(row.lag?.seconds ?? 0), 'lag that a reader needs')),
    row.late > 0 && make('p', `Late ids: ${tally(causes)}.`),
    data.timed && make('p', lag),
    make('div.charts',
      drawn && figure('Id order (up) against arrival order',
        `${sampled ? `A sample of ${number(plot.points.length)} ids` : 'Every id'}; late ones fall below the diagonal`,
        orderPlot(plot.points, plot.readers)),
      drawn && row.late > 0 && plot.closeUp.length < plot.points.length
        && closeUp(plot.closeUp),
      row.lag && riskFigure(row)),
    drawn && legend(plot));
}

function generatorTable() {
  const columns = [
    ['Generator', '', row => [swatch(colourOf(row.generator)), make('code', row.generator)]],
    data.timed && ['Origin', '', row => row.origin],
    data.timed && ['Application', '', row => row.apps.join(', ')],
    data.timed && ['Driver', '', row => row.drivers.join(', ')],
    data.timed && ['Addresses', '', row => row.addresses.join(', ')],
    ['Ids', '.number', row => number(row.count)],
    data.timed && ['Clock offset', '.number', row => (row.clockOffsetSeconds === null ? '' : span(row.clockOffsetSeconds))],
    ['Wraps', '.number', row => number(row.wraps)],
  ].filter(Boolean);
  return make('div.card.scroll', make('table',
    make('tr', columns.map(([title, style]) => make('th' + style, title))),
    data.generators.map(({ row }) => make('tr', columns.map(([, style, cell]) => make('td' + style, cell(row)))))));
}

function generatorCharts() {
  const drawn = data.generators.filter(({ plot }) => plot?.points.length > 1);
  const along = point => (data.timed ? point[1] / 1000 : point[0]);
  const offset = point => parseInt(point[2].slice(0, 8), 16) - point[1] / 1000;
  const counters = drawn.map(({ row, plot }) => figure(
    [swatch(colourOf(row.generator)), make('code', row.generator), ' ' + senderOf(row.generator)],
    row.wraps ? `Counter; a dashed line marks ${row.wraps > 1 ? 'each' : 'the'} wrap` : 'Counter', {
      dots: plot.points.map(point => dot(point, along(point), parseInt(point[2].slice(18), 16))),
      marks: plot.wraps.map(along),
      x: data.timed ? timeAxis : countAxis,
      y: counterAxis,
    }));
  return drawn.length > 0 && make('div.card',
    data.timed && figure('Clock offsets', 'The time in an id minus its arrival, UTC. A right clock stays between -1 s and 0.', {
      dots: drawn.flatMap(({ plot }) => plot.points.map(point => dot(point, along(point), offset(point)))),
      x: timeAxis,
      y: spanAxis,
    }),
    make('div.charts.small', counters));
}

function finding({ kind, severity, subject, count, first, last, examples, apps, evidence, advice }) {
  const period = moment(first) === moment(last) ? moment(first) : `${moment(first)} to ${moment(last).replace(moment(first).slice(0, 11), '')}`;
  return make(`article.card.finding.${severity}`,
    make('h3', make('span.badge', severity), kind, make('span.muted', subject)),
    make('p', evidence),
    make('p', make('b', 'What to do: '), advice.split('`').map((part, i) => (i % 2 ? make('code', part) : part))),
    make('p.muted', `Count ${number(count)}, ${period} UTC`, apps.length > 0 && `; concerns ${apps.join(', ')}`),
    make('p.muted.examples', examples.map(id => make('code', id))));
}

const rest = (shown, all, noun) => all > shown.length
  && make('p.muted', `And ${number(all - shown.length)} smaller ${noun}; the JSON report has them all.`);
const tone = data.findings.find(({ severity }) => severity !== 'info')?.severity ?? 'fine';

document.querySelector('main').append(make('div',
  make(`header.card.${tone}`, make('div.brand', 'oidproxy report'), make('h1', data.verdict), make('p.muted', data.scope)),
  data.namespaces.length > 0 && [make('h2', data.timed ? 'Namespaces' : 'Order'), ...data.namespaces.map(namespace)],
  rest(data.namespaces, data.namespaceCount, 'namespaces'),
  data.generators.length > 0 && [make('h2', 'Generators'), generatorTable(), generatorCharts()],
  rest(data.generators, data.generatorCount, 'generators'),
  data.seals !== null && [make('h2', 'Seals'), make('p', data.seals)],
  make('h2', 'Findings'),
  data.findings.length ? data.findings.map(finding) : make('p', 'None.'),
  data.limits.length > 0 && [make('h2', 'Limits reached'), ...data.limits.map(limit => make('p', limit))],
  make('p.muted', 'Drag across a chart to zoom in, and double-click it to go back.')));
