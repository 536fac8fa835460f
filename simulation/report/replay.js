const LEAST_LATE_PERCENT = 0.01;

function drawFrontier(figure) {
  const { runs, hpas } = JSON.parse(figure.dataset.frontier);
  const point = ({ name, late, hours }) => ({ x: Math.max(100 * late, LEAST_LATE_PERCENT), y: hours, name });
  const datasets = [
    ...runs.map((run) => line(run.name, [point(run)], RUN_COLOURS[run.name], { pointRadius: run.name === 'foresail' ? 8 : 5 })),
    line('The cheapest HPAs tried', hpas.map(point), 'load', { pointRadius: 1.5 }),
  ];
  const percent = (x) => (x <= LEAST_LATE_PERCENT ? `≤ ${LEAST_LATE_PERCENT}%` : `${+x.toPrecision(2)}%`);
  const afterBuildTicks = (axis) => { axis.ticks = [0.01, 0.1, 1, 10, 100].map((value) => ({ value })); };
  const x = { type: 'logarithmic', min: 0.008, max: 100, afterBuildTicks, ...titled('Load served late'), ticks: { callback: percent } };
  // A policy that ran away must not flatten the rest.
  const max = 2 * Math.max(...runs.filter(({ name }) => /^(foresail|hpa50|best_hpa)$/.test(name)).map(({ hours }) => hours));
  const above = runs.filter(({ hours }) => hours > max).map(({ name }) => name);
  if (above.length) figure.querySelector('figcaption').append(` Above the top of the chart: ${above.join(', ')}.`);
  const chart = draw(figure, datasets, x, { max, grace: 0, ticks: { includeBounds: false }, ...titled('Replica-hours') });
  chart.options.interaction.axis = 'xy';
  chart.options.plugins.tooltip.callbacks.label = ({ raw }) => `${raw.name}: ${raw.y.toFixed(1)} replica-hours`;
  chart.update();
}

for (const figure of document.querySelectorAll('[data-replicas]')) {
  drawTimeline(figure, JSON.parse(figure.dataset.replicas), ['foresail', 'actual', 'your_hpa', 'best_hpa']);
}
document.querySelectorAll('[data-frontier]').forEach(drawFrontier);
