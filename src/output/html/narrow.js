// Narrows the report to the process that is chosen, which the address keeps: page.html#rank-3.
"use strict";
{
	const parts = [...document.querySelectorAll(".narrows")];
	const wholeJob = parts.map((part) => part.innerHTML);
	const bar = document.createElement("nav"), menu = document.createElement("select");
	/** @type {Map<string, Process>} */
	const byName = new Map();
	/** @type {Map<Process | undefined, string>} */
	const names = new Map([[undefined, "all"]]);

	/** @type {Choose} */
	const choose = (process) => {
		location.hash = names.get(process) ?? "";
	};

	/**
	 * Makes each "rank 3" a link.
	 * @type {(root: Element) => void}
	 */
	const addLinks = (root) => {
		for (const element of root.querySelectorAll("p:not(.detail), td"))
			for (const node of [...element.childNodes].filter((node) => node instanceof Text))
				node.replaceWith(...(node.textContent ?? "").split(/\b((?:rank|pid) \d+)\b/).map((text, i) => {
					const name = text.replace(" ", "-");

					return i % 2 && byName.has(name) ? Object.assign(document.createElement("a"),
						{ href: `#${name}`, textContent: text }) : text;
				}));
	};

	const show = () => {
		const chosen = byName.get(location.hash.slice(1));
		const timeline = document.getElementById("timeline");
		const matrix = document.getElementById("matrix");
		const section = document.activeElement?.closest("section");
		const figure = document.activeElement?.closest("figure");
		const top = section?.getBoundingClientRect().top ?? 0;

		parts.forEach((part, i) => {
			part.innerHTML = chosen ? unpack(chosen.parts[i]) : wholeJob[i];
		});
		if (timeline)
			drawTimeline(timeline, chosen, choose);
		if (matrix && data.matrix)
			drawMatrix(matrix, data.matrix, chosen, choose);
		document.querySelectorAll("section").forEach(addLinks);
		menu.value = names.get(chosen) ?? "";
		bar.classList.toggle("narrowed", Boolean(chosen));
		document.dispatchEvent(new Event("narrowed"));
		// What had the focus is gone, and what lies above it has another height.
		(/** @type {?HTMLElement} */ (figure?.querySelector(".plot")) ?? section)?.focus(
			{ preventScroll: true });
		scrollBy(0, (section?.getBoundingClientRect().top ?? 0) - top);
	};

	menu.add(new Option("the whole job", "all"));
	for (const process of data.processes) {
		let name = process.label.replace(" ", "-");

		// Two runs in one folder have each rank twice.
		while (byName.has(name))
			name += "+";
		byName.set(name, process);
		names.set(process, name);
		menu.add(new Option(name.replace("-", " "), name));
	}
	// The arrow keys pass through many, which the history need not keep.
	menu.onchange = () => location.replace(`#${menu.value}`);
	add(bar, "label", "", "Showing ").append(menu);
	Object.assign(add(bar, "a", "widen", "show all"), { href: "#all" });
	for (const heading of document.querySelectorAll("h2")) {
		const section = heading.parentElement ?? heading;

		section.tabIndex = -1;
		add(bar, "button", "", heading.textContent ?? "").onclick = () => {
			section.scrollIntoView();
			section.focus({ preventScroll: true });
		};
	}
	document.querySelector("section")?.after(bar);
	addEventListener("hashchange", show);
	addEventListener("keydown", (event) => event.key === "Escape" && choose(undefined));
	show();
}
