const TICK_SECONDS = 15;
const RUN_COLOURS = {
  foresail: 'forecast', hybrid: '#8250df', twin: '#1a9f9f', reactive: '#6e9f18', your_hpa: '#c2185b',
  hpa50: '#bf8700', hpa70: '#8d6e63', hpa90: 'faint', best_hpa: '#d1603d', objective_hpa: '#e09a7c',
  actual: '#0b7285',
};

// Each run's ready replicas over the load. At first only the runs in `shown` are.
function drawTimeline(figure, { start, step, needed, lines }, shown, labelOf = (name) => name) {
  const at = (i, y) => ({ x: start + i * step, y });
  const datasets = lines.flatMap(({ name, ready, late }) => {
    const label = labelOf(name);
    const marks = { follows: label, showLine: false, pointStyle: 'triangle', pointRadius: 7, clip: false, borderColor: colour('card'), order: -1 };
    return [
      line(label, ready.map((y, i) => at(i, y)), RUN_COLOURS[name], { stepped: true, hidden: !shown.includes(name) }),
      ...(late.length ? [line(`${label}: late`, late.map((i) => at(i, 0)), RUN_COLOURS[name], marks)] : []),
    ];
  });
  const shade = { stepped: true, borderWidth: 0, fill: true, backgroundColor: '#88888855' };
  datasets.push(line('Load, in busy replicas', needed.map((y, i) => at(i, y)), 'faint', shade));
  if (step > TICK_SECONDS) figure.append(element('small', { textContent: `A point is the mean of ${step} seconds, so a short peak looks lower.` }));
  drawZoomable(figure, { start, end: start + (needed.length - 1) * step, step }, () => datasets, titled('Replicas'));
}
