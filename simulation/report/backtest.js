const MODEL_COLOURS = ['forecast', '#8250df', '#1a9f9f', '#bf8700', '#d1603d', '#6e9f18'];
const PIXELS_FOR_POINT = 4;

function meanOfKnown(values) {
  const known = values.filter((value) => value !== null);
  return known.length ? known.reduce((sum, value) => sum + value) / known.length : null;
}

// With more points than pixels, the load's noise would paint over the forecast. So an overview has means, and only
// the misses keep their own values.
function drawForecast(figure) {
  const timeline = JSON.parse(figure.dataset.forecast);
  const { start, end, step, steps_in_point: stepsInPoint, misses } = timeline;
  drawZoomable(figure, timeline, (from, to) => {
    const merged = Math.ceil(PIXELS_FOR_POINT * (to - from) / step / Math.max(figure.clientWidth, 300));
    const points = (name) => {
      const means = [];
      const first = merged * Math.floor((from - start) / step / merged);
      for (let i = first; i < timeline.load.length && start + (i - merged) * step <= to; i += merged) {
        means.push({ x: Math.min(end, start + (i + (merged - 1) / 2) * step), y: meanOfKnown(timeline[name].slice(i, i + merged)) });
      }
      return means;
    };
    const steps = merged * stepsInPoint;
    figure.querySelector('figcaption').textContent =
      steps > 1 ? `A point of a line is the mean of ${steps} steps. A dot shows the real load at the worst moment of a miss.` : 'Every step is drawn.';
    return [
      line('Load', points('load'), 'load', { borderWidth: 1, order: 1 }),
      ...band('Forecast', points),
      line('Misses', misses.filter(({ x }) => x >= from && x <= to), 'trouble', { showLine: false, pointRadius: 2.5, order: -1 }),
    ];
  }, titled('Load'));
}

function drawScores(parent) {
  const { models } = JSON.parse(parent.dataset.scores);
  const minutes = models[0].ahead.map(({ seconds }) => seconds / 60);
  const x = { ...titled('Minutes ahead'), bounds: 'data', ticks: { callback: (value) => +value.toFixed(2) } };
  const lines = (field) => models.map(({ model, ahead }, i) =>
    line(model, ahead.map((score, at) => ({ x: minutes[at], y: score[field] })),
      i && model === 'naive' ? 'faint' : MODEL_COLOURS[i], { borderWidth: i ? 1.5 : 3, pointRadius: 2 }));
  const promised = line('90%, as promised', minutes.map((at) => ({ x: at, y: 0.9 })), 'load', { borderDash: [4, 4] });
  const [errors, coverage] = parent.children;
  draw(errors, lines('error'), x, titled('Error against the last value'));
  // Fitted to the data, this axis would make a hair's difference look like a gulf.
  const percent = { callback: (share) => `${+(100 * share).toFixed(1)}%` };
  draw(coverage, [...lines('p90_coverage'), promised], x,
    { beginAtZero: false, grace: 0, suggestedMin: 0.7, max: 1, ticks: percent, ...titled('Time under p90') });
}

document.querySelectorAll('[data-forecast]').forEach(drawForecast);
document.querySelectorAll('[data-scores]').forEach(drawScores);
