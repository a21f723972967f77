// @ts-check
// Keeps a page up to date: fetches it again and swaps its main element.
"use strict";

const LIVE_MS = 2000;
const ENDED_MS = 30000; // a job can be requeued

const notice = document.createElement("p");
notice.className = "alert";
notice.setAttribute("role", "status");
let shown = "";
let due = 0;
let fetching = false;

/**
 * What a reader has opened, scrolled or focused stays so.
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function swap(old, fresh) {
  const states = [...old.querySelectorAll("details")].map((details) => {
    const scroller = details.querySelector(".scroll");
    return { id: details.id, open: details.open, left: scroller?.scrollLeft ?? 0, top: scroller?.scrollTop ?? 0 };
  });
  const focusable = "a, summary, [tabindex]";
  const focused = [...old.querySelectorAll(focusable)].findIndex((element) => element === document.activeElement);
  const { scrollX, scrollY } = window;
  old.replaceWith(fresh);
  for (const { id, open, left, top } of states) {
    const details = document.getElementById(id);
    details?.toggleAttribute("open", open);
    details?.querySelector(".scroll")?.scrollTo(left, top);
  }
  const target = fresh.querySelectorAll(focusable)[focused];
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
  window.scrollTo(scrollX, scrollY);
}

/** @returns {Promise<boolean>} whether the job is live */
async function refresh() {
  const response = await fetch(location.href);
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  const old = document.querySelector("main");
  const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("main");
  if (old && fresh && text !== shown) swap(old, fresh);
  shown = text;
  return response.headers.has("Jobsum-Live");
}

async function tick() {
  const selecting = getSelection()?.isCollapsed === false;
  if (fetching || document.hidden || selecting || performance.now() < due) return;
  fetching = true;
  const began = performance.now();
  let pause = LIVE_MS;
  try {
    if (!(await refresh())) pause = ENDED_MS;
    notice.remove();
  } catch (error) {
    const cause = error instanceof TypeError ? "jobsum serve does not answer" : String(error).replace("Error: ", "");
    notice.textContent = `This page is not up to date: ${cause}`;
    document.body.prepend(notice);
  }
  const now = performance.now();
  due = now + Math.max(pause, 4 * (now - began)); // a big job is asked for less often
  fetching = false;
}

due = performance.now() + LIVE_MS;
setInterval(tick, 250);
