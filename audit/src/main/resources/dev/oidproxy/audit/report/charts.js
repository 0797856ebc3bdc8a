'use strict';

const MARGIN = { left: 62, right: 26, top: 8, bottom: 24 };
const CLOCK_STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 10800, 21600, 86400];

const tip = document.body.appendChild(Object.assign(document.createElement('div'), { id: 'tip', hidden: true }));
const themeColour = name => getComputedStyle(document.documentElement).getPropertyValue(name);

/** Round values between two ends, no more than will fit. Steps, if given, are the distances to choose from. */
function ticks([low, high], most, steps = []) {
  const rough = (high - low) / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = steps.find(size => size >= rough) ?? [1, 2, 5, 10].map(n => n * power).find(size => size >= rough);
  const values = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) values.push(n * step + 0);
  return values;
}

function extent(values, least) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const margin = Math.max((high - low) * 0.02, (least - (high - low)) / 2);
  return [low - margin, high + margin];
}

/**
 * Draws on a canvas, and again when its size or the theme changes. Dragging zooms; a double click goes back.
 *
 * dots: [{x, y, colour, tip()}]; lines: [{points: [{x, y}], colour, steps, fill}]; marks: [x].
 * Each axis is {format, steps, least}: least is the smallest range that it shows.
 */
function chart(canvas, { dots = [], lines = [], marks = [], x, y }) {
  let zoom = null;
  let dragFrom = null;
  let view = null;

  function measure() {
    const all = dots.concat(...lines.map(line => line.points));
    const xs = zoom ?? extent((dots.length ? dots : all).map(point => point.x), x.least);
    const within = points => points.filter(point => point.x >= xs[0] && point.x <= xs[1]);
    const shown = [within(lines.some(line => line.fill) ? all : dots), all].find(points => points.length);
    const ys = extent(shown.map(point => point.y), y.least);
    const width = canvas.clientWidth - MARGIN.left - MARGIN.right;
    const height = canvas.clientHeight - MARGIN.top - MARGIN.bottom;
    return {
      xs, ys, width, height,
      left: value => MARGIN.left + (value - xs[0]) / (xs[1] - xs[0]) * width,
      top: value => MARGIN.top + (ys[1] - value) / (ys[1] - ys[0]) * height,
      valueAt: pixel => xs[0] + (pixel - MARGIN.left) / width * (xs[1] - xs[0]),
    };
  }

  function drawAxes(pen) {
    pen.font = '11px system-ui, sans-serif';
    pen.textBaseline = 'middle';
    const label = (text, align, left, top) => {
      pen.fillStyle = themeColour('--muted');
      pen.textAlign = align;
      pen.fillText(text, left, top);
      pen.fillStyle = themeColour('--rule');
    };
    for (const value of ticks(view.ys, view.height / 36, y.steps)) {
      label(y.format(value, view.ys), 'right', MARGIN.left - 6, view.top(value));
      pen.fillRect(MARGIN.left, Math.round(view.top(value)), view.width, 1);
    }
    for (const value of ticks(view.xs, view.width / 66, x.steps)) {
      label(x.format(value, view.xs), 'center', view.left(value), MARGIN.top + view.height + 14);
      pen.fillRect(Math.round(view.left(value)), MARGIN.top, 1, view.height + 4);
    }
  }

  function drawLine(pen, { points, colour, steps, fill }) {
    pen.strokeStyle = pen.fillStyle = themeColour(colour);
    pen.beginPath();
    points.forEach((point, i) => {
      if (steps && i > 0) pen.lineTo(view.left(point.x), view.top(points[i - 1].y));
      pen.lineTo(view.left(point.x), view.top(point.y));
    });
    pen.stroke();
    if (fill) {
      pen.lineTo(view.left(points[0].x), view.top(0));
      pen.globalAlpha = 0.14;
      pen.fill();
      pen.globalAlpha = 1;
    }
  }

  function draw() {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    view = measure();
    drawAxes(pen);
    pen.rect(MARGIN.left, 0, view.width + MARGIN.right, MARGIN.top + view.height + 3);
    pen.clip();
    const colours = new Map([...new Set(dots.map(dot => dot.colour))].map(name => [name, themeColour(name)]));
    const radius = dots.length > 1000 && !zoom ? 1.4 : 2.1;
    pen.globalAlpha = 0.8;
    for (const dot of dots) {
      pen.fillStyle = colours.get(dot.colour);
      pen.beginPath();
      pen.arc(view.left(dot.x), view.top(dot.y), radius, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.globalAlpha = 1;
    pen.lineWidth = 1.4;
    lines.forEach(line => drawLine(pen, line));
    pen.setLineDash([4, 3]);
    marks.forEach(at => drawLine(pen, { points: view.ys.map(end => ({ x: at, y: end })), colour: '--error' }));
  }

  function point(event) {
    const distance = dot => Math.hypot(view.left(dot.x) - event.offsetX, view.top(dot.y) - event.offsetY);
    const nearest = dots.reduce((best, dot) => (distance(dot) < (best ? distance(best) : 14) ? dot : best), null);
    tip.hidden = !nearest;
    if (nearest) {
      tip.textContent = nearest.tip();
      tip.style.left = Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20) + 'px';
      tip.style.top = event.clientY + 14 + 'px';
    }
  }

  canvas.onpointermove = point;
  canvas.onpointerleave = () => { tip.hidden = true; dragFrom = null; };
  canvas.onpointerdown = event => { dragFrom = event.offsetX; };
  canvas.onpointerup = event => {
    if (dragFrom !== null && Math.abs(event.offsetX - dragFrom) > 8) {
      zoom = extent([dragFrom, event.offsetX].map(view.valueAt), x.least);
      draw();
    }
    dragFrom = null;
  };
  canvas.ondblclick = () => { zoom = null; draw(); };
  new ResizeObserver(draw).observe(canvas);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
}

