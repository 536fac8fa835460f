const AXIS_WIDTH = 64; // The same for the load and the replicas, so that their times line up.

const alignedAxis = (text, more) => ({ ...titled(text), afterFit: (axis) => { axis.width = AXIS_WIDTH; }, ...more });

function drawLoad(figure, { from, to, load, live, evaluated, forecast, outlook }) {
  const lines = [line('Load', load, 'load')];
  if (live !== null) lines.push(line('Live', [{ x: evaluated, y: live }], 'load', { pointRadius: 3, follows: 'Load' }));
  if (forecast) {
    const end = forecast.at(-1).timestamp;
    const beyond = (outlook ?? []).filter(({ timestamp }) => timestamp > end && timestamp <= to);
    const points = (bands, bound) => bands.map((point) => ({ x: point.timestamp, y: point[bound] }));
    lines.push(...band('Forecast', (bound) => points(bound === 'p50' ? forecast : [...forecast, ...beyond], bound)));
    // The bounds are filled down to the line before them, which must therefore reach as far as they do.
    if (beyond.length) lines.splice(-2, 0, line('Outlook', points([...forecast, ...beyond], 'p50'), '#8250df', { borderDash: [5, 4] }));
  }
  draw(figure, lines, timeAxis(from, to), alignedAxis('Load'));
}

// Only what was exported: the line has a gap wherever there was no count.
function drawCounts(figure, { from, now, to, counts, current }) {
  const points = counts.flatMap(({ x, y }, i) => {
    const until = counts[i + 1]?.x ?? now;
    return until < from ? [] : [{ x: Math.max(x, from), y }, { x: until, y }];
  });
  const last = (context) => (context.dataIndex === points.length - 1 ? 3 : 0);
  const lines = [line('Desired replicas', points, 'replicas', { pointRadius: last })];
  if (current !== null) lines.push(line('Current', [{ x: now, y: current }], 'load', { pointRadius: 4, pointStyle: 'rectRot' }));
  draw(figure, lines, timeAxis(from, to), alignedAxis('Replicas', { ticks: { precision: 0 } }));
}

function drawEvidence(figure, { learnt: { capacity, curve }, limit }) {
  const points = curve.map(({ load, signal }) => ({ x: load, y: signal }));
  const right = 1.1 * Math.max(capacity, points.at(-1).x);
  const top = Math.max(limit, ...points.map(({ y }) => y));
  const lines = [
    line("The goal's signal", points, 'load', { showLine: false, pointRadius: 2.5 }),
    line('Its limit', [{ x: 0, y: limit }, { x: right, y: limit }], 'faint', { borderDash: [4, 4] }),
    line('Capacity', [{ x: capacity, y: 0 }, { x: capacity, y: top }], 'replicas'),
  ];
  const ticks = { includeBounds: false, callback: (x) => +x.toPrecision(3) };
  draw(figure, lines, { min: 0, max: right, ...titled('Load per ready replica'), ticks });
}

function drawWorkload() {
  const charts = document.getElementById('charts');
  if (!charts) return;
  const series = JSON.parse(charts.dataset.series);
  const painters = { load: drawLoad, replicas: drawCounts, evidence: drawEvidence };
  for (const figure of charts.querySelectorAll('figure')) painters[figure.id](figure, series);
}
