
const RUN_COLOURS = {
  foresail: 'forecast', hybrid: '#8250df', twin: '#1a9f9f', reactive: '#6e9f18', your_hpa: '#c2185b',
  hpa50: '#bf8700', hpa70: '#8d6e63', hpa90: 'faint', best_hpa: '#d1603d', objective_hpa: '#e09a7c',
  actual: '#0b7285',
};
const LEAST_LATE_PERCENT = 0.01;

function drawReplicas(parent) {
  const { start, step, load, runs } = JSON.parse(parent.dataset.replicas);
  const points = (values) => values.map((y, i) => ({ x: start + i * step, y }));
  const shown = ['foresail', 'actual', 'your_hpa', 'best_hpa'];
  const datasets = [
    ...runs.map(({ name, ready }) =>
      line(name, points(ready), RUN_COLOURS[name], { stepped: true, hidden: !shown.includes(name) })),
    line('Load, in busy replicas', points(load), 'faint', { stepped: true, borderWidth: 0, fill: true, backgroundColor: '#88888855' }),
  ];
  drawZoomable(parent, datasets, start, start + (load.length - 1) * step, 4 * 3600);
}

function drawFrontier(parent) {
  const { runs, hpas } = JSON.parse(parent.dataset.frontier);
  const point = ({ name, late, hours }) => ({ x: Math.max(100 * late, LEAST_LATE_PERCENT), y: hours, name });
  const datasets = [
    ...runs.map((run) => line(run.name, [point(run)], RUN_COLOURS[run.name], { pointRadius: run.name === 'foresail' ? 8 : 5 })),
    line('The cheapest HPAs tried', hpas.map(point), 'load', { pointRadius: 1.5 }),
  ];
  const title = (text) => ({ display: true, text });
  const percent = (x) => (x <= LEAST_LATE_PERCENT ? `≤ ${LEAST_LATE_PERCENT}%` : `${+x.toPrecision(2)}%`);
  const afterBuildTicks = (axis) => { axis.ticks = [0.01, 0.1, 1, 10, 100].map((value) => ({ value })); };
  const x = { type: 'logarithmic', min: 0.008, max: 100, afterBuildTicks, title: title('Load served late'), ticks: { callback: percent } };
  // A policy that ran away must not flatten the rest.
  const max = 2 * Math.max(...runs.filter(({ name }) => /^(foresail|hpa50|best_hpa)$/.test(name)).map(({ hours }) => hours));
  const chart = draw(parent, datasets, x, { max, grace: 0, ticks: { includeBounds: false }, title: title('Replica-hours') });
  chart.options.interaction.axis = 'xy';
  chart.options.plugins.tooltip.callbacks.label = ({ raw }) => `${raw.name}: ${raw.y.toFixed(1)} replica-hours`;
  chart.update();
}

document.querySelectorAll('[data-replicas]').forEach(drawReplicas);
document.querySelectorAll('[data-frontier]').forEach(drawFrontier);
