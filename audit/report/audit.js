const LINE_NAMES = { actual: 'What ran', your_hpa: 'Its autoscaler, simulated', foresail: 'Foresail' };
const SECONDS = { d: 86400, h: 3600, m: 60, s: 1 };

function drawWorkload(parent) {
  const { start, step, needed, lines } = JSON.parse(parent.dataset.workload);
  const at = (i, y) => ({ x: start + i * step, y });
  const datasets = lines.flatMap(({ name, ready, short }) => {
    const hidden = name === 'your_hpa';
    const marks = { hidden, showLine: false, pointStyle: 'crossRot', pointRadius: 5, pointBorderWidth: 2 };
    return [
      line(LINE_NAMES[name], ready.map((y, i) => at(i, y)), RUN_COLOURS[name], { stepped: true, hidden }),
      ...(short.length ? [line(`${LINE_NAMES[name]}: short`, short.map((i) => at(i, needed[i])), name === 'actual' ? '#cf222e' : RUN_COLOURS[name], marks)] : []),
    ];
  });
  const shade = { stepped: true, borderWidth: 0, fill: true, backgroundColor: '#88888855' };
  datasets.push(line('Load, in busy replicas', needed.map((y, i) => at(i, y)), 'faint', shade));
  drawZoomable(parent, datasets, start, start + (needed.length - 1) * step, 6 * 3600);
}

// A number, the seconds of a duration, or else the text. What is unknown comes last.
function sortKey(text) {
  if (text === '-') return -Infinity;
  if (/^(\d+[dhms])+$/.test(text)) return [...text.matchAll(/(\d+)(\w)/g)].reduce((sum, [, n, unit]) => sum + n * SECONDS[unit], 0);
  return Number.isNaN(Number(text)) ? text : Number(text);
}

function button(cell, onclick) {
  const inner = Object.assign(document.createElement('button'), { textContent: cell.textContent, onclick });
  cell.replaceChildren(inner);
}

const sections = [...document.querySelectorAll('details')];
for (const section of sections) {
  const drawOnce = () => section.open && section.querySelectorAll('[data-workload]:empty').forEach(drawWorkload);
  section.ontoggle = drawOnce;
  drawOnce();
}

const [heading, ...rows] = document.querySelectorAll('#workloads tr');
rows.forEach((row, i) => button(row.cells[0], () => Object.assign(sections[i], { open: true }).scrollIntoView()));
[...heading.cells].forEach((cell, column) => button(cell, () => {
  const first = column < 2 ? 'ascending' : 'descending';
  const order = cell.ariaSort === first ? (column < 2 ? 'descending' : 'ascending') : first;
  [...heading.cells].forEach((other) => { other.ariaSort = other === cell ? order : null; });
  const key = (row) => sortKey(row.cells[column].textContent);
  rows.sort((a, b) => (order === 'ascending' ? 1 : -1) * ((key(a) > key(b)) - (key(a) < key(b))));
  heading.after(...rows);
}));
