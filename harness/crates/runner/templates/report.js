// An `item` is shown if it fits every filter, and a `group` if it holds an item that is shown.
const form = document.getElementById("filters");
const items = [...document.querySelectorAll(".item")];
const groups = [...document.querySelectorAll(".group")];
const openAtFirst = new Set(groups.filter((group) => group.open));
const texts = new Map();
// With more matches than this, each scenario stays folded.
const FEW = 30;

function textOf(item) {
  if (!texts.has(item)) texts.set(item, item.textContent.toLowerCase());
  return texts.get(item);
}

function filter() {
  const { text, status, build, count } = form.elements;
  const words = text.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isFiltering = words.length > 0 || status.value !== "" || build.value !== "";
  const has = (list, wanted) => wanted === "" || (list ?? "").split(" ").includes(wanted);
  for (const item of items) {
    const fits = has(item.dataset.status, status.value) && has(item.dataset.builds, build.value);
    item.hidden = !(fits && words.every((word) => textOf(item).includes(word)));
  }
  const cases = items.filter((item) => item.matches(".case"));
  const shown = cases.filter((item) => !item.hidden).length;
  for (const group of groups) {
    group.hidden = isFiltering && !group.querySelector(".item:not([hidden])");
    const isWorthOpening = shown <= FEW || !group.matches(".scenario");
    group.open = isFiltering ? isWorthOpening : openAtFirst.has(group);
  }
  document.body.classList.toggle("filtering", isFiltering);
  count.value = isFiltering ? `${shown} of ${cases.length} cases` : "";
}

function openLinkedCase() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.matches(".case[hidden]")) {
    form.reset();
    filter();
  }
  for (let box = target; box; box = box.parentElement.closest("details")) box.open = true;
  target?.scrollIntoView();
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  // A browser may bring the filters' values back with the page.
  addEventListener("pageshow", () => [...form.elements].some((field) => field.value) && filter());
}
addEventListener("hashchange", openLinkedCase);
addEventListener("click", (event) => event.target.hash === location.hash && openLinkedCase());
openLinkedCase();
