// Charts in the page's colours, for the status page and the reports.
'use strict';

const TICK_SPACINGS = [10, 30, 60, 300, 900, 1800, 3600, 10800, 21600, 43200, 86400, 172800, 604800, 2419200];
const PIXELS_FOR_TICK = 110;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim() || name;

const line = (label, data, name, more) => ({ label, data, borderColor: colour(name), backgroundColor: colour(name), ...more });

const titled = (text) => ({ title: { display: true, text } });

// The median as a line, under two shaded bounds. `points` gives a bound's points by its name.
function band(label, points, more) {
  const shade = (alpha) => ({ borderWidth: 0, fill: '-1', backgroundColor: colour('forecast') + alpha, order: 2 });
  return [
    line(label, points('p50'), 'forecast', more),
    line('p90', points('p90'), 'forecast', shade('55')),
    line('p99', points('p99'), 'forecast', shade('22')),
  ];
}

// An axis of Unix seconds.
function timeAxis(min, max) {
  const span = max - min;
  const afterBuildTicks = (axis) => {
    const spacing = TICK_SPACINGS.find((seconds) => span / seconds <= axis.chart.width / PIXELS_FOR_TICK) ?? span;
    axis.ticks = [];
    for (let value = Math.ceil(min / spacing) * spacing; value <= max; value += spacing) axis.ticks.push({ value });
  };
  const callback = (x) => {
    const [day, time] = new Date(x * 1000).toISOString().split('T');
    return [time.slice(0, span < 600 ? 8 : 5), day];
  };
  return { min, max, afterBuildTicks, ticks: { callback, maxRotation: 0 }, ...titled('Time (UTC)') };
}

function newChart(figure) {
  Chart.defaults.color = colour('faint');
  Chart.defaults.borderColor = colour('line');
  const plot = element('div', { className: 'plot' });
  figure.prepend(element('div', { className: 'legend' }), plot);
  const title = ([{ chart, parsed }]) => chart.config.options.scales.x.ticks.callback(parsed.x);
  return new Chart(plot.appendChild(element('canvas', { role: 'img' })), {
    type: 'line',
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'nearest', axis: 'x', intersect: false },
      elements: { point: { radius: 0 }, line: { borderWidth: 1.5 } },
      plugins: { legend: { display: false }, tooltip: { callbacks: { title } } },
    },
  });
}

// A button for each line, which shows or hides it and any line that `follows` it. Buttons outlast a redrawing, and so
// does the reader's choice.
function showChosenLines(chart, legend) {
  const { datasets } = chart.data;
  const buttonFor = (label) => [...legend.children].find((button) => button.textContent === label);
  for (const button of legend.children) button.hidden = !datasets.some(({ label }) => label === button.textContent);
  for (const set of datasets) {
    const label = set.follows ?? set.label;
    if (!buttonFor(label)) {
      const button = legend.appendChild(element('button', { textContent: label, ariaPressed: !set.hidden }));
      button.style.setProperty('--swatch', set.backgroundColor);
      button.onclick = () => {
        button.ariaPressed = button.ariaPressed === 'false';
        showChosenLines(chart, legend);
      };
    }
    set.hidden = buttonFor(label).ariaPressed === 'false';
  }
  chart.update();
}

// Draws in a <figure>, or draws there again.
function draw(figure, datasets, x, y = {}) {
  const canvas = figure.querySelector('canvas');
  const chart = canvas ? Chart.getChart(canvas) : newChart(figure);
  chart.canvas.ariaLabel = `Chart of ${datasets.map((set) => set.label).join(', ')}`;
  chart.data.datasets = datasets;
  chart.options.scales = { x: { type: 'linear', ...x }, y: { beginAtZero: true, grace: '5%', ...y } };
  showChosenLines(chart, figure.querySelector('.legend'));
  return chart;
}
