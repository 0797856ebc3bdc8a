
// The sections of the page, from top to bottom.

const TONES = { error: 'Error', warning: 'Warning', caution: 'Take care', unknown: 'Not known', fine: 'No fault found' };
const CARDS = 4;
const COUNTERS = 6;
const ORDINARY_COUNTERS = 3;

function verdict() {
  const line = (finding, words) => (finding === null ? words : findingLink(data.findings[finding], words));
  const [first, ...rest] = data.lines;
  const [opening, ...more] = first.text.split(/(?<=\.)(?= [A-Z])/);
  return make(`header.card.verdict.${data.tone}`,
    make('div.brand', make('span.badge', TONES[data.tone]), 'oidproxy report'),
    make('h1', line(first.finding, [unbroken(opening), make('span.more', unbroken(more.join('')))])),
    rest.length > 0 && make('ul', rest.map(one => make('li', line(one.finding, unbroken(one.text))))),
    data.filter && make('p.notice', data.filter));
}

function totals() {
  const origins = Object.entries(data.origins).filter(([, documents]) => documents > 0);
  const outcomes = Object.entries(data.outcomes).filter(([, documents]) => documents > 0);
  const colour = origin => `--origin-${origin}`;
  const share = ([origin, documents]) => {
    const element = make('span');
    element.style.cssText = `flex: ${documents}; background: var(${colour(origin)})`;
    return element;
  };
  return make('div.pair', { id: 'totals' },
    make('section.card',
      make('h2', 'What was reviewed'),
      make('p', unbroken(data.covered)),
      origins.length > 0 && [
        make('div.bar', { 'aria-hidden': 'true' }, origins.map(share)),
        make('div.legend', make('span.muted', 'Ids by ', term('origin')), origins.map(([origin, documents]) =>
          make('span', swatch(colour(origin), 'square'), make('b', number(documents)), ' ', term(origin))))],
      outcomes.some(([outcome]) => outcome !== 'stored')
        && make('p.muted', `Outcomes: ${outcomes.map(([outcome, documents]) => `${number(documents)} ${outcome}`).join(', ')}.`)),
    data.unseen.length > 0 && make('section.card', make('h2', 'What could not be seen'), make('ul', data.unseen.map(text => make('li', unbroken(text))))));
}

function chartLinks(finding) {
  const rows = finding.generators.map(name => generators.get(name)).filter(Boolean);
  if (CLOCK_KINDS.includes(finding.kind) && data.timed && rows.some(hasCounterChart)) return [link('clocks', 'Clock offsets')];
  const orders = finding.namespaces.map(name => namespaces.get(name)).filter(row => row && hasOrderChart(row));
  const counters = rows.filter(hasCounterChart);
  const aboutCounter = ['cloned_generator', 'counter_wrap'].includes(finding.kind) || orders.length === 0;
  return aboutCounter && counters.length > 0
    ? counters.map(row => link(`counter-${row.index}`, counters.length > 1 ? `Counter of ${row.generator}` : 'Counter'))
    : orders.map(row => orderLink(row, finding.reader, orders.length > 1 ? `Order in ${row.ns}` : 'Order of ids'));
}

/** Leads to the chart with this reader's losses marked. */
function orderLink(row, reader, label) {
  const element = link(`order-${row.index}`, label);
  element.onclick = () => {
    if (reader) choice.readers.set(row.ns, reader);
    reveal(`order-${row.index}`);
    fill(document.getElementById('namespaces'), namespacesSection());
    sweepCharts();
  };
  return element;
}

function findingCard(finding) {
  const some = (label, items) => items.length > 0 && make('span', make('span.muted', label + ' '),
    joined(items.slice(0, 4), ', '), items.length > 4 && ` and ${number(items.length - 4)} more`);
  const anchor = `finding-${finding.index}`;
  const open = isGrave(finding) || choice.opened.has(anchor) || data.lines[0].finding === finding.index;
  // No tabIndex, unlike other targets of links: on this element it would take all that is inside out of the Tab order.
  return make(`details.card.finding.${finding.severity}`, { id: anchor, open },
    make('summary', make('span.badge', finding.severity), make('h3', unbroken(finding.headline))),
    make('p', finding.evidence !== finding.headline && prose(finding.evidence)),
    make('p', make('b', 'What to do: '), finding.advice.split('`').map((part, i) => (i % 2 ? make('code', part) : unbroken(part)))),
    finding.commands.map(({ purpose, line }) => command(purpose, line)),
    make('p.links',
      data.named && some('Namespace', namespacesOf(finding).map(namespaceLink)),
      some('Generator', finding.generators.map(generatorButton)),
      some('Chart', chartLinks(finding))),
    finding.examples.length > 0 && make('p.examples', make('span.muted', 'Examples'), finding.examples.map(idChip)),
    make('p.muted.small', make('code', finding.kind), ` · count ${number(finding.count)} · ${period(finding.first, finding.last)}`,
      finding.apps.length > 0 && ` · ${finding.apps.join(', ')}`));
}

function findingsSection() {
  const findings = chosenFindings();
  const list = make('div.findings');
  const footer = make('p.muted');
  const wanted = findings.findLastIndex(finding => choice.opened.has(`finding-${finding.index}`));
  paged(list, footer, 10, findingCard)(findings, Math.max(10, wanted + 1));
  const hidden = data.findings.length - findings.length;
  return [make('h2', 'Findings'), list, footer,
    hidden > 0 && make('p.muted', `The filter hides ${count(hidden, 'finding')}.`),
    data.findings.length === 0 && make('p.muted', data.documents === 0 ? 'Nothing was reviewed, so nothing could be found.' : 'None in what was reviewed.')];
}

/** What the running proxy says of itself. No filter applies. */
function panelsSection() {
  return data.panels.map(({ title, notes, columns, rows }) => make('section.panel',
    make('h2', title),
    notes.map(note => make('p', unbroken(note))),
    rows.length > 0 && table(title, columns.map((heading, i) => ({ title: heading, value: row => row[i] ?? '' })), rows)));
}

const isOrderKnown = row => row.order === 'kept' || row.order === 'mixed';
const lateShare = row => (isOrderKnown(row) ? row.late / row.compared : null);
const missedOf = row => row.missed && row.missed.certain + row.missed.possible;
const missedFigure = ({ certain, possible }) => (certain === 0 && possible > 0 ? `up to ${number(possible)}` : number(certain));
const missedNote = ({ certain, possible }) => certain > 0 && possible > 0 && `and possibly ${number(possible)}`;
const lagOf = row => (row.lagKnown ? row.lag?.seconds ?? 0 : null);

function namespaceCard(row) {
  const stat = (value, label, note, fault) =>
    make('div', value === null ? unknown() : make(fault ? 'b.fault' : 'b', value), make('span', label), note && make('span.muted', note));
  const known = (value, format) => (value === null ? null : format(value));
  const origins = Object.entries(row.origins).filter(([origin, documents]) => documents > 0 && origin !== 'unknown');
  const lacking = row.findings.filter(finding => finding.kind === 'missing_from_copy');
  const losers = row.missed?.readers.length;
  const causes = Object.entries(row.causes).map(([cause, ids]) => `${number(ids)} ${cause}`).join(', ');
  return make('section.card.namespace', { id: `namespace-${row.index}`, tabIndex: -1 },
    data.named && make('h3', row.ns),
    make('div.stats',
      stat(number(row.documents), 'documents', origins.map(([origin, documents]) => `${number(documents)} ${origin}`).join(', ')),
      lacking.map(finding => stat(number(finding.count), findingLink(finding, 'missing from the copy'), '', true)),
      stat(known(row.missed, missedFigure), [term('missed'), losers > 1 ? `, summed over ${losers} readers` : ' by readers'],
        row.missed && missedNote(row.missed), missedOf(row) > 0),
      stat(known(lateShare(row), () => percent(row.late, row.compared)), term('late'),
        isOrderKnown(row) && `${number(row.late)} of ${count(row.compared, 'id')}`),
      stat(isOrderKnown(row) ? number(row.inversions) : null, term('inversion', 'inversions')),
      stat(known(lagOf(row), span), [term('lag'), ' that a reader needs'])),
    make('dl',
      make('dt', 'Readers'), make('dd', prose(row.sentences.readers)),
      make('dt', 'Order'), make('dd', row.sentences.order, causes && make('span.muted', ` Late ids: ${causes}.`)),
      make('dt', 'Lag'), make('dd', prose(row.sentences.lag))),
    make('div.figures', hasOrderChart(row) && orderCharts(row), row.lag?.atRisk.length > 1 && riskChart(row)),
    !row.plot && row.compared > 1 && make('p.muted', 'There were too many namespaces to draw each. Name this one with ', make('code', '--ns'), ' for its charts.'));
}

function namespacesSection() {
  const rows = chosenNamespaces();
  const carded = rows.filter((row, i) => i < CARDS || ['namespace', 'order'].some(part => choice.opened.has(`${part}-${row.index}`)));
  return data.namespaces.length > 0 && [
    make('h2', data.named ? 'Namespaces' : 'Order'),
    rows.length === 0 && make('p.muted', 'None matches the filter.'),
    rows.length > 1 && table('Namespaces', [
      { title: 'Namespace', value: row => row.ns, cell: row => namespaceLink(row.ns) },
      { title: 'Documents', figure: true, wide: true, value: row => row.documents, cell: row => number(row.documents) },
      { title: 'Missed', term: 'missed', figure: true, value: missedOf,
        cell: row => [make(missedOf(row) ? 'b.fault' : 'span', missedFigure(row.missed)), make('div.muted.small', missedNote(row.missed))] },
      { title: 'Late', term: 'late', figure: true, value: lateShare, cell: row => percent(row.late, row.compared) },
      { title: 'Lag needed', term: 'lag', figure: true, wide: true, value: lagOf, cell: row => span(lagOf(row)) },
    ], rows),
    carded.map(namespaceCard)];
}

function generatorTable() {
  const names = (title, key) => data.generators.some(row => row[key].length > 0)
    && { title, wide: true, value: row => row[key].join(', ') || null };
  const rows = searchedGenerators();
  return rows.length === 0 ? make('p.muted', 'None matches.') : table('Generators', [
    { title: 'Generator', term: 'generator', value: row => row.generator,
      cell: row => [generatorButton(row.generator), make('span.narrow.muted', senderOf(row.generator))] },
    { title: 'Clock offset', term: 'offset', figure: true, value: offsetOf, cell: offsetCell },
    { title: 'Ids', figure: true, value: row => row.count, cell: row => number(row.count) },
    { title: 'Wraps', term: 'wrap', figure: true, wide: true, value: row => row.wraps, cell: row => number(row.wraps) },
    { title: 'Origin', term: 'origin', wide: true, value: row => (row.origin === 'unknown' ? null : row.origin) },
    names('Application', 'apps'), names('Driver', 'drivers'), names('Addresses', 'addresses'),
  ].filter(Boolean), rows);
}

const generatorRows = make('div');

function generatorsSection() {
  const rows = chosenGenerators();
  const clocks = clockChart(rows);
  const notable = row => row.wraps > 0 || row.findings.some(finding => finding.kind === 'cloned_generator');
  const counters = rows.filter(hasCounterChart).sort((a, b) => notable(b) - notable(a))
    .filter((row, i) => i < (notable(row) ? COUNTERS : ORDINARY_COUNTERS) || choice.opened.has(`counter-${row.index}`));
  return data.generators.length > 0 && [
    make('h2', 'Generators and their clocks'),
    clocks && make('div.card', clocks),
    fill(generatorRows, generatorTable()),
    counters.length > 0 && [make('h2', 'Counters'), make('div.card.charts.counters', counters.map(row => counterChart(row, `counter-${row.index}`)))]];
}

const sections = [['findings', findingsSection], ['namespaces', namespacesSection], ['generators', generatorsSection]]
  .map(([id, content]) => [make('section', { id }), content]);
const narrowing = make('p.notice', { role: 'status', hidden: true });
const results = make('div.results', { 'aria-live': 'polite' });

function picker(key, label, names) {
  const select = make('select', { id: `choose-${key}` }, make('option', 'All'), names.map(name => make('option', name)));
  select.onchange = () => { choice[key] = names[select.selectedIndex - 1] ?? ''; render(); };
  return names.length > 1 && make('label', label, select);
}

function clearFilter() {
  Object.assign(choice, { ns: '', app: '' });
  document.querySelectorAll('.controls select').forEach(select => { select.selectedIndex = 0; });
  render();
}

function showResults() {
  const id = idIn(choice.search);
  const found = choice.search.trim() && searchedGenerators();
  fill(results, id ? ['Open the id ', idButton(id)] : found && [
    make('span.muted', found.length > 0 ? count(found.length, 'generator') : 'No generator matches. An id has 24 hex digits.'),
    found.slice(0, 5).map(row => make('span', generatorButton(row.generator), ' ', senderOf(row.generator)))]);
}

const search = make('input', {
  id: 'search',
  type: 'search',
  placeholder: 'An id, generator, application or address',
  spellcheck: false,
  autocomplete: 'off',
  oninput() {
    choice.search = search.value;
    showResults();
    fill(generatorRows, generatorTable());
  },
  onkeydown(event) {
    if (event.key !== 'Enter') return;
    // Or the same press would go on to the dialog's Close button.
    event.preventDefault();
    results.querySelector('button')?.click();
  },
});

function controls() {
  const apps = [...new Set([data.namespaces, data.generators, data.findings].flat().flatMap(subject => subject.apps))];
  return data.documents > 0 && make('div.controls', { role: 'search' },
    picker('ns', 'Namespace', [...namespaces.keys()].sort()),
    picker('app', 'Application', apps.sort()),
    make('label.grow', 'Search', search),
    results, narrowing);
}

function render() {
  sections.forEach(([element, content]) => fill(element, content()));
  narrowing.hidden = !isNarrowed();
  fill(narrowing, `Showing only what concerns ${[choice.app, choice.ns].filter(Boolean).join(' in ')}. `,
    'The verdict and every figure still count all that was reviewed. ',
    make('button', { onclick: () => { clearFilter(); search.focus(); } }, 'Show all'));
  showResults();
  sweepCharts();
}

/** Makes sure that a link's target is on the page, before the browser follows the link. */
function reveal(anchor) {
  dialog.close();
  choice.opened.add(anchor);
  if (!document.getElementById(anchor)) render();
  if (!document.getElementById(anchor)) clearFilter();
  document.getElementById(anchor)?.closest('details')?.setAttribute('open', '');
}

addEventListener('keydown', event => {
  if (event.key === '/' && !event.target.matches('input, select') && !dialog.open && search.isConnected) {
    event.preventDefault();
    search.focus();
  }
});

fill(document.querySelector('main'),
  verdict(), totals(), controls(), sections.map(([element]) => [element, element.id === 'findings' && panelsSection()]),
  data.seals && make('section', { id: 'seals' }, make('h2', 'Seals'), make('p.muted', unbroken(data.seals))),
  data.documents > 0 && make('footer.muted.small',
    'Drag across a chart to zoom in, and click a point to open its id. On the keyboard, / goes to the search; in a chart, ',
    '← and → pick a point, Enter opens it, + and − zoom, and 0 resets. Charts by uPlot, under the MIT licence.'));
render();

// The address may name a finding or a chart that is drawn only on request.
if (location.hash) {
  reveal(location.hash.slice(1));
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}
