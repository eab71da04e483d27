"use strict";
const LOOK_MS = 1000;
const SETTLE_MS = 600; // a key that was meant for a card that has just left must not hit the next one
const list = document.getElementById("cards"), said = document.getElementById("said");
const blind = "blind" in list.dataset;
const filters = Object.fromEntries(new URLSearchParams(location.search));
const reviewer = crypto.getRandomValues(new Uint32Array(4)).join("-");
const decisions = [];
let chosen = [], shown = "", settledAt = 0, latestLook = 0, busy = false;

const cards = () => [...list.querySelectorAll("article")];
const editsOf = card => card.dataset.edits.split(" ");
const current = () => list.querySelector("[aria-current]");

async function post(path, body, keepalive = false) {
  const response = await fetch(path, {
    method: "POST", keepalive, headers: {"Content-Type": "application/json"}, body: JSON.stringify({reviewer, blind, ...body}),
  }).catch(() => { throw new Error("The server does not answer."); });
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
  return response.text();
}

function choose(card, scroll) {
  current()?.removeAttribute("aria-current");
  card?.setAttribute("aria-current", "true");
  chosen = card ? editsOf(card) : [];
  if (scroll) card?.scrollIntoView({block: "nearest"});
}

async function look(byReviewer) {
  const number = ++latestLook, keep = blind ? null : Number(chosen[0]) || null;
  let html;
  try {
    html = await post("/cards", {filters, keep});
  } catch (error) {
    said.textContent = said.dataset.problem = `${error.message} Trying again.`;
    return;
  }
  if (said.textContent === said.dataset.problem) said.textContent = "";
  if (number !== latestLook || (html === shown && !byReviewer)) return;
  const top = current()?.getBoundingClientRect().top, before = chosen.join();
  list.innerHTML = shown = html; // the server has escaped it
  const same = cards().find(card => editsOf(card).some(edit => chosen.includes(edit)));
  choose(same ?? cards()[0], byReviewer);
  if (!byReviewer && chosen.join() !== before) settledAt = Date.now() + SETTLE_MS;
  if (!byReviewer && same && scrollY > 0) scrollBy(0, same.getBoundingClientRect().top - top);
}

async function decide(button) {
  const verdict = button.dataset.verdict;
  const decision = verdict ? {edits: chosen, verdict, page: current()?.querySelector("bdi").textContent} : decisions.at(-1);
  if (!decision) said.textContent = "There is nothing to take back.";
  if (busy || !decision?.edits.length) return;
  if (verdict && Date.now() < settledAt) {
    said.textContent = "The card has just changed. Look again.";
    return;
  }
  busy = true;
  latestLook++;
  try {
    await post("/verdicts", {edits: decision.edits, verdict: decision.verdict, take_back: !verdict});
    if (verdict) decisions.push(decision); else decisions.pop();
    said.textContent = `${verdict ? verdict.replace("_", " ") : "taken back"}: ${decision.page}`;
    chosen = verdict ? [] : decision.edits;
    await look(true);
  } catch (error) {
    said.textContent = `Not saved. ${error.message}`;
  }
  busy = false;
}

for (const button of document.querySelectorAll("footer button")) button.addEventListener("click", () => decide(button));
list.addEventListener("click", event => { if (event.target.closest("article")) choose(event.target.closest("article")); });
addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.closest?.("input, select")) return;
  const key = event.key.toLowerCase(), step = {j: 1, k: -1}[key];
  if (step) choose(cards()[cards().indexOf(current()) + step] ?? current(), true);
  [...document.querySelectorAll("footer button")].find(button => button.dataset.key === key)?.click();
});
addEventListener("pagehide", () => post("/leave", {}, true).catch(() => {}));
(async function keepLooking() {
  if (!busy) await look(false);
  setTimeout(keepLooking, LOOK_MS);
})();
