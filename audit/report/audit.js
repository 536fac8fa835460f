const LINE_NAMES = { actual: 'What ran', your_hpa: 'Its autoscaler, simulated', foresail: 'Foresail' };
const SECONDS = { d: 86400, h: 3600, m: 60, s: 1 };

const drawWorkload = (figure) =>
  drawTimeline(figure, JSON.parse(figure.dataset.workload), ['actual', 'foresail'], (name) => LINE_NAMES[name]);

// A number, the seconds of a duration, or else the text. What is unknown comes last.
function sortKey(text) {
  if (text === '-') return -Infinity;
  if (/^(\d+[dhms])+$/.test(text)) return [...text.matchAll(/(\d+)(\w)/g)].reduce((sum, [, n, unit]) => sum + n * SECONDS[unit], 0);
  return Number.isNaN(Number(text)) ? text : Number(text);
}

function button(cell, onclick) {
  const inner = element('button', { textContent: cell.textContent, onclick });
  cell.replaceChildren(inner);
}

const sections = [...document.querySelectorAll('.workload')];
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
  document.querySelector('#workloads tbody').append(...rows);
}));
