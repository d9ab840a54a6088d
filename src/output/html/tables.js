// Sorts a table by the column whose title is pressed.
"use strict";
{
	/** @type {Record<string, number>} */
	const UNITS = {
		ns: 1e-9, us: 1e-6, ms: 1e-3, min: 60, h: 3600,
		k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15, kbit: 1e3, Mbit: 1e6, Gbit: 1e9,
		KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40, PiB: 2 ** 50, EiB: 2 ** 60,
	};
	const collator = new Intl.Collator("en", { numeric: true });

	/**
	 * Of a range, its upper end.
	 * @type {(text: string) => number}
	 */
	const amountOf = (text) => {
		const last = text.replace(/.*\.\. |,/g, "");
		const found = /(<?)([+-]?(?:0x[\da-f]+|[\d.]+)) ?([a-zA-Z]*)/.exec(last);

		return found ? Number(found[2]) * (UNITS[found[3]] ?? 1) / (found[1] ? 2 : 1)
			: -Number.MAX_VALUE;
	};

	/** @type {(table: HTMLTableElement, title: HTMLTableCellElement) => void} */
	const sort = (table, title) => {
		const holdsNumbers = !title.className, before = title.getAttribute("aria-sort");
		const descends = before ? before === "ascending" : holdsNumbers;
		const body = table.tBodies[0];
		/** @type {(row: HTMLTableRowElement) => string} */
		const textOf = (row) => row.cells[title.cellIndex].textContent ?? "";
		/** @type {(a: string, b: string) => number} */
		const compare = holdsNumbers ? (a, b) => amountOf(a) - amountOf(b) : collator.compare;

		table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
		title.setAttribute("aria-sort", descends ? "descending" : "ascending");
		body.append(...[...body.rows].sort(
			(a, b) => compare(textOf(a), textOf(b)) * (descends ? -1 : 1)));
	};

	/** @type {() => void} */
	const addButtons = () => {
		for (const table of document.querySelectorAll("table")) {
			if (table.querySelector("button, tbody th") || table.rows.length < 3)
				continue;
			for (const title of table.tHead?.rows[0].cells ?? []) {
				const button = document.createElement("button");

				if (!title.textContent)
					continue;
				button.append(...title.childNodes);
				button.onclick = () => sort(table, title);
				title.append(button);
			}
		}
	};

	addButtons();
	document.addEventListener("narrowed", addButtons);
}
