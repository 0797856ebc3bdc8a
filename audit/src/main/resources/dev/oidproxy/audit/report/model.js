
// The report's data, what the reader has chosen to see of it, and the links between its parts.

const data = JSON.parse(document.getElementById('data').textContent);
const COLOURS = ['--c0', '--c1', '--c2', '--c3', '--c4', '--c5'];
const CLOCK_KINDS = ['clock_skew', 'clock_step'];

const isGrave = finding => finding.severity !== 'info';
const hasFault = subject => subject.findings.some(isGrave);

/** Gives each subject its place and its findings, and puts those with a fault first, in the order of the findings. */
function indexed(subjects, nameOf, namesIn) {
  const byName = new Map(subjects.map((subject, index) => [nameOf(subject), Object.assign(subject, { index, findings: [] })]));
  data.findings.forEach(finding => namesIn(finding).forEach(name => byName.get(name)?.findings.push(finding)));
  const rank = subject => subject.findings.find(isGrave)?.index ?? data.findings.length;
  subjects.sort((a, b) => rank(a) - rank(b));
  return byName;
}

data.findings.forEach((finding, index) => { finding.index = index; });
const generators = indexed(data.generators, row => row.generator, finding => finding.generators);
const namespaces = indexed(data.namespaces, row => row.ns, finding => finding.namespaces);

/** A finding about a generator concerns the namespaces to which that wrote. */
const namespacesOf = finding => (finding.namespaces.length > 0 ? finding.namespaces
  : [...new Set(finding.generators.flatMap(name => generators.get(name)?.namespaces ?? []))]);

/**
 * Opened holds the anchors that links have asked for, beyond what a section shows by itself, and readers the one whose
 * losses are marked in each namespace.
 */
const choice = { ns: '', app: '', search: '', opened: new Set(), readers: new Map() };
const isNarrowed = () => Boolean(choice.ns || choice.app);
const hasApp = subject => !choice.app || subject.apps.includes(choice.app);
const hasNamespace = names => !choice.ns || names.includes(choice.ns);

/** A finding about the log itself bears on whatever is chosen. */
const chosenFindings = () => data.findings.filter(finding => data.logKinds.includes(finding.kind)
  || (hasNamespace(namespacesOf(finding))
    && (hasApp(finding) || (finding.apps.length === 0 && namespacesOf(finding).some(ns => namespaces.get(ns)?.apps.includes(choice.app))))));
const chosenNamespaces = () => data.namespaces.filter(row => hasNamespace([row.ns]) && hasApp(row));
const chosenGenerators = () => data.generators.filter(row => hasNamespace(row.namespaces) && hasApp(row));

/** The id in what was typed or pasted, be it bare, in ObjectId("...") or in {"$oid": "..."}. */
const idIn = text => text.match(/(?<![0-9a-f])[0-9a-f]{24}(?![0-9a-f])/i)?.[0].toLowerCase();

function searchedGenerators() {
  const text = idIn(choice.search)?.slice(8, 18) ?? choice.search.trim().toLowerCase();
  const startsWithId = /^[0-9a-f]{18,}$/.test(text);
  return chosenGenerators().filter(row => (startsWithId && text.slice(8, 18) === row.generator)
    || [row.generator, ...row.apps, ...row.drivers, ...row.addresses].some(name => name.toLowerCase().includes(text)));
}

function senderOf(name) {
  const row = generators.get(name);
  return !row || row.origin === 'unknown' ? '' : row.origin === 'client' ? row.apps.join(', ') : `the ${row.origin}`;
}

/** The first generators of the report keep one colour throughout. In each chart, others get the colours left over. */
function palette(names) {
  const own = new Map(data.generators.slice(0, COLOURS.length).map((row, i) => [row.generator, COLOURS[i]]));
  const free = COLOURS.filter(colour => !names.some(name => own.get(name) === colour));
  return new Map(names.map(name => [name, own.get(name) ?? free.shift() ?? '--other']));
}

/** A link within the page. Its target is drawn first, if it is not there yet. */
function link(anchor, ...label) {
  return make('a', { href: '#' + anchor, onclick: () => reveal(anchor) }, label);
}

const findingLink = (finding, label = unbroken(finding.headline)) => link(`finding-${finding.index}`, label);
const namespaceLink = name => (namespaces.has(name) ? link(`namespace-${namespaces.get(name).index}`, name) : name);

function generatorButton(name) {
  return generators.has(name) ? make('button.open', { onclick: () => openGenerator(name) }, name) : make('code', name);
}

const idButton = id => make('button.open', { onclick: () => openId(id) }, id);

function idChip(id) {
  const button = idButton(id);
  return make('span.chip', button, copyButton(id, `the id ${id}`, button));
}

/** A sentence in which the ids can be opened. */
const prose = text => text.split(/\b([0-9a-f]{24})\b/).map((part, i) => (i % 2 ? idButton(part) : unbroken(part)));
