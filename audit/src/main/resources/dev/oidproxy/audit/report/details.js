
// The dialog that opens an id or a generator.

const dialog = document.body.appendChild(make('dialog', {
  'aria-labelledby': 'dialog-title',
  onclick: event => event.target === dialog && dialog.close(),
}));

function openDialog(title, ...content) {
  hideBubble();
  const close = make('button', { onclick: () => dialog.close() }, 'Close');
  fill(dialog, make('div', make('header', make('h2', { id: 'dialog-title' }, title), close), content));
  if (!dialog.open) dialog.showModal();
  close.focus();
  sweepCharts();
}

/** The offset of a generator's clock. One that was wrong for a while also shows its worst. */
function offsetCell(row) {
  if (offsetOf(row) === null) return unknown();
  const figure = make(hasWrongClock(row) ? 'b.fault' : 'span', signedSpan(offsetOf(row)));
  return row.clockRecovered && row.clockOffsetSeconds !== null
    ? [figure, make('span.muted', ` at worst, then ${signedSpan(row.clockOffsetSeconds)}`)] : figure;
}

const offsetOf = row => (hasWrongClock(row) ? row.worstClockOffsetSeconds ?? row.clockOffsetSeconds : row.clockOffsetSeconds);

const findingList = findings => findings.length > 0 && make('ul.plain', findings.map(finding =>
  make(`li.${finding.severity}`, make('span.badge', finding.severity), findingLink(finding),
    finding.evidence !== finding.headline && make('p.muted', prose(finding.evidence)))));

function openGenerator(name) {
  const row = generators.get(name);
  const names = list => (list.length > 0 ? list.join(', ') : unknown());
  const facts = [
    [term('origin', 'Origin'), term(row.origin)],
    ['Applications', names(row.apps)],
    ['Drivers', names(row.drivers)],
    ['Addresses', names(row.addresses)],
    row.namespaces.length > 0 && data.named && ['Namespaces', joined(row.namespaces.map(namespaceLink), ', ')],
    ['Ids', `${number(row.count)}, ${period(row.first, row.last)}`],
    [term('offset', 'Clock offset'), offsetCell(row)],
    [term('wrap', 'Wraps'), number(row.wraps)],
  ].filter(Boolean);
  openDialog([term('generator', 'Generator'), ' ', make('code', name)],
    make('dl', facts.map(([label, value]) => [make('dt', label), make('dd', value)])),
    findingList(row.findings),
    hasCounterChart(row) && counterChart(row));
}

const chartsOf = row => [row.plot?.whole, row.plot?.closeUp].filter(Boolean);

function maker(row) {
  if (!row) return 'No generator in this report has these bytes.';
  const where = row.addresses.length > 0 ? ` on ${row.addresses.join(', ')}` : '';
  const sender = row.origin === 'client' ? (row.apps.join(', ') || 'a client') + where : senderOf(row.generator);
  return ['Its generator, ', generatorButton(row.generator), sender && `, belongs to ${sender}`,
    sender ? ' and' : ',', ` has ${count(row.count, 'id')} in this report.`,
    hasWrongClock(row) && offsetOf(row) !== null && [' Its ', term('offset', 'clock offset'), ' is ', offsetCell(row), '.']];
}

/** What the page's samples know of an id. Each sentence is certain; what they lack is left to the trace command. */
function story(id) {
  const row = generators.get(id.slice(8, 18));
  const points = data.namespaces.flatMap(chartsOf).flatMap(one => one.points).concat(row?.plot?.points ?? []);
  const seen = points.find(point => point[2] === id);
  const higher = seen?.[5] && points.filter(point => point[4] === seen[4] && point[0] < seen[0] && point[2] > id)
    .reduce((top, point) => (top?.[2] > point[2] ? top : point), null);
  const losses = new Map(data.namespaces.flatMap(chartsOf).flatMap(one => one.readers)
    .flatMap(reader => reader.lost.filter(lost => lost[1] === id && !lost[2]).map(lost => [reader.name, lost])));
  const lagging = data.namespaces.filter(({ lag }) => lag?.id === id);
  const findings = data.findings.filter(finding => finding.examples.includes(id));
  const wrapped = row?.plot?.wraps.some(point => point[2] === id);
  const lines = [
    maker(row),
    wrapped && ['It is the first id after a ', term('wrap'), '.'],
    seen && (data.timed ? ['It arrived in ', namespaceLink(seen[4]), ` at ${exactly(seen[1])}.`]
      : [`It is id number ${number(seen[0] + 1)} of `, data.named ? namespaceLink(seen[4]) : 'the list', '.']),
    higher && ['It was ', term('late'), ': the higher id ', idButton(higher[2]), ' had come first.'],
    ...[...losses].map(([reader, [, , , bound, polled, certain]]) => [
      make('b.fault', `${reader} ${certain ? 'missed' : 'may have missed'} it`), '. That reader asked for ids above ',
      idButton(bound), ` at ${exactly(polled)}.`]),
    ...lagging.map(({ ns, lag }) => [`Its write sets the ${span(lag.seconds)} `, term('lag'), ' of ', namespaceLink(ns),
      `: it became visible at ${exactly(lag.visible)}.`]),
  ].filter(Boolean);
  const known = seen || losses.size > 0 || lagging.length > 0 || findings.length > 0 || wrapped;
  return [
    make('ul.story', lines.map(line => make('li', line))),
    findings.length > 0 && [make('h3', 'It is an example of'), findingList(findings)],
    make('p.muted', known ? 'This page holds only samples, so there may be more to tell.'
      : 'This page holds only a sample of the ids, and this one is not in it. That does not show whether it was written.')];
}

function openId(id) {
  const part = (digits, label, meaning) => make('div', make('code', digits), make('b', label), make('span', meaning));
  const whole = make('code', id);
  openDialog(['Id ', whole, ' ', copyButton(id, 'the id', whole)],
    make('div.parts',
      part(id.slice(0, 8), 'Time', moment(idSeconds(id) * 1000)),
      part(id.slice(8, 18), term('generator', 'Generator'), senderOf(id.slice(8, 18))),
      part(id.slice(18), 'Counter', number(idCounter(id)))),
    story(id),
    data.trace && command('Its whole story', data.trace.replace(data.traceId, id)));
}
