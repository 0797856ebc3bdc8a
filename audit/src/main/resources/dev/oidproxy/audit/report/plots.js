
// The four kinds of chart: order, loss against lag, clocks and counters.

const DAY = 86400;
const TIME_STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600,
  7200, 10800, 21600, 43200, ...[1, 2, 7, 14, 30, 90, 180, 365, 730, 1825, 3650, 18250].map(days => days * DAY)];
const READER_COLOURS = ['--r0', '--r1', '--r2', '--r3'];
const READER_DASHES = [[], [6, 3], [2, 3]];

const timeAxis = title => ({
  title,
  least: 0.02,
  steps: TIME_STEPS,
  space: 84,
  size: 38,
  between: (low, high) => period(low * 1000, high * 1000, high - low < 10 ? 23 : 19),
  format(value, step, previous) {
    const [date, time] = stamp(Math.round(value * 1000)).split(' ');
    const newDay = previous === undefined || Math.floor(previous / DAY) !== Math.floor(value / DAY);
    return step >= DAY ? date : time.slice(0, step < 0.1 ? 12 : step < 1 ? 10 : step < 60 ? 8 : 5) + (newDay ? '\n' + date : '');
  },
});
const placeAxis = {
  title: 'Place in the order in which the ids were read',
  least: 8,
  between: (low, high) => `ids ${number(Math.max(1, Math.ceil(low)))} to ${number(Math.floor(high))}`,
  format: value => (value < 0 ? '' : number(value)),
};
const percentAxis = title => ({ title, least: 0.01, format: value => (value < 0 || value > 100 ? '' : Number(value.toFixed(3)) + '%') });
const spanAxis = title => ({
  title,
  least: 0.5,
  steps: TIME_STEPS,
  between: (low, high) => `${span(Math.max(0, low), 2)} to ${span(high, 2)}`,
  format: value => span(value, 2),
});
const counterAxis = {
  title: 'Counter, in hex',
  least: 16,
  steps: Array.from({ length: 25 }, (unused, bits) => 2 ** bits),
  format: value => (value < 0 || value > 2 ** 24 ? '' : Math.min(value, 0xffffff).toString(16).padStart(6, '0')),
};
const arrivalAxis = data.timed ? timeAxis('Arrival (UTC)') : placeAxis;

const along = ([place, millis]) => (data.timed ? millis / 1000 : place + 1);

const dotSize = ({ length }) => (length > 1200 ? 3 : length > 400 ? 3.5 : length > 50 ? 4.5 : 6.5);

function dot([, millis, id, generator], x, y) {
  return { x, y, id, tip: () => [id, senderOf(generator), data.timed && `arrived ${exactly(millis)}`] };
}

/** A series and a legend entry for each colour. Those without a colour of their own share one, and lie beneath. */
function byGenerator(points, colours, toDot, note = () => '') {
  const used = [...new Set(colours.values())].reverse();
  const named = [...colours].filter(([, colour]) => colour !== '--other');
  return {
    series: used.map(colour => ({
      shape: 'dots',
      colour,
      size: dotSize(points),
      points: points.filter(point => colours.get(point[3]) === colour).map(toDot),
    })),
    legend: [
      named.map(([name, colour]) => make('span', swatch(colour), generatorButton(name), ' ', senderOf(name), note(name))),
      colours.size > named.length && make('span', swatch('--other'),
        choice.app ? 'other generators' : count(colours.size - named.length, 'other generator'))],
  };
}

/** The generators of some points: the faulty, then the busiest. Those of another application than the chosen are grey. */
function coloursOf(points) {
  const rank = name => (generators.has(name) ? generators.get(name).index - hasFault(generators.get(name)) * generators.size : Infinity);
  const names = [...new Set(points.map(point => point[3]))].sort((a, b) => rank(a) - rank(b));
  const colours = palette(names.filter(name => !choice.app || generators.get(name)?.apps.includes(choice.app)));
  return new Map([...colours, ...names.filter(name => !colours.has(name)).map(name => [name, '--other'])]);
}

/** Gives an id's rank among some others, from 0 to 100. One that is not among them lies between its neighbours. */
function ranking(ids) {
  const sorted = [...new Set(ids)].sort();
  return id => {
    let low = 0;
    for (let high = sorted.length; low < high;) {
      const middle = (low + high) >> 1;
      if (sorted[middle] < id) low = middle + 1; else high = middle;
    }
    return 100 * (sorted[low] === id ? low : low - 0.5) / Math.max(1, sorted.length - 1);
  };
}

function lostDot([millis, id, unnamed, , , certain], reader, y) {
  const what = unnamed ? `${count(unnamed, 'document')} whose ids the server made` : id;
  return {
    x: millis / 1000,
    y,
    id: unnamed ? null : id,
    tip: () => [what, `${certain ? 'missed' : 'possibly missed'} by ${reader}`, `written ${exactly(millis)}`],
  };
}

/** A namespace's readers, each with its line's style and the finding on what it missed. Those that missed most come first. */
function readersOf(row) {
  const missedBy = name => row.findings.find(finding => finding.kind === 'missed_by_reader' && finding.reader === name);
  return row.plot.whole.readers
    .filter(reader => reader.lost.length > 0 || row.pollers.includes(reader.name))
    .map(({ name, lost }) => ({ name, finding: missedBy(name), marks: lost.reduce((sum, [, , unnamed]) => sum + (unnamed || 1), 0) }))
    .sort((a, b) => (b.finding?.count ?? b.marks) - (a.finding?.count ?? a.marks))
    .map((reader, i) => ({ ...reader, colour: READER_COLOURS[i % READER_COLOURS.length], dash: READER_DASHES[i % READER_DASHES.length] }));
}

/** Every reader's position, and the losses of the marked one: those of several would hide each other. */
function orderChart({ points, readers }, { colours, styles, marked }, heading) {
  const marksOf = name => readers.find(reader => reader.name === name);
  const rankOf = ranking(points.length > 1 ? points.map(point => point[2])
    : readers.flatMap(reader => [...reader.lost, ...reader.positions].map(mark => mark[1])));
  const dots = byGenerator(points, colours, point => dot(point, along(point), rankOf(point[2])));
  const losses = (certain, shape, alpha) => ({
    shape,
    colour: '--lost',
    size: 2.1 * dotSize(points),
    alpha,
    points: (marksOf(marked)?.lost ?? []).filter(lost => lost[5] === certain).map(lost => lostDot(lost, marked, rankOf(lost[1]))),
  });
  const lines = styles.map(({ name, colour, dash }) => ({
    shape: 'steps',
    colour,
    dash,
    width: name === marked ? 2 : 1,
    points: marksOf(name).positions.map(([millis, bound]) => ({
      x: millis / 1000,
      y: rankOf(bound),
      // With no ids to draw, the positions are what sets the chart's range.
      tip: points.length === 0 && (() => [name, `asked for ids above ${bound}`, exactly(millis)]),
    })),
  }));
  return {
    legend: dots.legend,
    figure: chart({
      ...heading,
      series: [losses(true, 'dots', 1), losses(false, 'rings', 0.7), ...dots.series, ...lines.reverse()],
      x: arrivalAxis,
      y: percentAxis('Rank by _id, from lowest to highest'),
    }),
  };
}

const hasOrderChart = row => Boolean(row.plot)
  && (row.plot.whole.points.length > 1 || row.plot.whole.readers.some(reader => reader.lost.length > 0));

function readerPicker(row, styles, marked, onchange) {
  const tally = ({ certain, possible }) => [
    certain > 0 && `${number(certain)} missed`, possible > 0 && `${number(possible)} possibly`];
  return make('fieldset.readers',
    make('legend', styles.length > 1 ? "Each line is a reader's " : "The line is the reader's ", term('position'), '. ',
      make('span.whole', swatch('--lost'), 'missed'), ' and ', make('span.whole', swatch('--lost', 'rings'), 'possibly missed'), ' by:'),
    styles.map(({ name, colour, dash, finding }) => make('label',
      make('input', { type: 'radio', name: `reader-${row.index}`, checked: name === marked, onchange: () => onchange(name) }),
      swatch(colour, 'steps' + ['', '.dashed', '.dotted'][READER_DASHES.indexOf(dash)]), name,
      finding && [' ', make('b.fault.whole', tally(finding.details).filter(Boolean).join(', '))])),
    row.pollers.length > styles.length && make('span.muted', `${count(row.pollers.length - styles.length, 'more reader')} not drawn`));
}

/** The charts of a namespace's order, with their legend and the choice of a reader. */
function orderCharts(row) {
  const { whole, closeUp, skipped } = row.plot;
  const drawn = whole.points.length;
  const styles = readersOf(row);
  const colours = coloursOf(whole.points.concat(closeUp?.points ?? []));
  const memories = [{}, {}];
  const figures = make('div.charts');
  const legend = make('div.legend');
  const sample = drawn < row.compared ? `A sample of ${number(drawn)} ids` + (skipped > 0 ? `, after the first ${number(skipped)}` : '') : 'Every id';

  function draw(marked) {
    const view = { colours, styles, marked };
    const reader = styles.find(({ name }) => name === marked);
    const all = orderChart(whole, view, {
      anchor: `order-${row.index}`,
      title: 'Order of ids',
      caption: [
        drawn === 0 ? 'Only the readers and what they missed: the ids themselves are not known.'
          : [`${sample}. A dot is `, term('late'), ' if any dot to its left is higher.'],
        reader?.marks < reader?.finding?.count && ' Only a sample of the losses is marked.'],
      memory: memories[0],
    });
    const close = closeUp && orderChart(closeUp, view, {
      title: 'Close-up',
      caption: `Every write of ${closeUp.readers.some(reader => reader.lost.length) ? 'a stretch with losses' : 'the most mixed stretch'}; a batch shows as its two ends.`,
      memory: memories[1],
    });
    fill(figures, all.figure, close?.figure);
    fill(legend, all.legend);
  }

  const wanted = ({ name }) => name === choice.readers.get(row.ns);
  const ofChosenApp = ({ name }) => choice.app && name.startsWith(`${choice.app} on `);
  const marked = (styles.find(wanted) ?? styles.find(ofChosenApp) ?? styles[0])?.name;
  draw(marked);
  return make('div.order', figures, legend, styles.length > 0 && readerPicker(row, styles, marked, name => {
    choice.readers.set(row.ns, name);
    draw(name);
    sweepCharts();
  }));
}

function riskChart({ lag, documents }) {
  const points = lag.atRisk.map(risk => ({
    x: risk.lagSeconds,
    y: 100 * risk.documents / documents,
    tip: () => [`${span(risk.lagSeconds, 2)} behind`, `up to ${count(risk.documents, 'document')} lost`],
  }));
  return chart({
    title: 'Loss against lag',
    caption: ['The most that a reader could have lost with a shorter ', term('lag'), '.'],
    series: [{ shape: 'area', colour: '--warning', size: 5, points }],
    x: { ...spanAxis('Lag behind the present'), least: 0.05, space: 50, size: 38, format: value => (value < 0 ? '' : span(value, 2)) },
    y: percentAxis('Documents at risk'),
  });
}

const hasWrongClock = row => row.worstClockOffsetSeconds !== null || row.findings.some(finding => CLOCK_KINDS.includes(finding.kind));

/** Every generator with a wrong clock, however quiet, and the busiest of the others. */
function clockChart(rows) {
  const plotted = rows.filter(row => row.plot);
  const wrong = plotted.filter(hasWrongClock);
  const hasUsableTimes = row => row.plot.points.every(([place]) => place >= 0);
  const drawn = [...wrong, ...plotted.filter(row => !hasWrongClock(row) && hasUsableTimes(row)).slice(0, 12)];
  const faulty = rows.filter(hasWrongClock).length;
  const points = drawn.flatMap(row => row.plot.points);
  if (!data.timed || points.length < 2) return null;
  const colours = palette(drawn.map(row => row.generator));
  const offset = ([, millis, id]) => idSeconds(id) - millis / 1000;
  const toDot = point => dot(point, along(point), offset(point));
  const unnamed = new Set(wrong.map(row => row.generator).filter(name => colours.get(name) === '--other'));
  unnamed.forEach(name => colours.delete(name));
  const dots = byGenerator(points, colours, toDot, name => hasWrongClock(generators.get(name)) && [' ', offsetCell(generators.get(name))]);
  const far = points.some(point => Math.abs(offset(point)) > 120);
  // A generator none of whose ids was stored has no points.
  const atFault = faulty === 0 ? '' : wrong.length === faulty ? 'every clock at fault, and '
    : `${number(wrong.length)} of ${count(faulty, 'clock')} at fault, and `;
  const spans = [10, 600, 43200, 30 * DAY, 3652.5 * DAY];
  return chart({
    anchor: 'clocks',
    title: 'Clock offsets',
    caption: 'The time in an id minus its arrival. Ids hold whole seconds, so a right clock stays in the band from −1 s to 0. '
      + (drawn.length === rows.length ? '' : `Drawn: ${atFault}${number(drawn.length - wrong.length)} `
        + `of ${count(rows.length - faulty, faulty > 0 ? 'other generator' : 'generator')}. `)
      + (far ? 'The scale shrinks away from 0.' : ''),
    series: [
      { shape: 'band', colour: '--other', points: extent(points.map(along), 2).map(x => ({ x, y: -1 })) },
      ...dots.series,
      { shape: 'dots', colour: '--lost', points: points.filter(point => unnamed.has(point[3])).map(toDot) }],
    legend: [dots.legend, unnamed.size > 0 && make('span', swatch('--lost'), `${count(unnamed.size, 'more clock')} at fault`)],
    x: arrivalAxis,
    y: { ...spanAxis('Clock offset: above 0 is fast, below −1 s is slow'), size: far ? 72 : 52, arcsinh: far,
      splits: far && [...spans.map(value => -value).reverse(), 0, ...spans] },
    height: 220,
  });
}

const hasCounterChart = row => row.plot?.points.length > 1;

function counterChart(row, anchor) {
  // Places are counted within a namespace, so they cannot order the ids of several.
  const byPlace = !data.timed && row.namespaces.length === 1;
  const toDot = point => dot(point, byPlace ? along(point) : point[1] / 1000, idCounter(point[2]));
  const cloned = row.findings.some(finding => finding.kind === 'cloned_generator');
  return chart({
    anchor,
    title: [generatorButton(row.generator), ' ', senderOf(row.generator)],
    caption: cloned ? 'A single process would draw one rising line.'
      : row.wraps > 0 ? ['A ring marks ', row.wraps > 1 ? 'each ' : 'the ', term('wrap'), '.'] : 'The last three bytes of its ids.',
    series: [
      { shape: 'dots', colour: palette([row.generator]).get(row.generator), size: 3.5, points: row.plot.points.map(toDot) },
      { shape: 'rings', colour: '--ink', size: 12, points: row.plot.wraps.map(toDot) }],
    x: data.timed || byPlace ? arrivalAxis : timeAxis('Time in the id (UTC)'),
    y: counterAxis,
    height: 150,
  });
}
