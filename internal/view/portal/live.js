// Keeps a page up to date. It fetches the page again and changes only what differs,
// so focus, selection and scroll stay as they are.

const LIVE_MS = 2000;
const ENDED_MS = 30000; // a job can be requeued
const SLOW_MS = 5000;
const CLICK_MS = 300; // from a release to its click, at most

const notice = document.body.appendChild(Object.assign(document.createElement("p"), { id: "notice", role: "status" }));

/** @type {{began: number, asked: boolean, abort: AbortController} | null} */
let fetching = null;
/** @type {Document | null} What has been fetched and is not shown yet. */
let pending = null;
let due = performance.now() + LIVE_MS;
let updatedAt = new Date();
let failure = "";
let keptSelection = false;
let pressedAt = 0;
let releasedAt = 0;

/** @param {Node} node */
function isSelected(node) {
  const selection = getSelection();
  return selection?.isCollapsed === false && selection.getRangeAt(0).intersectsNode(node);
}

/** @param {Node} node */
const keyOf = (node) => node.nodeName + (node instanceof Element ? `#${node.id}` : "");

/**
 * Makes old like fresh, but for what is selected and what the reader has opened or closed.
 * @param {Node} old
 * @param {Node} fresh
 */
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (isSelected(old)) keptSelection = true;
    else old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const spare = Map.groupBy(old.childNodes, keyOf);
  const wanted = [...fresh.childNodes].map((child) => {
    const same = spare.get(keyOf(child))?.shift();
    if (same) patch(same, child);
    return same ?? document.importNode(child, true);
  });
  for (const child of [...spare.values()].flat()) {
    if (isSelected(child)) keptSelection = true;
    else child.remove();
  }
  // A node that is moved loses its focus and selection, so the others move around it.
  let at = old.firstChild;
  for (const child of wanted) {
    const stays = child === at || (child.isConnected && (child.contains(document.activeElement) || isSelected(child)));
    if (stays) at = child.nextSibling;
    else old.insertBefore(child, at);
  }
}

/** @param {boolean} asked The reader has chosen another view. */
async function refresh(asked) {
  fetching?.abort.abort();
  const request = { began: performance.now(), asked, abort: new AbortController() };
  let pause = LIVE_MS;
  [fetching, pending] = [request, null];
  try {
    const response = await fetch(location.href, { signal: request.abort.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const cause = (page.getElementById("error") ?? page.body).textContent.trim().slice(0, 200);
    failure = response.ok ? "" : cause || `status ${response.status}`;
    if (response.ok) [pending, updatedAt] = [page, new Date()];
    if (response.ok && !response.headers.has("Jobsum-Live")) pause = ENDED_MS;
  } catch {
    if (request.abort.signal.aborted) return;
    failure = "jobsum serve does not answer";
  }
  const now = performance.now();
  [fetching, due] = [null, now + Math.max(pause, 4 * (now - request.began))]; // a big job is asked for less often
  tick();
}

/** @param {number} now */
function status(now) {
  const since = `Not updated since ${updatedAt.toLocaleTimeString([], { timeZoneName: "short" })}`;
  if (failure) return `${since}: ${failure}`;
  if (fetching?.asked && now - fetching.began > CLICK_MS) return "Loading…";
  if (fetching && now - fetching.began > SLOW_MS) return `${since}: waiting for jobsum serve`;
  if (pending && pressedAt > releasedAt && now - pressedAt > LIVE_MS) return "Updates are paused while the button is held";
  return keptSelection ? "Updates of the selected text are paused" : "";
}

function tick() {
  const now = performance.now();
  const [old, fresh] = [document, pending].map((page) => page?.querySelector("main"));
  // Nothing moves between a press and its click.
  if (old && fresh && pressedAt <= releasedAt && now - releasedAt > CLICK_MS) {
    [pending, keptSelection] = [null, false];
    patch(old, fresh);
    dispatchEvent(new Event("jobsum:updated"));
  }
  if (!fetching && !pending && !document.hidden && (now >= due || (keptSelection && !failure && getSelection()?.isCollapsed))) void refresh(false);
  if (notice.textContent !== status(now)) notice.textContent = status(now);
}

addEventListener("pointerdown", (event) => {
  if (event.button === 0) pressedAt = performance.now();
});
for (const end of ["pointerup", "pointercancel", "contextmenu", "blur"]) addEventListener(end, () => (releasedAt = performance.now()));
for (const change of ["jobsum:navigate", "popstate"]) addEventListener(change, () => void refresh(true));

addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a[data-in-place]") : null;
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  void refresh(true);
});

setInterval(tick, 100);
