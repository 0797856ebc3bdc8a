
// A chart on uPlot, with a zoom that shows, and points that the pointer and the keyboard can both pick.

const themeColour = name => () => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const liveCharts = new Map();

matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => liveCharts.forEach(({ plot }) => plot?.redraw()));

/** Frees the charts that are no longer on the page. */
function sweepCharts() {
  for (const [element, { plot, observer }] of liveCharts) {
    if (!element.isConnected) {
      observer.disconnect();
      plot?.destroy();
      liveCharts.delete(element);
    }
  }
}

function extent(values, least) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const margin = Math.max((high - low) * 0.03, (least - (high - low)) / 2);
  return [low - margin, high + margin];
}

function seriesOptions({ shape, colour, size = 4, width, dash, alpha = 1 }) {
  const stroke = themeColour(colour);
  const tint = () => stroke() + '26';
  const line = { stroke, dash, spanGaps: true, points: { show: false } };
  return {
    dots: { stroke, alpha, paths: () => null, points: { show: true, size, width: 0, fill: stroke } },
    rings: { stroke, alpha, paths: () => null, points: { show: true, size, width: 1, fill: 'transparent' } },
    steps: { ...line, width, paths: uPlot.paths.stepped({ align: 1 }) },
    area: { ...line, width: 1.5, paths: uPlot.paths.stepped({ align: 1 }), fill: tint, points: { show: true, size, width: 0, fill: stroke } },
    band: { ...line, width: 0, fill: tint, fillTo: 0 },
  }[shape];
}

function axisOptions({ steps, splits, format, space, size }) {
  const rule = { stroke: themeColour('--rule'), width: 1 };
  return {
    stroke: themeColour('--muted'),
    font: '11px system-ui, sans-serif',
    grid: rule,
    ticks: { ...rule, size: 4 },
    gap: 3,
    space,
    size,
    filter: (plot, values) => values,
    values: (plot, values, axis, room, step) => values.map((value, i) => format(value, step, values[i - 1])),
    ...(steps && { incrs: steps }),
    ...(splits && { splits: (plot, axis, low, high) => splits.filter(value => value >= low && value <= high) }),
  };
}

/**
 * series: [{shape, colour, size, width, dash, alpha, points: [{x, y, id, tip()}]}]; a point with a tip can be picked.
 * Each axis is {title, least, format(value, step, previous), steps, splits, space, size, arcsinh}, where least is the
 * smallest range that it shows. That of x also has between(low, high), which puts a range into words.
 * A chart that is given the memory of one that it replaces keeps that one's zoom.
 */
function chart({ anchor, title, caption, series, legend, x, y, height = 250, memory = {} }) {
  // uPlot wants one sorted x for all series, so each point gets a column of its own.
  const columns = series.toReversed().flatMap(one => one.points.map(point => [point, one])).sort(([a], [b]) => a.x - b.x);
  const pickable = columns.map(([point]) => point).filter(point => point.tip);
  const whole = extent(pickable.map(point => point.x), x.least);
  const bandYs = series.filter(one => one.shape === 'band').flatMap(one => [0, one.points[0].y]);
  let view = whole;
  let picked = null;
  const inView = () => pickable.filter(point => point.x >= view[0] && point.x <= view[1]);
  const [toScale, fromScale] = y.arcsinh ? [Math.asinh, Math.sinh] : [Number, Number];
  const yRange = () => extent([inView(), pickable].find(points => points.length).map(point => point.y).concat(bandYs).map(toScale), y.least)
    .map(fromScale);

  const live = {};
  const ring = make('div.picked', { hidden: true });
  const spoken = make('span.spoken', { 'aria-live': 'polite' });
  const status = make('div.zoomed', { role: 'status' });
  const area = make('div.plot', {
    tabIndex: 0,
    role: 'application',
    'aria-label': 'Chart. Left and right pick a point, Enter opens it, plus and minus zoom, and 0 resets.',
    onkeydown: press,
    onblur: () => pick(null),
  });
  area.style.height = height + 'px';
  const tool = (label, name, onclick) => make('button', { 'aria-label': name, title: name, onclick }, label);
  const zoomIn = tool('+', 'Zoom in', () => zoom(0.5));

  function show(middle, width) {
    const half = Math.min(Math.max(width, x.least), whole[1] - whole[0]) / 2;
    const centre = Math.min(Math.max(middle, whole[0] + half), whole[1] - half);
    const zoomed = half * 2.001 < whole[1] - whole[0];
    view = zoomed ? [centre - half, centre + half] : whole;
    memory.view = zoomed ? view : null;
    pick(null);
    live.plot.setScale('x', { min: view[0], max: view[1] });
    if (!zoomed && status.contains(document.activeElement)) zoomIn.focus();
    fill(words, zoomed && `Zoomed in: ${x.between(...view)}`);
    thumb.style.left = 100 * (view[0] - whole[0]) / (whole[1] - whole[0]) + '%';
    thumb.style.width = 100 * (view[1] - view[0]) / (whole[1] - whole[0]) + '%';
    status.hidden = !zoomed;
  }

  const zoom = factor => show(picked?.x ?? (view[0] + view[1]) / 2, (view[1] - view[0]) * factor);
  const pan = by => show((view[0] + view[1]) / 2 + by * (view[1] - view[0]), view[1] - view[0]);
  const reset = () => zoom(Infinity);
  const words = make('span');
  const thumb = make('span');
  fill(status, make('div.track', thumb), words,
    make('span.tools', tool('‹', 'Move left', () => pan(-0.5)), tool('›', 'Move right', () => pan(0.5)), tool('Reset', 'Reset the zoom', reset)));
  status.hidden = true;

  const position = point => [live.plot.valToPos(point.x, 'x'), live.plot.valToPos(point.y, 'y')];

  function pick(point) {
    picked = point;
    ring.hidden = !point;
    if (!point) return hideBubble();
    const [left, top] = position(point);
    const box = live.plot.over.getBoundingClientRect();
    Object.assign(ring.style, { left: left + 'px', top: top + 'px' });
    return showBubble(box.left + left + 10, box.top + top, point.tip().filter(Boolean).map(line => make('div', line)));
  }

  function pickNear({ clientX, clientY }) {
    const box = live.plot.over.getBoundingClientRect();
    let nearest = null;
    let least = 16;
    for (const point of inView()) {
      const [left, top] = position(point);
      const distance = Math.hypot(box.left + left - clientX, box.top + top - clientY);
      // Of two in one place the later wins, which is the one drawn beneath: a loss, that says more than its id.
      if (distance <= least) [nearest, least] = [point, distance];
    }
    pick(nearest);
  }

  const open = () => picked?.id && openId(picked.id);

  function press(event) {
    const points = inView();
    const step = to => {
      pick(points[Math.max(0, Math.min(to, points.length - 1))] ?? null);
      fill(spoken, picked?.tip().filter(Boolean).join('. '));
    };
    const at = points.indexOf(picked);
    const stride = event.shiftKey ? Math.ceil(points.length / 20) : 1;
    const action = {
      ArrowRight: () => step(at + stride),
      ArrowLeft: () => step(at - stride),
      Home: () => step(0),
      End: () => step(Infinity),
      Enter: open,
      '+': () => zoom(0.5),
      '=': () => zoom(0.5),
      '-': () => zoom(2),
      0: reset,
    }[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }

  function selected(plot) {
    const [low, high] = [0, plot.select.width].map(offset => plot.posToVal(plot.select.left + offset, 'x'));
    plot.setSelect({ width: 0, height: 0 }, false);
    if (high > low) show((low + high) / 2, high - low);
  }

  function create(width) {
    const plot = new uPlot({
      width,
      height,
      padding: [6, 22, 0, 0],
      legend: { show: false },
      cursor: { x: false, y: false, points: { show: false }, drag: { setScale: false, dist: 6 }, bind: { dblclick: () => null } },
      scales: { x: { time: false, range: () => view }, y: { range: yRange, distr: y.arcsinh ? 4 : 1 } },
      axes: [axisOptions({ space: 76, size: 24, ...x }), axisOptions({ space: 34, size: 52, ...y })],
      series: [{}, ...series.map(seriesOptions)],
      hooks: { setSelect: [selected] },
    }, [columns.map(([point]) => point.x), ...series.map(one => columns.map(([point, owner]) => (owner === one ? point.y : null)))], area);
    plot.over.append(ring);
    plot.over.onpointermove = event => (event.buttons ? pick(null) : pickNear(event));
    plot.over.onpointerleave = () => pick(null);
    plot.over.onclick = event => { pickNear(event); open(); };
    return plot;
  }

  // uPlot needs the width, which is known only once the figure is on the page.
  live.observer = new ResizeObserver(() => {
    const width = area.clientWidth;
    if (width === 0) return;
    if (live.plot) {
      live.plot.setSize({ width, height });
    } else {
      live.plot = create(width);
      if (memory.view) show((memory.view[0] + memory.view[1]) / 2, memory.view[1] - memory.view[0]);
    }
  });
  live.observer.observe(area);
  liveCharts.set(area, live);

  return make('figure', anchor ? { id: anchor, tabIndex: -1 } : {},
    make('figcaption', make('b', title), make('span.tools', tool('−', 'Zoom out', () => zoom(2)), zoomIn), make('span.muted', caption)),
    make('div.axis.up', y.title), area, make('div.axis.across', x.title), status, spoken,
    legend && make('div.legend', legend));
}
