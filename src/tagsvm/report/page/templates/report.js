// A click sorts each section by that column: down, then up, then as it was. Missing values stay last.
for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.lastElementChild.cells];
  const sections = [...table.tBodies].map((body) => [body, [...body.querySelectorAll("tr:not(.section)")]]);
  headings.forEach((heading, column) => {
    const numeric = heading.classList.contains("number");
    const orders = numeric ? ["descending", "ascending", null] : ["ascending", "descending", null];
    heading.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      heading.click();
    });
    heading.addEventListener("click", () => {
      const order = orders[(orders.indexOf(heading.getAttribute("aria-sort")) + 1) % orders.length];
      const sign = order === "ascending" ? 1 : -1;
      const compare = ({ cells: { [column]: a } }, { cells: { [column]: b } }) => {
        if (!numeric) return sign * a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
        const [x, y] = [Number(a.dataset.value), Number(b.dataset.value)];
        return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
      };
      for (const other of headings) other.removeAttribute("aria-sort");
      if (order) heading.setAttribute("aria-sort", order);
      for (const [body, rows] of sections) body.append(...(order ? [...rows].sort(compare) : rows));
    });
  });
}

// A table or chart that is wider than its frame says so, and fades out where it goes on.
for (const box of document.querySelectorAll(".scroll")) {
  const mark = () => {
    const hidden = box.scrollWidth - box.clientWidth;
    box.parentElement.classList.toggle("wide", hidden > 1);
    box.classList.toggle("goes-on", hidden - box.scrollLeft > 1);
  };
  new ResizeObserver(mark).observe(box);
  box.addEventListener("scroll", mark);
}

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  closed.forEach((one) => (one.open = true));
  addEventListener("afterprint", () => closed.forEach((one) => (one.open = false)), { once: true });
});
