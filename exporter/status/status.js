const REFRESH_MS = 5000;

// Makes `node` like `fresh` by changing only what differs, so that the reader keeps focus, scroll and open details.
// Children are matched by their id, or else by their order. A figure's are its chart.
function patch(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  if (node.tagName === 'FIGURE' || node.isEqualNode(fresh)) return;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === 'open') continue;
    if (fresh.hasAttribute(name)) node.setAttribute(name, fresh.getAttribute(name));
    else node.removeAttribute(name);
  }
  const keyOf = (child) => child.id || child.nodeName;
  const spare = Map.groupBy(node.childNodes, keyOf);
  const children = [...fresh.childNodes].map((wanted) => {
    const kept = spare.get(keyOf(wanted))?.shift();
    if (kept) patch(kept, wanted);
    return kept ?? wanted;
  });
  [...spare.values()].flat().forEach((child) => child.remove());
  let next = node.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
}

function show(fresh) {
  const focused = document.activeElement;
  for (const part of ['main', '#as-of']) patch(document.querySelector(part), fresh.querySelector(part));
  if (focused !== document.activeElement) focused.focus({ preventScroll: true }); // Its row has moved.
  for (const chart of Object.values(Chart.instances)) {
    if (!chart.canvas.isConnected) chart.destroy();
  }
  drawWorkload();
}

function warn(text) {
  Object.assign(document.getElementById('outdated'), { textContent: text, hidden: !text });
}

async function fetchPage() {
  const reply = await fetch(location.href, { signal: AbortSignal.timeout(REFRESH_MS) });
  const page = new DOMParser().parseFromString(await reply.text(), 'text/html');
  return page.getElementById('as-of') ? page : null;
}

let isRefreshing = false;

async function refresh() {
  if (document.hidden || isRefreshing) return;
  isRefreshing = true;
  const fresh = await fetchPage().catch(() => null);
  isRefreshing = false;
  if (!fresh) return warn('Foresail does not answer, so this page is out of date.');
  if (!getSelection().isCollapsed) return warn('This page is paused while text is selected.');
  warn('');
  show(fresh);
}

drawWorkload();
setInterval(refresh, REFRESH_MS);
document.addEventListener('visibilitychange', refresh);
