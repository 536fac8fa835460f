const REFRESH_MS = 10000;

function drawEvidence(parent, { capacity, curve }, limit) {
  const points = curve.map(({ load, signal }) => ({ x: load, y: signal }));
  const right = 1.1 * Math.max(capacity, points.at(-1).x);
  const top = Math.max(limit, ...points.map(({ y }) => y));
  const sets = [
    line("The goal's signal", points, 'load', { showLine: false, pointRadius: 2.5 }),
    line('Its limit', [{ x: 0, y: limit }, { x: right, y: limit }], 'faint', { borderDash: [4, 4] }),
    line('Capacity', [{ x: capacity, y: 0 }, { x: capacity, y: top }], 'replicas'),
  ];
  const title = { display: true, text: 'Load per ready replica' };
  draw(parent, sets, { min: 0, max: right, title, ticks: { includeBounds: false, callback: (x) => +x.toPrecision(3) } });
}

function drawSeries(parent) {
  const { start, step, now, live, load, desired, forecast, learnt, limit } = JSON.parse(parent.dataset.chart);
  const trail = (values) => values.map((y, i) => ({ x: start + i * step, y }));
  const end = start + load.length * step;

  const loads = [line('Load', trail(load), 'load')];
  if (live !== null) loads.push(line('Live', [{ x: now, y: live }], 'load', { pointRadius: 3 }));
  if (forecast) loads.push(...band((bound) => forecast.map((point) => ({ x: point.timestamp, y: point[bound] }))));
  draw(parent, loads, timeAxis(start, forecast?.at(-1).timestamp ?? end));

  const first = desired.findIndex((count) => count !== null);
  if (first >= 0) {
    const counts = [...trail(desired).slice(first), { x: end, y: desired.at(-1) }];
    const replicas = line('Desired replicas', counts, 'replicas', { stepped: true });
    draw(parent, [replicas], timeAxis(counts[0].x, end), { ticks: { precision: 0 } });
  }
  if (learnt?.curve.length) drawEvidence(parent, learnt, limit);
}

const drawAll = () => document.querySelectorAll('[data-chart]').forEach(drawSeries);

async function refresh() {
  const reply = document.hidden ? undefined : await fetch(location.href).catch(() => null);
  if (reply !== undefined) document.getElementById('offline').hidden = Boolean(reply?.ok);
  if (reply?.ok && getSelection().isCollapsed) {
    const fresh = new DOMParser().parseFromString(await reply.text(), 'text/html');
    Object.values(Chart.instances).forEach((chart) => chart.destroy());
    document.querySelector('main').replaceWith(fresh.querySelector('main'));
    drawAll();
  }
  setTimeout(refresh, REFRESH_MS);
}

drawAll();
setTimeout(refresh, REFRESH_MS);
