const LEAST_DRAG_PIXELS = 5;

// Draws lines over the time from `start` to `end`, in which the reader can zoom and pan. `datasetsFor` gives the lines
// for a part of it. A link to the figure with `data-from` and `data-to` zooms in on that spell.
function drawZoomable(figure, { start, end, step }, datasetsFor, y) {
  let from, to;
  const show = (centre, wanted) => {
    const span = Math.min(Math.max(wanted, 10 * step), end - start);
    from = Math.min(Math.max(centre - span / 2, start), end - span);
    to = from + span;
    return draw(figure, datasetsFor(from, to), timeAxis(from, to), y);
  };
  const move = (shift, scale) => show((from + to) / 2 + shift * (to - from), scale * (to - from));
  const chart = show(start, Infinity);

  const moves = [
    { name: 'Zoom in', keys: ['+', '='], shift: 0, scale: 1 / 2 },
    { name: 'Zoom out', keys: ['-'], shift: 0, scale: 2 },
    { name: 'Earlier', keys: ['ArrowLeft'], shift: -1 / 4, scale: 1 },
    { name: 'Later', keys: ['ArrowRight'], shift: 1 / 4, scale: 1 },
    { name: 'All', keys: ['0', 'Escape'], shift: 0, scale: Infinity },
  ];
  const plot = chart.canvas.parentNode;
  const choices = element('div', { className: 'choices' });
  choices.append(
    ...moves.map(({ name, shift, scale }) => element('button', { textContent: name, onclick: () => move(shift, scale) })),
    element('small', { textContent: 'Drag to zoom, or with Shift to pan. Keys: + − ← → 0' }));
  plot.after(choices);
  chart.canvas.tabIndex = 0;
  figure.onkeydown = (event) => {
    const chosen = moves.find(({ keys }) => keys.includes(event.key));
    if (!chosen || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move(chosen.shift, chosen.scale);
  };

  const brush = plot.appendChild(element('div', { className: 'brush', hidden: true }));
  chart.canvas.onpointerdown = ({ offsetX: first, pointerId, shiftKey: pans }) => {
    const timeAt = (pixel) => chart.scales.x.getValueForPixel(pixel);
    const grabbed = timeAt(first);
    chart.canvas.setPointerCapture(pointerId);
    chart.canvas.onpointermove = ({ offsetX }) => {
      if (pans) return move((grabbed - timeAt(offsetX)) / (to - from), 1);
      brush.hidden = false;
      Object.assign(brush.style, { left: `${Math.min(first, offsetX)}px`, width: `${Math.abs(offsetX - first)}px` });
    };
    chart.canvas.onpointerup = chart.canvas.onpointercancel = ({ type, offsetX }) => {
      chart.canvas.onpointermove = chart.canvas.onpointerup = null;
      brush.hidden = true;
      if (pans || type !== 'pointerup' || Math.abs(offsetX - first) < LEAST_DRAG_PIXELS) return;
      show((grabbed + timeAt(offsetX)) / 2, Math.abs(timeAt(offsetX) - grabbed));
    };
  };

  for (const link of document.querySelectorAll(`a[href="#${figure.id}"][data-from]`)) {
    const [first, last] = [Number(link.dataset.from), Number(link.dataset.to)];
    link.onclick = () => void show((first + last) / 2, Math.max(3 * (last - first), 120 * step));
  }
}
