"use strict";
const cards = [...document.querySelectorAll("main figure")];
const dialog = document.querySelector("dialog");
const saveButton = document.querySelector("#save");
const { token } = document.body.dataset;
const { library, stem, header } = JSON.parse(document.body.dataset.saving);

// This page's decisions by the card's position. The browser keeps them over a reload, if it may.
let review = { entries: {}, savedAs: "" };
let current = cards[0];
let lastDecided;

function remember() {
  try { localStorage.setItem(token, JSON.stringify(review)); } catch { /* storage is off or full */ }
}

function recall() {
  try { review = JSON.parse(localStorage.getItem(token)) ?? review; } catch { /* storage is off */ }
  for (const [position, entry] of Object.entries(review.entries)) cards[position].dataset.accepted = entry.accepted;
}

const keywordOf = (card) => JSON.parse(card.closest("section").dataset.keyword);
const isUnsaved = () => Object.keys(review.entries).length > 0 && !review.savedAs;

function showStatus() {
  const count = (accepted) => cards.filter((card) => card.dataset.accepted === accepted).length;
  let text = `${count("true")} accepted, ${count("false")} rejected.`;
  if (isUnsaved()) text += " Not saved yet.";
  if (review.savedAs) text += ` Saved as ${review.savedAs}. tagsvm finds it in your Downloads folder, or in the photos' folder.`;
  document.querySelector("#status").textContent = text;
  saveButton.disabled = Object.keys(review.entries).length === 0;
}

function decide(accepted) {
  const entry = { library, id: JSON.parse(current.dataset.id), keyword: keywordOf(current), accepted, time: new Date().toISOString() };
  review.entries[cards.indexOf(current)] = entry;
  review.savedAs = "";
  lastDecided = current;
  current.dataset.accepted = accepted;
  if (dialog.open) dialog.querySelector("figure").dataset.accepted = accepted;
  remember();
  showStatus();
}

function save() {
  if (saveButton.disabled) return;
  const content = JSON.stringify({ ...header, decisions: Object.values(review.entries) }, null, 1);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  // A name of its own, so that it replaces no earlier review.
  link.download = `${stem}-${new Date().toISOString().slice(0, 10)}-${token.slice(0, 4)}.json`;
  link.click();
  review.savedAs = link.download;
  remember();
  showStatus();
}

function enlarge() {
  const copy = current.cloneNode(true);
  const image = copy.querySelector("img");
  const link = copy.querySelector("a");
  if (link) {
    // The thumbnail stays where the original is gone, or is of a format that browsers cannot show.
    const original = new Image();
    original.onload = () => { image.src = original.src; };
    original.src = link.href;
    link.tabIndex = 0;
  }
  dialog.querySelector("h2").textContent = `${keywordOf(current)}?`;
  dialog.querySelector("div").replaceChildren(copy);
  if (!dialog.open) dialog.showModal();
  copy.focus();
}

const toggleSize = () => (dialog.open ? dialog.close() : enlarge());

function moveTo(card) {
  current = card ?? current;
  if (dialog.open) enlarge();
  else current.focus();
}

const step = (direction) => moveTo(cards[cards.indexOf(current) + direction]);

function stepRow(direction) {
  const position = cards.indexOf(current);
  const ahead = direction > 0 ? cards.slice(position + 1) : cards.slice(0, position).reverse();
  moveTo(ahead.find((card) => card.offsetTop !== current.offsetTop && card.offsetLeft === current.offsetLeft));
}

function takeBack() {
  // A and R have moved on, so a slip is one card behind.
  if (current.dataset.accepted === "null") moveTo(lastDecided);
  if (current.dataset.accepted !== "null") decide(null);
}

const KEYS = {
  arrowright: () => step(1),
  arrowleft: () => step(-1),
  arrowdown: () => stepRow(1),
  arrowup: () => stepRow(-1),
  a: () => { decide(true); step(1); },
  r: () => { decide(false); step(1); },
  u: takeBack,
  s: save,
  enter: toggleSize,
};

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isForBrowser = event.ctrlKey || event.metaKey || event.altKey || (key === "enter" && event.target.matches("a, button"));
  if (!current || !KEYS[key] || isForBrowser) return;
  event.preventDefault();
  KEYS[key]();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("figure button");
  if (!button) return;
  if (!dialog.open) moveTo(button.closest("figure"));
  if (!button.value) toggleSize();
  else decide(button.value === current.dataset.accepted ? null : button.value === "true");
});

document.querySelector("main").addEventListener("focusin", (event) => { current = event.target.closest("figure") ?? current; });
dialog.addEventListener("close", () => current.focus());
saveButton.addEventListener("click", save);
window.addEventListener("hashchange", () => moveTo(document.querySelector(":target figure")));
window.addEventListener("beforeunload", (event) => { if (isUnsaved()) event.preventDefault(); });

recall();
showStatus();
current?.focus({ preventScroll: true });
